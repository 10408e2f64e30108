import { InvalidObject, messageOf } from "../../core/errors.ts";
import { readChildren } from "../../core/links.ts";
import type { KubeObject } from "../../core/objects.ts";
import type { Plan, Step, Stock, Update } from "../../core/plan.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { parseObject, type Seen } from "../../core/schema.ts";
import { type ReconcilerRules, reconciler } from "../../core/system.ts";
import { omitEmpty, timestamp } from "../../core/values.ts";
import { archiveSteps, collectionOf, historiesIn, identityOf } from "./archive.ts";
import {
  CONTROL_PLANE,
  type Component,
  type ControlPlane,
  component,
  controlPlane,
  type HistoryEntry,
  imageOf,
  type Release,
} from "./kinds.ts";
import { COMPONENTS } from "./links.ts";
import { prune } from "./prune.ts";
import { currentRelease, desiredRelease, type Lookup, lookUpFor, type ReleaseSources, unresolved } from "./release.ts";
import { completed, holdouts, started } from "./transitions.ts";
import type { Collection } from "./versions.ts";

export const PART = "control-plane-version";

interface Inputs {
  readonly target: Seen<ControlPlane>;
  readonly archive: Collection;
  readonly lookup: Lookup;
  /** Or why they could not be listed. */
  readonly components: readonly Component[] | Error;
}

export function listComponents({ raw }: Seen<ControlPlane>, reader: ObjectReader): Promise<Component[]> {
  return readChildren(reader, COMPONENTS, raw, component);
}

/** The stored history, or after a backup restore, which drops status, the archived one. */
export function historyOf(target: ControlPlane, archive: Collection): readonly HistoryEntry[] {
  const { history } = target.status.controlPlaneVersion;
  if (history.length > 0) return history;
  const cluster = identityOf(target);
  return prune(historiesIn(archive, cluster).find(({ id }) => id === cluster.id)?.history ?? []);
}

function statusUpdate(inputs: Inputs, before: readonly HistoryEntry[], desired: Release, now: string): Update {
  const { target, components } = inputs;
  const { generation } = target.metadata;
  const listed = components instanceof Error ? [] : components;
  const done = listed.length - holdouts(listed, desired.version, generation).length;
  const begun = started(before, desired, now);
  const history = done > 0 && done === listed.length ? completed(begun, now) : begun;
  const observedGeneration =
    components instanceof Error ? target.status.controlPlaneVersion.observedGeneration : generation;
  const state = history[0]?.state === "Completed" ? "Completed" : `Partial, ${done}/${listed.length} components done`;
  return {
    verb: "update",
    part: PART,
    kind: CONTROL_PLANE,
    object: target.raw,
    section: "status",
    fields: { controlPlaneVersion: omitEmpty({ desired, history: history.map(omitEmpty), observedGeneration }) },
    summary: `${desired.version} ${state}`,
  };
}

/** The stock operator records a release under the name of whichever mirror has answered. */
function mirrorOf(target: ControlPlane, { version, image }: Release): Release | undefined {
  const stored = currentRelease(target);
  if (!stored) return undefined;
  const [digest, storedDigest] = [image, stored.image].map((name) => name.split("@")[1]);
  return digest && digest === storedDigest && stored.version === version ? { version, image: stored.image } : undefined;
}

function decide(inputs: Inputs, nowMs: number): Plan {
  const { target, archive, lookup, components } = inputs;
  const toArchive = (seen: ControlPlane): Step[] =>
    archiveSteps({ ...identityOf(seen), history: seen.status.controlPlaneVersion.history }, archive);
  // Archived before the write, which may prune them.
  const steps = toArchive(target);
  if (target.metadata.deletionTimestamp) return { steps, leftAlone: true };
  if (components instanceof InvalidObject) return { steps, leftAlone: true, retry: components.message };

  const history = historyOf(target, archive);
  const desired = desiredRelease(target, history, lookup);
  if (!desired) return { steps, leftAlone: true, retry: unresolved(imageOf(target), lookup) };

  // Only what the server has stored is history: a write that is refused, or merely observed, leaves no record.
  const archiveAnswer = (written: (object: KubeObject) => KubeObject | undefined): Step[] => {
    const answer = written(target.raw);
    return answer ? toArchive(parseObject(controlPlane, answer)) : [];
  };
  const updateTo = (release: Release): Update => statusUpdate(inputs, history, release, timestamp(nowMs));
  const stock: Stock = {
    hasDropped: target.status.controlPlaneVersion.history.length === 0,
    wording: () => ({ fields: updateTo(mirrorOf(target, desired) ?? desired).fields ?? {} }),
  };
  return {
    steps: [...steps, { ...updateTo(desired), stock }, archiveAnswer],
    findings: lookup.problem ? [{ level: "warn", message: `using the recorded release: ${lookup.problem}` }] : [],
    retry: components instanceof Error ? `its components could not be listed: ${components.message}` : undefined,
  };
}

export function controlPlaneReconciler(sources: ReleaseSources): ReconcilerRules {
  return reconciler({
    schema: controlPlane,
    async gather(target, reader): Promise<Inputs> {
      const archive = await reader.archived(collectionOf(identityOf(target)));
      if (target.metadata.deletionTimestamp) return { target, archive, lookup: {}, components: [] };
      const lookup = await lookUpFor(sources, target, reader);
      const components = await listComponents(target, reader).catch((error: unknown) =>
        error instanceof InvalidObject ? error : new Error(messageOf(error)),
      );
      return { target, archive, lookup, components };
    },
    decide,
  });
}
