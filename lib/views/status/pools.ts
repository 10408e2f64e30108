// Shows each hosted cluster with its node pools, and which of them are behind the newest version that the fleet runs.
import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import * as z from "zod";
import { unlessForbidden } from "../../core/errors.ts";
import type { Judge, Pooling } from "../../core/judge.ts";
import { groupKindOf, groupOf, type Kind, type KubeObject, pathOf, resourceOf, sameKind } from "../../core/objects.ts";
import type { Reader } from "../../core/reader.ts";
import { declarationsOf, judgesOf } from "../../core/system.ts";
import { groupBy, sortBy } from "../../core/values.ts";
import { select, selectedParts } from "../../engine/selection.ts";
import { judgeOnce, type Question } from "../truth/question.ts";
import type { Subject } from "../truth/truth.ts";
import type { Assessment, Pool } from "./assessment.ts";

const ANYTHING = z.object({});

/** All of the hub's, or failing that the namespace's. Undefined if neither may be read. */
async function readFleet(reader: Reader, kind: Kind, namespace: string | undefined): Promise<KubeObject[] | undefined> {
  const list = (where?: string): Promise<{ raw: KubeObject }[] | undefined> =>
    unlessForbidden(reader.list(kind, ANYTHING, { namespace: where, optional: true }));
  return ((await list()) ?? (namespace ? await list(namespace) : undefined))?.map(({ raw }) => raw);
}

function isBehind(version: string | undefined, newest: string | undefined): boolean {
  return Boolean(version && newest && valid(version) && gt(newest, version));
}

/** What it has completed: a cluster that is on its way to the newest version is still behind it. */
function runningVersion({ versions, health, revision }: Assessment): string | undefined {
  return versions?.find(({ state }) => state === "Completed")?.version ?? (health === "ready" ? revision : undefined);
}

async function pooled(
  items: readonly Assessment[],
  judge: Judge & { readonly pooling: Pooling },
  { kind: ownerKind, storedReader: reader }: Subject,
  question: Question,
): Promise<{ items: Assessment[]; warnings: string[] }> {
  const { kind, pooling } = judge;
  const isOwner = (item: Assessment): boolean =>
    item.kind === ownerKind.kind && groupOf(item.apiVersion) === ownerKind.group;
  const judged = new Map(items.filter(isOwner).map((item) => [pathOf(item), runningVersion(item)]));
  const pools = question.lacks?.(kind) ? undefined : await readFleet(reader, kind, question.namespace);
  const others = (await readFleet(reader, ownerKind, question.namespace))?.filter(
    ({ metadata }) => !judged.has(pathOf(metadata)),
  );
  const newest = [
    ...judged.values(),
    ...(others ?? []).map(pooling.storedVersionOf),
    ...(pools ?? []).map(pooling.versionOf),
  ]
    .filter((version) => valid(version ?? null))
    .reduce<string | undefined>((most, version) => (!most || isBehind(most, version) ? version : most), undefined);

  const byOwner = groupBy(
    sortBy(pools ?? [], ({ metadata }) => metadata.name),
    (pool) => pathOf({ namespace: pool.metadata.namespace, name: pooling.ownerOf(pool) ?? "" }),
  );
  const poolOf = async (pool: KubeObject): Promise<Pool> => {
    const { verdict } = await judgeOnce(judge, pool, reader, { ...question, cluster: undefined });
    const { health = "unknown", state = "Unknown", message = "", since, revision: version } = verdict ?? {};
    return {
      kind: kind.kind,
      name: pool.metadata.name,
      health,
      state,
      message,
      since,
      version,
      behind: isBehind(version, newest),
    };
  };
  const withPools = async (item: Assessment): Promise<Assessment> => {
    const version = judged.get(pathOf(item));
    const nodePools = pools && (await Promise.all((byOwner.get(pathOf(item)) ?? []).map(poolOf)));
    return { ...item, version, newestVersion: newest, behind: isBehind(version, newest), nodePools };
  };
  // A survey of everything has said so already.
  const isRefused = !pools && question.named && !question.lacks?.(kind);
  return {
    items: await Promise.all(items.map((item) => (isOwner(item) ? withPools(item) : item))),
    warnings: isRefused ? [`${resourceOf(kind)} may not be listed, and are left out.`] : [],
  };
}

export async function withPools(
  items: readonly Assessment[],
  subjects: readonly Subject[],
  question: Question,
): Promise<{ items: readonly Assessment[]; warnings: string[] }> {
  const { systems, only } = question;
  const watched = systems.flatMap((system) => declarationsOf(selectedParts(system, select(systems, { only }))));
  for (const judge of systems.flatMap(judgesOf)) {
    const { pooling } = judge;
    const owner = pooling && subjects.find(({ kind }) => groupKindOf(kind) === groupKindOf(pooling.owner));
    if (owner && watched.some(({ kind }) => sameKind(kind, judge.kind)))
      return pooled(items, { ...judge, pooling }, owner, question);
  }
  return { items, warnings: [] };
}
