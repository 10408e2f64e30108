// The points of a run that a pipeline waits for. Only what the run has stored counts.
import { APPROVAL, approvalName } from "../../../core/milestones.ts";
import type { Verdict } from "../../../core/verdict.ts";
import type { RunEvidence } from "./evidence.ts";
import { gatesOf } from "./gates.ts";
import { activeStage, hasSucceeded, isApproved, isFinal, isInitialized, stateOf } from "./progress.ts";
import type { Request, StageStatus } from "./schema.ts";
import { isGranted } from "./tasks.ts";

/** The request that the run waits for now, if it exists and has not been approved. */
function pendingRequest(evidence: RunEvidence): Request | undefined {
  const { run } = evidence;
  const stage = activeStage(run.status.stagesStatus);
  if (!stage || !isInitialized(run) || isFinal(run) || stateOf(run) !== "Run") return undefined;
  // Without bindings, only what the run has stored says which tasks it is at.
  return gatesOf(stage, { run, requests: evidence.requests ?? [] }, Number.NaN)
    .map(({ request }) => request)
    .find((request) => request?.spec.parentStageRollout === run.metadata.name);
}

export interface Approval {
  readonly stage: StageStatus;
  readonly when: "before" | "after";
  readonly requestName: string;
  /** It has been given, or the run has gone by a stage without clusters, which asks for none. */
  readonly isPassed: boolean;
  /** Its request, while the run waits for it. */
  readonly pending: Request | undefined;
}

/** The run's approvals, each under every name that can mean no other. So a retry never reaches a later one. */
export function approvalsOf(evidence: RunEvidence): Map<string, Approval> {
  const { run, requests = [] } = evidence;
  const request = pendingRequest(evidence);
  const given = requests.filter((it) => it.spec.parentStageRollout === run.metadata.name && isGranted(it));
  const all = run.status.stagesStatus.flatMap((stage) =>
    (["before", "after"] as const).flatMap((when): Approval[] => {
      const task = stage[`${when}StageTaskStatus`].find(({ type }) => type === "Approval");
      if (!task) return [];
      const requestName = task.approvalRequestName;
      const isGiven = isApproved(task) || given.some(({ metadata }) => metadata.name === requestName);
      const pending = request?.metadata.name === requestName ? request : undefined;
      return [{ stage, when, requestName, isPassed: isGiven || hasSucceeded(stage), pending }];
    }),
  );
  const named = new Map<string, Approval>();
  const [only, another] = all.filter(({ stage }) => stage.clusters.length > 0);
  if (only && !another) named.set(APPROVAL, only);
  for (const approval of all) {
    const stage = approval.stage.stageName;
    const isAlone = all.every((other) => other === approval || other.stage !== approval.stage);
    if (isAlone) named.set(approvalName({ stage }), approval);
    named.set(approvalName({ stage, [approval.when]: true }), approval);
  }
  return named;
}

/** Undefined until the run's stages are known. */
export function milestonesOf(evidence: RunEvidence): Verdict["milestones"] {
  const { status } = evidence.run;
  if (!isInitialized(evidence.run)) return undefined;
  const isUpdated = (stage: StageStatus): boolean =>
    hasSucceeded(stage) || (stage.clusters.length > 0 && stage.clusters.every(hasSucceeded));
  const approvals = [...approvalsOf(evidence)];
  return {
    ...Object.fromEntries(approvals.map(([name, { isPassed, pending }]) => [name, isPassed || pending !== undefined])),
    ...Object.fromEntries(status.stagesStatus.map((stage) => [`stage=${stage.stageName}`, isUpdated(stage)])),
  };
}
