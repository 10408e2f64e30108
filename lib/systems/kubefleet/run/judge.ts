// Gathers what a run is judged by, with the very reads of its controller's pass.
import { type JudgeRules, judge, type Viewpoint } from "../../../core/judge.ts";
import type { Kind } from "../../../core/objects.ts";
import type { ObjectReader } from "../../../core/reader.ts";
import { findCondition, parseObject } from "../../../core/schema.ts";
import { MEMBER_CLUSTER, type Scope } from "../kinds.ts";
import { readMembers } from "../members.ts";
import { mayNotRead, notingRefusals } from "../refusals.ts";
import type { Named } from "../schemas.ts";
import { foresee } from "./decide.ts";
import type { RunEvidence } from "./evidence.ts";
import { gatherUnfinished, readRequests } from "./gather.ts";
import { Halt } from "./halt.ts";
import { chooseSnapshot, initialize } from "./initialize.ts";
import { activeStage, isFinal, isInFlight, isInitialized, stuckAtMs } from "./progress.ts";
import { stayingByCluster } from "./schedule.ts";
import { type Run, runSchema } from "./schema.ts";
import { runVerdict } from "./verdict.ts";

/** A wait for a snapshot, which its snapshots alone can tell of a run that is not initialized. */
function snapshotWait(run: Run, snapshots: readonly Named[]): Halt | undefined {
  const choice = isInitialized(run) ? undefined : chooseSnapshot(run, snapshots);
  return choice instanceof Halt && choice.verdict === "wait" ? choice : undefined;
}

/** KubeFleet's own message names only some of the clusters that are in no stage. */
function wasRejectedAsUnstaged({ status }: Run): boolean {
  const start = findCondition(status.conditions, "Initialized");
  return start?.status === "False" && /in any stage|no stage selects/.test(start.message ?? "");
}

export async function gatherEvidence(
  scope: Scope,
  stored: Run,
  source: ObjectReader,
  viewpoint: Viewpoint,
): Promise<RunEvidence> {
  const isOver = stored.metadata.deletionTimestamp || (isFinal(stored) && !wasRejectedAsUnstaged(stored));
  if (isOver) return { run: stored };
  const { reader, refused } = notingRefusals(source);
  const inputs = await gatherUnfinished(scope, stored, reader);
  const isComplete = refused.size === 0 && !viewpoint.hasGap && !(isFinal(stored) && viewpoint.lacks?.(MEMBER_CLUSTER));

  let run = stored;
  let halt: Halt | undefined;
  if (inputs.phase === "initialized") halt = isComplete ? foresee(inputs, viewpoint.nowMs) : undefined;
  else if (isComplete) {
    const planned = initialize(stored, inputs.world, inputs.sources);
    if (planned instanceof Halt) halt = planned;
    else if (!isFinal(stored)) run = parseObject(runSchema, { ...stored.raw, status: planned });
  } else if (!refused.has(scope.resourceSnapshot)) halt = snapshotWait(stored, inputs.sources.snapshots);
  if (isFinal(stored)) return { run, halt };

  const requests = inputs.phase === "initialized" ? inputs.requests : await readRequests(reader, scope, run);
  const inFlight = activeStage(run.status.stagesStatus)?.clusters.filter(isInFlight) ?? [];
  const stuck = inFlight.filter((cluster) => viewpoint.nowMs >= stuckAtMs(cluster));
  const members = await readMembers(
    reader,
    stuck.map(({ clusterName }) => clusterName),
  );
  const hidden: Kind[] = [scope.binding, scope.request].filter((kind) => refused.has(kind));
  return {
    run,
    halt,
    requests,
    members,
    bindings: stayingByCluster(inputs.world.bindings),
    labelled: new Map(inputs.world.members.map((member) => [member.metadata.name, member])),
    unreadable: hidden.length > 0 ? mayNotRead(hidden) : undefined,
  };
}

export function runJudge(scope: Scope): JudgeRules {
  return judge({
    schema: runSchema,
    gather: (run, reader, viewpoint) => gatherEvidence(scope, run, reader, viewpoint),
    verdict: runVerdict,
  });
}
