// A run's state, and its one line. `state` is the word of `status`, and `reason` the word of `wait`.
import { findCondition } from "../../../core/schema.ts";
import type { Verdict } from "../../../core/verdict.ts";
import { someOf } from "../../../core/words.ts";
import { hasMark } from "./draft.ts";
import { phaseOf, type RunEvidence } from "./evidence.ts";
import type { Gate } from "./gates.ts";
import type { Halt } from "./halt.ts";
import { isInitialized, stateOf, stuckAtMs, timeOf } from "./progress.ts";
import type { Run, StageStatus } from "./schema.ts";

export type Headline = Pick<Verdict, "health" | "state" | "reason" | "message" | "since" | "final" | "deliberate">;

const NAMED_CLUSTERS = 3;
/** The reasons for which a run waits for a person or a time. */
const DELIBERATE = new Set(["NotStarted", "Stopped", "WaitingForApproval", "TimedWait"]);

function waiting(state: string, reason: string, message: string, since: string | undefined): Headline {
  return { health: "waiting", state, reason, message, since, ...(DELIBERATE.has(reason) && { deliberate: true }) };
}

function progressOf(evidence: RunEvidence): string {
  const { stagesStatus, deletionStageStatus } = evidence.run.status;
  if (stagesStatus.length === 0 && !deletionStageStatus) return "all stages are done";
  const clusters = stagesStatus.flatMap((stage) => stage.clusters);
  const updated = clusters.filter((cluster) => phaseOf(cluster, evidence) === "updated");
  return `${updated.length} of ${clusters.length} clusters updated`;
}

export function storedEnd(evidence: RunEvidence): Headline | undefined {
  const { status } = evidence.run;
  const [start, end] = ["Initialized", "Succeeded"].map((type) => findCondition(status.conditions, type));
  if (start?.status === "False") {
    const message = start.message || "it could not be initialized";
    return { health: "failed", state: "Rejected", message, since: timeOf(status, "Initialized"), final: true };
  }
  if (!end) return undefined;
  const since = timeOf(status, "Succeeded");
  if (end.status === "True") return { health: "ready", state: "Succeeded", message: progressOf(evidence), since };
  return { health: "failed", state: "Failed", message: end.message || "it has failed", since, final: true };
}

/** Not final: until a controller has stored it, the cause can still be mended. */
export function foreseen(run: Run, { verdict, why, details }: Halt): Headline {
  const begun = isInitialized(run);
  if (verdict === "reject") {
    const message = `The run cannot ${begun ? "go on" : "begin"}: ${why}`;
    return { health: "failed", state: begun ? "Failed" : "Rejected", message };
  }
  if (begun) return waiting("Waiting", "Progressing", `waiting for ${why}`, undefined);
  const reason = details.awaitsSnapshot ? "WaitingForSnapshot" : "NotInitialized";
  return waiting("NotInitialized", reason, `waiting for ${why}`, run.metadata.creationTimestamp || undefined);
}

/** What holds a run up in its stage. */
function holdUp(evidence: RunEvidence, stage: StageStatus, gates: readonly Gate[], nowMs: number): Headline {
  const { status } = evidence.run;
  const state = stateOf(evidence.run);
  const since = timeOf(status, "Progressing");
  const leaving = stage === status.deletionStageStatus;
  const updating = stage.clusters.filter((cluster) => phaseOf(cluster, evidence) === "updating");
  const names = someOf(
    updating.map(({ clusterName }) => clusterName),
    NAMED_CLUSTERS,
  );
  const stuck = !leaving && names && (hasMark(status, "stuck") || updating.some((at) => nowMs >= stuckAtMs(at)));
  if (state === "Initialize") {
    return waiting("Initialized", "NotStarted", "set spec.state to Run to begin", timeOf(status, "Initialized"));
  }
  if (stuck) {
    const reason = state === "Stop" ? "Stopping" : "Stuck";
    return {
      health: "failed",
      state: "Stuck",
      reason,
      message: `over five minutes without progress on ${names}`,
      since,
    };
  }
  if (state === "Stop") {
    return names
      ? waiting("Stopping", "Stopping", `waiting for ${names}`, since)
      : waiting("Stopped", "Stopped", "set spec.state to Run to go on", since);
  }
  const gate = gates.find(({ reason }) => reason === "WaitingForApproval") ?? gates[0];
  if (gate) return waiting("Waiting", gate.reason, `waiting for ${gate.what}`, gate.cause.since);
  const idle = leaving ? "finishing" : stage.clusters.length === 0 ? "about to be skipped" : "about to go on";
  return waiting("Progressing", "Progressing", names ? `${leaving ? "removing" : "updating"} ${names}` : idle, since);
}

function uninitialized({ metadata }: Run): Headline {
  const message = "no controller has initialized it yet; Rollcall does so only with --write=update-run";
  return waiting("NotInitialized", "NotInitialized", message, metadata.creationTimestamp || undefined);
}

/** Of a run that has not ended, and that nothing is about to halt. */
export function underWay(
  evidence: RunEvidence,
  stage: StageStatus | undefined,
  gates: readonly Gate[],
  nowMs: number,
): Headline {
  if (!stage || !isInitialized(evidence.run)) return uninitialized(evidence.run);
  const held = holdUp(evidence, stage, gates, nowMs);
  return { ...held, message: `${progressOf(evidence)}; stage ${stage.stageName}: ${held.message}` };
}
