// How each cluster and each stage of a run is doing.
import { worstOf } from "../../../core/health.ts";
import { isInView, type Viewpoint } from "../../../core/judge.ts";
import { findCondition } from "../../../core/schema.ts";
import type { Delivery, Stage, Standing } from "../../../core/verdict.ts";
import { counted } from "../../../core/words.ts";
import { memberTrouble } from "../members.ts";
import { chainOf } from "../placement/chain.ts";
import { copyChain } from "../placement/clusters.ts";
import { reportedStanding, unreadyCauses } from "../standing.ts";
import { hasArrived } from "./binding.ts";
import { phaseOf, type RunEvidence, releasedBinding } from "./evidence.ts";
import type { Gate } from "./gates.ts";
import { hasStarted, pinnedIndex, stuckAtMs, timeOf } from "./progress.ts";
import type { ClusterStatus, Run, StageStatus } from "./schema.ts";

function clusterStanding(cluster: ClusterStatus, evidence: RunEvidence, viewpoint: Viewpoint): Standing {
  const result = findCondition(cluster.conditions, "Succeeded");
  const ended = timeOf(cluster, "Succeeded");
  if (result && result.status !== "True") {
    return { health: "failed", state: "Failed", message: result.message || undefined, since: ended, symptom: true };
  }
  const phase = phaseOf(cluster, evidence);
  if (phase === "queued")
    return { health: "waiting", state: "Queued", message: "its turn in the run has not come", symptom: true };
  const binding = releasedBinding(cluster, evidence);
  const report = binding && reportedStanding(copyChain(chainOf(binding), binding).statements, binding);
  if (phase === "updated") {
    // A canary that breaks while its stage soaks is the very thing that an approver must hear of.
    const broken = binding && !hasArrived(binding) && report?.causes?.length;
    return broken ? report : { health: "ready", state: "Succeeded", since: ended };
  }
  const stuck = viewpoint.nowMs >= stuckAtMs(cluster);
  const { state, message } = memberTrouble(evidence.members?.get(cluster.clusterName), viewpoint) ?? report ?? {};
  return {
    health: stuck || report?.health === "failed" ? "failed" : "waiting",
    state: stuck ? "Stuck" : "Updating",
    message: [state, message].filter(Boolean).join(": ") || "not reported as Available yet",
    since: timeOf(cluster, "Started"),
    causes: report?.causes ?? [],
    // Its placement tells the same of this cluster.
    symptom: true,
  };
}

export function deliveriesOf(stage: StageStatus, evidence: RunEvidence, viewpoint: Viewpoint): Delivery[] {
  const leaving = stage === evidence.run.status.deletionStageStatus;
  return stage.clusters
    .filter(({ clusterName }) => isInView(viewpoint, clusterName))
    .map((cluster) => {
      const standing: Standing =
        leaving && hasStarted(cluster) && !findCondition(cluster.conditions, "Succeeded")
          ? { health: "waiting", state: "Deleting", since: timeOf(cluster, "Started") }
          : clusterStanding(cluster, evidence, viewpoint);
      const revision = leaving || standing.state === "Queued" ? undefined : pinnedIndex(evidence.run);
      const clusterLabels = evidence.labelled?.get(cluster.clusterName)?.metadata.labels;
      return { ...standing, cluster: cluster.clusterName, clusterLabels, revision };
    });
}

export function stageStanding(
  stage: StageStatus,
  run: Run,
  deliveries: readonly Delivery[],
  gates: readonly Gate[],
): Stage {
  const pending = unreadyCauses(deliveries);
  const begun = stage.conditions.length > 0 || gates.length > 0 || deliveries.some(({ state }) => state !== "Queued");
  const result = findCondition(stage.conditions, "Succeeded")?.status;
  const own = { health: result === "True" ? "ready" : result ? "failed" : "waiting" } as const;
  const mark = findCondition(stage.conditions, "Progressing")?.reason?.replace(/^StageUpdating/, "");
  const done = deliveries.filter(({ health }) => health === "ready").length;
  return {
    health: worstOf([own, ...pending]),
    subject: stage === run.status.deletionStageStatus ? "deletion" : stage.stageName,
    state: mark ?? (gates.length > 0 ? "Waiting" : "NotStarted"),
    message: `${done} of ${counted(deliveries.length, "cluster")} done`,
    causes: begun ? [...gates.map(({ cause }) => cause), ...pending] : [],
    begun,
    startedTime: stage.startTime || undefined,
    completionTime: stage.endTime || undefined,
  };
}
