import { findCondition } from "../../core/schema.ts";
import { DELETING } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";
import { kueueOwnerOf, type Rollout } from "./gather.ts";
import { DEPLOYMENT, type Pod, SERVICE_ANNOTATION } from "./kinds.ts";
import { currentRevision, type Revision } from "./revision.ts";

/** What the gate writes as its condition. */
export interface GateAnswer {
  readonly settled: boolean;
  /** One stable CamelCase word. */
  readonly reason: string;
  /** Free text with counts, and no times. */
  readonly message: string;
  /** It has failed, and waiting will not help. */
  readonly final?: boolean;
}

function unsettled(reason: string, message: string): GateAnswer {
  return { settled: false, reason, message };
}

function failed(reason: string, message: string): GateAnswer {
  return { ...unsettled(reason, message), final: true };
}

/** The operator stamps the Kueue object's generation on the pod template. */
const KUEUE_STAMP = "kueueoperator.kueue.openshift.io/cluster";

function isTerminating(pod: Pod): boolean {
  return pod.metadata.deletionTimestamp !== "";
}

function isServing(pod: Pod): boolean {
  return !isTerminating(pod) && findCondition(pod.status.conditions, "Ready")?.status === "True";
}

function checkKueue({ workload, kueue }: Rollout): GateAnswer | undefined {
  const owner = workload.kind === DEPLOYMENT.kind ? kueueOwnerOf(workload.metadata) : undefined;
  if (!owner) return undefined;
  const notApplied = (why: string): GateAnswer => unsettled("ConfigNotApplied", `Kueue ${owner.name} ${why}`);
  if (!kueue) return notApplied("does not exist");
  if (kueue.uid !== owner.uid) return notApplied("has been replaced by another of that name");
  if (kueue.deletionTimestamp) return notApplied("is being deleted");
  const stamp = workload.spec.template.metadata.annotations[KUEUE_STAMP];
  if (stamp === String(kueue.generation)) return undefined;
  return notApplied(`is at generation ${kueue.generation}, the pod template at ${stamp || "none"}`);
}

function checkGeneration({ workload: { metadata, status } }: Rollout): GateAnswer | undefined {
  if (status.observedGeneration >= metadata.generation) return undefined;
  const message = `the controller has seen generation ${status.observedGeneration} of ${metadata.generation}`;
  return unsettled("GenerationNotObserved", message);
}

function checkOldPods({ workload, pods }: Rollout, revision: Revision): GateAnswer | undefined {
  const old = pods.filter((pod) => !revision.isCurrent(pod));
  const running = old.filter((pod) => !isTerminating(pod));
  const held = running.filter(revision.isHeld);
  const oldStillWanted = running.length > 0 || revision.oldReplicas > 0;
  if (workload.spec.paused && (!revision.exists || oldStillWanted)) {
    return unsettled("Paused", `the rollout is paused with ${counted(running.length, "old pod")} running`);
  }
  if (findCondition(workload.status.conditions, "Progressing")?.reason === "ProgressDeadlineExceeded") {
    return failed("ProgressDeadlineExceeded", `the rollout has stalled with ${counted(old.length, "old pod")} left`);
  }
  if (held.length > 0) {
    const cause = workload.spec.updateStrategy.type === "OnDelete" ? "the OnDelete strategy" : "the partition";
    return unsettled("UpdateHeld", `${cause} holds ${counted(held.length, "old pod")}`);
  }
  if (running.length > 0) return unsettled("OldPodsRunning", `${counted(running.length, "old pod")} running`);
  if (oldStillWanted) {
    return unsettled("OldPodsRunning", `old ReplicaSets still ask for ${counted(revision.oldReplicas, "pod")}`);
  }
  return old.length > 0 ? unsettled("OldPodsTerminating", `${counted(old.length, "old pod")} terminating`) : undefined;
}

/** By now every pod is current. */
function checkCurrentPods(
  { workload, pods }: Rollout,
  { exists, desired, available }: Revision,
): GateAnswer | undefined {
  if (!exists) return unsettled("RevisionPending", "the controller has not made a revision of this template yet");
  const ready = pods.filter(isServing).length;
  if (ready < desired || available < desired) {
    return unsettled("PodsNotReady", `${ready} of ${counted(desired, "pod")} ready, ${available} available`);
  }
  // A DaemonSet's pod stays for good on a node that was tainted NoSchedule.
  const staying = pods.filter((pod) => !isTerminating(pod)).length;
  return pods.length > Math.min(staying, desired + workload.status.numberMisscheduled)
    ? unsettled("ExcessPods", `${counted(pods.length, "pod")}, ${desired} wanted`)
    : undefined;
}

function checkService({ workload, pods, endpoints }: Rollout): GateAnswer | undefined {
  if (!endpoints) return undefined;
  const good = new Set(pods.filter(isServing).map(({ metadata }) => metadata.uid));
  const stale = endpoints.filter(({ targetRef }) => !good.has(targetRef.uid)).length;
  const ready = new Set(
    endpoints.filter(({ conditions }) => conditions.ready !== false).map(({ targetRef }) => targetRef.uid),
  );
  const missing = [...good].filter((uid) => !ready.has(uid)).length;
  if (stale + missing === 0) return undefined;
  const service = workload.metadata.annotations[SERVICE_ANNOTATION];
  const message = `Service ${service} has ${counted(stale, "stale endpoint")} and lacks ${counted(missing, "ready pod")}`;
  return unsettled("EndpointsStale", message);
}

/** These kinds' conditions have no observedGeneration, so the message says which generation has settled. */
function settled({ workload, kueue }: Rollout): GateAnswer {
  const message = `generation ${workload.metadata.generation}${kueue ? `, Kueue generation ${kueue.generation}` : ""}`;
  return { settled: true, reason: "Settled", message };
}

/** Whether every pod of a workload is current, ready and in service, and no other is left. */
export function rolloutVerdict(rollout: Rollout): GateAnswer {
  return answerAt(currentRevision(rollout), rollout);
}

export function answerAt(revision: Revision, rollout: Rollout): GateAnswer {
  if (rollout.workload.metadata.deletionTimestamp) return failed(DELETING.state, DELETING.message);
  return (
    checkKueue(rollout) ??
    checkGeneration(rollout) ??
    checkOldPods(rollout, revision) ??
    checkCurrentPods(rollout, revision) ??
    checkService(rollout) ??
    settled(rollout)
  );
}
