// The verdicts of Cluster API's v1beta2. Its summaries tolerate a bad Machine or a rollout, so they are not enough.
import { grouped } from "../../core/causes.ts";
import { byConventions } from "../../core/conventions/index.ts";
import {
  asCause,
  byCondition,
  deletion,
  isFalse,
  isTrue,
  pauseInSpec,
  quote,
  staleness,
  suspended,
} from "../../core/findings.ts";
import { worstFirst } from "../../core/health.ts";
import { type Condition, findCondition } from "../../core/schema.ts";
import { type Cause, plainVerdict, tally, type Verdict } from "../../core/verdict.ts";
import type { CapiObject } from "./kinds.ts";

const PAUSED = "cluster.x-k8s.io/paused";
const BUSY = ["RollingOut", "ScalingUp", "ScalingDown", "Remediating", "Deleting"];
const MACHINE_PARTS = ["BootstrapConfigReady", "InfrastructureReady", "NodeHealthy", "HealthCheckSucceeded"];
const CLUSTER_PARTS = ["InfrastructureReady", "ControlPlaneAvailable", "RemoteConnectionProbe"];
const CLUSTER_GOALS = [
  "ControlPlaneMachinesReady",
  "WorkerMachinesReady",
  "ControlPlaneMachinesUpToDate",
  "WorkerMachinesUpToDate",
  "TopologyReconciled",
];

/** A child and its verdict. */
export interface Judged {
  readonly name: string;
  readonly verdict: Verdict;
}

function among({ status }: CapiObject, types: readonly string[]): Condition[] {
  return types.flatMap((type) => findCondition(status.conditions, type) ?? []);
}

/** The verdict of an object that is deleted, paused or of an earlier API version, or whose status is stale. */
export function verdictBeforeStatus(object: CapiObject): Verdict | undefined {
  const { raw, metadata, status } = object;
  const paused = among(object, ["Paused"]).find(isTrue);
  const summaries = among(object, ["Available", "Ready"]);
  return (
    deletion(raw) ??
    pauseInSpec(raw) ??
    (Object.hasOwn(metadata.annotations, PAUSED) ? suspended(`the annotation ${PAUSED} is set`) : undefined) ??
    (paused && suspended(quote(paused), paused.lastTransitionTime)) ??
    (/\/v1(?:alpha\d|beta1)$/.test(raw.apiVersion) ? byConventions(raw) : undefined) ??
    staleness(raw, status.observedGeneration, ...summaries.map((one) => one.observedGeneration))
  );
}

function notReported(type: string): Verdict {
  return plainVerdict("waiting", "NotReported", `it has no condition ${type} yet`);
}

export function machineVerdict(machine: CapiObject): Verdict {
  const [ready] = among(machine, ["Ready"]);
  const parts = among(machine, MACHINE_PARTS);
  const check = parts.find((one) => one.type === "HealthCheckSucceeded" && isFalse(one));
  if (ready && isTrue(ready) && !check) {
    const busy = among(machine, ["Updating", "Deleting"]).find(isTrue);
    return busy ? byCondition("waiting", busy) : byCondition("ready", ready);
  }
  const failing = parts.find(isFalse) ?? parts.find((one) => !isTrue(one)) ?? ready;
  if (!failing) return notReported("Ready");
  const verdict = byCondition(check || machine.status.nodeRef ? "failed" : "waiting", failing, "NotReady");
  return check && check !== failing ? { ...verdict, message: `${verdict.message}; ${quote(check)}` } : verdict;
}

function causesOf(noun: string, children: readonly Judged[]): Cause[] {
  const unready = children.filter(({ verdict }) => verdict.health !== "ready");
  return grouped(
    noun,
    unready.map(({ name, verdict }) => asCause(name, verdict)),
  );
}

function failedBy({ subject, state, message, since }: Cause): Verdict {
  return { ...plainVerdict("failed", state, `${subject}: ${message}`), since, symptom: true };
}

function withMachines(verdict: Verdict, machines: readonly Judged[], causes: readonly Cause[]): Verdict {
  const counts = tally(
    "machines",
    machines.map((one) => one.verdict),
  );
  return { ...verdict, causes: verdict.health === "ready" ? [] : causes, counts };
}

export function deploymentVerdict(deployment: CapiObject, machines: readonly Judged[]): Verdict {
  const causes = causesOf("Machine", machines);
  const goals = ["Available", "MachinesReady", "MachinesUpToDate"];
  const reported = among(deployment, goals);
  const absent = goals.find((type) => !reported.some((one) => one.type === type));
  const pending = among(deployment, BUSY).find(isTrue) ?? reported.find((one) => !isTrue(one));
  const own = pending
    ? byCondition("waiting", pending)
    : absent
      ? notReported(absent)
      : byCondition("ready", reported[0] as Condition);
  return withMachines(causes[0]?.health === "failed" ? failedBy(causes[0]) : own, machines, causes);
}

function hasTopologyFailed(cluster: CapiObject): Condition | undefined {
  return among(cluster, ["TopologyReconciled"]).find(
    (one) => isFalse(one) && /^(?:ReconcileFailed|ClusterClassNotReconciled)$/.test(one.reason ?? ""),
  );
}

function unavailable(cluster: CapiObject, available: Condition, deployments: readonly Cause[]): Verdict {
  const own = byCondition("waiting", available);
  if (!cluster.status.initialization.controlPlaneInitialized) return own;
  if (!isFalse(available)) return { ...own, health: "unknown" };
  const broken = among(cluster, CLUSTER_PARTS).find(isFalse) ?? hasTopologyFailed(cluster);
  if (broken || !among(cluster, ["WorkersAvailable"]).some(isFalse)) {
    const isTold = !broken?.message || own.message.includes(broken.message);
    return { ...own, health: "failed", message: isTold ? own.message : `${own.message}; ${quote(broken)}` };
  }
  return deployments[0]?.health === "failed" ? failedBy(deployments[0]) : own;
}

/** `others` are the Machines of no MachineDeployment, such as the control plane's. */
export function clusterVerdict(
  cluster: CapiObject,
  deployments: readonly Judged[],
  machines: readonly Judged[],
  others: readonly Judged[],
): Verdict {
  const ofDeployments = causesOf("MachineDeployment", deployments);
  const causes = worstFirst([...causesOf("Machine", others), ...ofDeployments]);
  const [available] = among(cluster, ["Available"]);
  const [busy, unmet] = [among(cluster, BUSY).find(isTrue), among(cluster, CLUSTER_GOALS).find(isFalse)];
  const decide = (): Verdict => {
    if (!available) return notReported("Available");
    if (!isTrue(available)) return unavailable(cluster, available, ofDeployments);
    if (busy) return byCondition("waiting", busy);
    if (causes[0]?.health === "failed") return failedBy(causes[0]);
    return unmet ? byCondition("waiting", unmet) : byCondition("ready", available);
  };
  return withMachines(decide(), machines, causes);
}
