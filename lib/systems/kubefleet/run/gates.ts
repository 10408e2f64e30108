// The approvals and timed waits that hold a run.
import { findCondition } from "../../../core/schema.ts";
import { timestamp } from "../../../core/values.ts";
import type { Cause } from "../../../core/verdict.ts";
import { phaseOf, type RunEvidence } from "./evidence.ts";
import { hasStarted, isApproved, stagesOf, timedWaitOf, timeOf } from "./progress.ts";
import type { Request, StageStatus, TaskStatus } from "./schema.ts";
import { isGranted } from "./tasks.ts";

/** The tasks that the active stage is at: those before it, or once its clusters are updated, those after it. */
function tasksAt(stage: StageStatus, evidence: RunEvidence): readonly TaskStatus[] {
  if (stage.clusters.length === 0) return [];
  if (!stage.beforeStageTaskStatus.every(isApproved) && !stage.clusters.some(hasStarted)) {
    return stage.beforeStageTaskStatus;
  }
  return stage.clusters.every((cluster) => phaseOf(cluster, evidence) === "updated") ? stage.afterStageTaskStatus : [];
}

export interface Gate {
  readonly reason: "WaitingForApproval" | "TimedWait";
  /** Fits after "waiting for". */
  readonly what: string;
  readonly cause: Cause;
  readonly request?: Request | undefined;
  readonly endsMs?: number;
}

/** Why an answer on a request does not let the run pass. */
function whyNotApproved({ metadata, status }: Request): string | undefined {
  const answer = findCondition(status.conditions, "Approved");
  if (!answer) return undefined;
  if (answer.status !== "True") return `Approved is ${answer.status}${answer.message ? `: ${answer.message}` : ""}`;
  const observed = answer.observedGeneration ?? 0;
  return `its approval does not count: observedGeneration is ${observed}, but the request is at generation ${metadata.generation}`;
}

function approvalGate(task: TaskStatus, { run, requests }: RunEvidence): Gate[] {
  const name = task.approvalRequestName;
  const request = requests?.find(({ metadata }) => metadata.name === name);
  if (isApproved(task) || (request && isGranted(request))) return [];
  const message = request && whyNotApproved(request);
  const subject = `${run.metadata.namespace ? "" : "Cluster"}ApprovalRequest ${name}`;
  const since = timeOf(task, "ApprovalRequestCreated");
  const cause: Cause = { health: "waiting", subject, state: "NotApproved", message, since, deliberate: true };
  return [
    { reason: "WaitingForApproval", what: `approval of ${name}${message ? ` (${message})` : ""}`, cause, request },
  ];
}

/** A stop restarts a wait that is already marked elapsed, so only the time says when it ends. */
function timedGate(stage: StageStatus, { run }: RunEvidence, nowMs: number): Gate[] {
  const { waitTime, endsMs } = timedWaitOf(stagesOf(run)[run.status.stagesStatus.indexOf(stage)], stage);
  if (nowMs >= endsMs) return [];
  const message = Number.isNaN(new Date(endsMs).getTime()) ? undefined : `until ${timestamp(endsMs)}`;
  const since = message && timeOf(stage, "Progressing");
  const cause: Cause = {
    health: "waiting",
    subject: `a timed wait of ${waitTime}`,
    state: "Waiting",
    message,
    since,
    deliberate: true,
  };
  return [{ reason: "TimedWait", what: `${waitTime} to pass${message ? `, ${message}` : ""}`, cause, endsMs }];
}

/** The tasks that hold the active stage now. */
export function gatesOf(stage: StageStatus, evidence: RunEvidence, nowMs: number): Gate[] {
  return tasksAt(stage, evidence).flatMap((task) =>
    task.type === "Approval" ? approvalGate(task, evidence) : timedGate(stage, evidence, nowMs),
  );
}
