// Which parts can run here, and whether the CRDs can hold what they write.

import * as z from "zod";
import { CRD } from "../../core/crd.ts";
import { type Kind, resourceOf, sameKind } from "../../core/objects.ts";
import { flag, listOf, optional, struct, text } from "../../core/schema.ts";
import { declarationsOf, type Part, type System } from "../../core/system.ts";
import { groupBy } from "../../core/values.ts";
import { watchesOf } from "../../core/watches.ts";
import { someOf } from "../../core/words.ts";
import { type Cluster, failedWith } from "../../engine/ports.ts";
import { discover, isAmong } from "../../engine/read/discovery.ts";
import { FurtherKinds } from "../../engine/read/further.ts";
import { createReader } from "../../engine/read/reader.ts";
import { type Selection, selectedParts } from "../../engine/selection.ts";
import { type Diagnosis, note, ok, problem, warning } from "./diagnosis.ts";

const statusSchema = struct({
  properties: optional(z.record(z.string(), z.unknown())),
  "x-kubernetes-preserve-unknown-fields": flag,
});
const crdVersion = z.object({
  name: text,
  served: flag,
  subresources: struct({ status: z.unknown().optional() }),
  schema: struct({ openAPIV3Schema: struct({ properties: struct({ status: statusSchema }) }) }),
});
const crd = z.object({ spec: struct({ versions: listOf(crdVersion) }) });

export interface Installed {
  readonly findings: Diagnosis[];
  /** The parts that can run. */
  readonly parts: readonly Part[];
  /** The kinds that they watch and the cluster lacks. */
  readonly absent: readonly Kind[];
}

/** What keeps Rollcall from using a kind whose CRD exists. */
async function crdProblems(cluster: Cluster, kind: Kind, parts: readonly Part[]): Promise<Diagnosis[]> {
  const name = resourceOf(kind);
  const served = (await createReader(cluster).get(CRD, crd, { name }))?.spec.versions.filter(({ served }) => served);
  if (!served) return [];
  const version = served.find((candidate) => candidate.name === kind.version);
  const upgrade = "Upgrade the CRD, or leave its part out with --only.";
  if (!version) {
    const others = served.map((other) => other.name).join(", ") || "no version";
    return [problem(`CRD ${name} serves ${others}, but not ${kind.version}.`, upgrade)];
  }
  const owned = parts.flatMap(({ owns }) => owns).filter((entry) => sameKind(entry.kind, kind));
  if (owned.length === 0) return [];
  if (!version.subresources.status) return [problem(`CRD ${name} has no status subresource.`, upgrade)];
  const { status } = version.schema.openAPIV3Schema.properties;
  if (!status.properties || status["x-kubernetes-preserve-unknown-fields"]) return [];
  const needed = owned.flatMap(({ fields, optionalFields }) =>
    fields.filter((field) => !optionalFields?.includes(field)),
  );
  const lacking = needed.filter((field) => !status.properties?.[field]).map((field) => `status.${field}`);
  return lacking.length > 0
    ? [problem(`CRD ${name} lacks ${lacking.join(", ")}, so the server would drop it.`, upgrade)]
    : [];
}

async function checkSchemas(cluster: Cluster, system: System, parts: readonly Part[]): Promise<Diagnosis[]> {
  const custom = watchesOf(parts)
    .map(({ kind }) => kind)
    .filter(({ group }) => group.includes(".") && !group.endsWith(".k8s.io"));
  try {
    return (await Promise.all(custom.map((kind) => crdProblems(cluster, kind, parts)))).flat();
  } catch (error) {
    if (!failedWith(error, "Forbidden")) throw error;
    const remedy = "Run doctor once as someone who may get customresourcedefinitions.";
    return [note(`The schemas that ${system.name} relies on were not checked.`, remedy)];
  }
}

/** `named` are the parts that the user has asked for by name, which it is a problem not to have. */
export async function checkCrds(
  cluster: Cluster,
  declared: System,
  selection: Selection,
  named: ReadonlySet<string>,
): Promise<Installed> {
  const further = new FurtherKinds(declared, cluster);
  await further.refresh();
  const { system } = further;
  const selected = selectedParts(system, selection);
  const { parts, served, off } = await discover(cluster, system, selection);
  const absent = watchesOf(selected).flatMap((watch) => (isAmong(watch, served) ? [] : watch.kind));
  const targets = declarationsOf(parts).map(({ kind }) => kind);
  const findings = system.further
    ? further.problems.map((message) => warning(message, "Check --kinds."))
    : await checkSchemas(cluster, system, selected);

  for (const [reason, alike] of groupBy(off, (entry) => entry.reason)) {
    const names = alike.map(({ part }) => part);
    const unusable = alike.some(({ installed }) => installed);
    const level = names.some((name) => named.has(name)) ? problem : unusable ? warning : note;
    const remedy = unusable ? "Upgrade the CRDs." : "If this cluster should have it, install it or check --context.";
    findings.push(level(`${someOf(names, 6)} cannot run: ${reason}.`, remedy));
  }
  if (parts.length > 0 && !findings.some(({ level }) => level === "problem")) {
    const versions = new Set(targets.map(({ group, version }) => `${group}/${version}`));
    const on = versions.size > 0 ? `, on ${[...versions].join(" and ")}` : "";
    findings.unshift(ok(`${parts.map(({ name }) => name).join(", ")} can run${on}.`));
  }
  return { findings, parts, absent };
}
