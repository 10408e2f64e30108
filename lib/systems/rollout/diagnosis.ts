// The deepest causes of a workload's trouble: what its pods tell, and where they do not, their Nodes and Events.

import * as z from "zod";
import type { Viewpoint } from "../../core/judge.ts";
import { conditionCause } from "../../core/objections.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { conditions, findCondition, parseObject, struct } from "../../core/schema.ts";
import type { Cause } from "../../core/verdict.ts";
import { readLostNodes, readWarnings, type Suspect } from "./clues.ts";
import type { SeenRollout } from "./gather.ts";
import { POD, type Pod, REPLICA_SET, STATEFUL_SET } from "./kinds.ts";
import { endOf, nodeOf, type Prospect, podTrouble, type Trouble } from "./pods.ts";
import { currentRevision, type Revision } from "./revision.ts";

/** Every rollout has pods that are starting. A pass of the journal reads nothing more for one this young. */
const STARTING_MS = 30_000;
/** Failed pods linger for days. While their successors exist, only one this recent explains anything. */
const RECENT_END_MS = 10 * 60_000;
const MOST_ENDED = 10;

export interface Diagnosis {
  readonly rollout: SeenRollout;
  readonly revision: Revision;
  /** One for each pod that is alive and not well, by name. */
  readonly pods: readonly Cause[];
  /** The newest pods that were refused or evicted, if that is why pods are missing. */
  readonly ended: readonly Cause[];
  /** What the workload and its ReplicaSets report. */
  readonly own: readonly Cause[];
  readonly changesAt: number | undefined;
}

const withConditions = z.object({ status: struct({ conditions }) });

function conditionFaults({ workload, replicaSets }: SeenRollout): Cause[] {
  const own = workload.status.conditions;
  // A Deployment copies this condition from its ReplicaSets, a moment later.
  const ofSets = replicaSets.flatMap(({ raw }) => parseObject(withConditions, raw).status.conditions);
  const refusal = [...own, ...ofSets].find(({ type, status }) => type === "ReplicaFailure" && status === "True");
  const progressing = findCondition(own, "Progressing");
  return [
    ...(refusal ? [conditionCause("failed", "ReplicaFailure", refusal)] : []),
    ...(progressing?.status === "False" ? [conditionCause("failed", "NotProgressing", progressing)] : []),
  ];
}

function causeOf(subject: string, { isVague: _, endsAt: __, ...standing }: Trouble): Cause {
  return { ...standing, subject };
}

function newestEnded({ failedPods }: SeenRollout, revision: Revision): Cause[] {
  return failedPods
    .filter(revision.isCurrent)
    .map((pod) => causeOf(pod.metadata.name, endOf(pod)))
    .sort((a, b) => Date.parse(b.since ?? "") - Date.parse(a.since ?? "") || 0)
    .slice(0, MOST_ENDED);
}

function prospectOf(pod: Pod, { workload: { kind, metadata, spec } }: SeenRollout, revision: Revision): Prospect {
  const isStateful = kind === STATEFUL_SET.kind;
  const ordinal = isStateful ? Number(pod.metadata.name.slice(metadata.name.length + 1) || Number.NaN) : Number.NaN;
  const isHeld = revision.isHeld(pod);
  return {
    isCurrent: revision.isCurrent(pod),
    blocksIfBroken: isStateful && spec.podManagementPolicy !== "Parallel",
    // With `maxUnavailable`, a broken old pod uses up the budget of a Parallel StatefulSet too.
    mayLinger: isStateful || isHeld,
    isCondemned: ordinal < spec.ordinals.start || ordinal >= spec.ordinals.start + spec.replicas,
  };
}

export async function diagnose(rollout: SeenRollout, reader: ObjectReader, viewpoint: Viewpoint): Promise<Diagnosis> {
  const { workload, replicaSets, pods } = rollout;
  const { nowMs, brief } = viewpoint;
  const revision = currentRevision(rollout);
  const unwell = pods.flatMap((pod) => {
    const trouble = podTrouble(pod, prospectOf(pod, rollout, revision), nowMs);
    return trouble ? { pod, trouble } : [];
  });
  const own = conditionFaults(rollout);
  const times = unwell.map(({ trouble }) => trouble.endsAt ?? Number.NaN);
  /** Whether something that began at `since` is at least so old. Notes when it will be. */
  const isOlder = (since: string | undefined, ms: number): boolean => {
    const atMs = Date.parse(since ?? "") + ms;
    times.push(atMs);
    return !(nowMs < atMs);
  };

  const alive = pods.filter((pod) => revision.isCurrent(pod) && !pod.metadata.deletionTimestamp);
  const wanted = alive.filter((pod) => !prospectOf(pod, rollout, revision).isCondemned);
  const lacksPods = wanted.length < revision.desired && !own.some(({ state }) => state === "ReplicaFailure");
  const isStarting = unwell.some(({ pod, trouble }) => trouble.isVague && alive.includes(pod));
  const ended = (lacksPods || isStarting ? newestEnded(rollout, revision) : []).filter(
    ({ since }) => lacksPods || !isOlder(since, RECENT_END_MS),
  );

  const vague = unwell.filter(({ trouble }) => trouble.isVague && (!brief || isOlder(trouble.since, STARTING_MS)));
  const nodes = await readLostNodes(
    reader,
    vague.map(({ pod }) => nodeOf(pod)),
  );
  const unexplained = vague.filter(({ pod }) => !nodes.has(nodeOf(pod)));
  // In an ordered or a rolling update, a pod that is on its way is reason enough for others to be missing.
  const isUnderWay = unwell.some(({ pod, trouble }) => revision.isCurrent(pod) || trouble.state === "Terminating");
  const makers: Suspect[] =
    lacksPods && !(brief && isUnderWay) && workload.status.observedGeneration >= workload.metadata.generation
      ? [
          workload,
          ...replicaSets
            .filter(({ spec }) => spec.replicas > 0)
            .map(({ metadata }) => ({ kind: REPLICA_SET.kind, metadata })),
        ]
      : [];
  const warnings = await readWarnings(reader, [
    ...unexplained.map(({ pod }) => ({ kind: POD.kind, metadata: pod.metadata })),
    ...makers,
  ]);

  const explained = unwell.map(({ pod, trouble }): Cause => {
    const lost = trouble.isVague ? nodes.get(nodeOf(pod)) : undefined;
    const warning = warnings.get(pod.metadata);
    const deeper = lost ?? (warning && { state: warning.state, message: `${trouble.message}; ${warning.message}` });
    return causeOf(pod.metadata.name, { ...trouble, ...deeper });
  });
  const refusals = makers.flatMap(({ kind, metadata }): Cause[] => {
    const warning = warnings.get(metadata);
    return warning ? [{ ...warning, health: "waiting", subject: `event of ${kind} ${metadata.name}` }] : [];
  });
  const next = times.reduce((first, atMs) => (atMs > nowMs && atMs < first ? atMs : first), Infinity);
  return {
    rollout,
    revision,
    pods: explained,
    ended,
    own: [...own, ...refusals],
    changesAt: next < Infinity ? next : undefined,
  };
}
