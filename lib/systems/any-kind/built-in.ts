// Kubernetes' own kinds, whose status means what its documentation says.
import { conditionsIn, fieldsOf } from "../../core/conventions/evidence.ts";
import { byCondition, isFalse, isTrue, quote, suspended } from "../../core/findings.ts";
import type { Fields, KubeObject } from "../../core/objects.ts";
import type { Condition } from "../../core/schema.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";

interface Shown {
  readonly object: KubeObject;
  readonly spec: Fields;
  readonly status: Fields;
  /** The conditions of these types, in this order. */
  among(...types: string[]): Condition[];
}

export function shown(object: KubeObject, conditions = conditionsIn(object.status)): Shown {
  return {
    object,
    spec: fieldsOf(object.spec),
    status: fieldsOf(object.status),
    among: (...types) => types.flatMap((type) => conditions.filter((one) => one.type === type)),
  };
}

function lengthOf(list: unknown): number {
  return Array.isArray(list) ? list.length : 0;
}

function notReported(what: string): Verdict {
  return plainVerdict("waiting", "NotReported", `it has no ${what} yet`);
}

function job({ spec, status, among }: Shown): Verdict {
  const failure = among("Failed", "FailureTarget").find(isTrue);
  if (failure) return { ...byCondition("failed", failure), final: true };
  const complete = among("Complete").find(isTrue);
  if (complete) return { ...byCondition("ready", complete), state: "Complete" };
  const [active, succeeded, failed, wanted] = [
    status.active,
    status.succeeded,
    status.failed,
    spec.completions ?? 1,
  ].map((value) => (typeof value === "number" ? value : 0)) as [number, number, number, number];
  const message = `${succeeded} of ${counted(wanted, "completion")}, ${active} active${failed ? `, ${failed} failed` : ""}`;
  return plainVerdict("waiting", active ? "Running" : "Pending", message);
}

/** Its status has no failure in it, but a run that has ended later than the last success was none. */
function cronJob({ status }: Shown): Verdict {
  const [scheduled, succeeded] = [status.lastScheduleTime, status.lastSuccessfulTime].map((time) =>
    typeof time === "string" ? time : "",
  );
  if (!scheduled) return plainVerdict("ready", "Scheduled", "it is scheduled, and has not run yet");
  if (Date.parse(succeeded ?? "") >= Date.parse(scheduled))
    return plainVerdict("ready", "Scheduled", `its last run succeeded at ${succeeded}`);
  if (lengthOf(status.active) > 0) return plainVerdict("ready", "Scheduled", `the run of ${scheduled} is active`);
  return {
    ...plainVerdict("failed", "LastRunFailed", `the run of ${scheduled} has ended without success`),
    since: scheduled,
  };
}

function node({ spec, among }: Shown): Verdict {
  const [ready] = among("Ready");
  if (!ready) return notReported("condition Ready");
  if (!isTrue(ready)) return byCondition(isFalse(ready) ? "failed" : "unknown", ready, "NotReady");
  const pressure = among("MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable").find(isTrue);
  if (pressure) return byCondition("failed", pressure);
  return spec.unschedulable === true ? suspended("it is cordoned") : { ...byCondition("ready", ready), state: "Ready" };
}

function byPhase({ phase, message }: Fields, ready: readonly string[], failed: readonly string[]): Verdict {
  if (typeof phase !== "string" || !phase) return notReported("phase");
  const health = ready.includes(phase) ? "ready" : failed.includes(phase) ? "failed" : "waiting";
  return plainVerdict(
    health,
    phase,
    `status.phase is ${phase}${typeof message === "string" && message ? `: ${message}` : ""}`,
  );
}

function claim({ status, among }: Shown): Verdict {
  const error = among("ControllerResizeError", "NodeResizeError", "ModifyVolumeError").find(isTrue);
  if (error) return byCondition("failed", error);
  const busy = among("Resizing", "FileSystemResizePending", "ModifyingVolume").find(isTrue);
  return busy && status.phase === "Bound" ? byCondition("waiting", busy) : byPhase(status, ["Bound"], ["Lost"]);
}

function byAddress({ status, among }: Shown): Verdict {
  const error = among("LoadBalancerPortsError").find(isTrue);
  if (error) return byCondition("failed", error);
  const { ingress } = fieldsOf(status.loadBalancer);
  if (!Array.isArray(ingress) || ingress.length === 0) {
    return plainVerdict("waiting", "NoAddress", "status.loadBalancer has no address yet");
  }
  const address = Object.values(fieldsOf(ingress[0])).find((value) => typeof value === "string");
  return plainVerdict("ready", "Ready", `status.loadBalancer has ${address ? `the address ${address}` : "an entry"}`);
}

function service(service: Shown): Verdict {
  if (service.spec.type === "LoadBalancer") return byAddress(service);
  return plainVerdict("ready", "Exists", "it exists, and only a Service of type LoadBalancer has more to report");
}

function definition({ among }: Shown): Verdict {
  const clash = among("NamesAccepted").find(isFalse);
  if (clash) return byCondition("failed", clash);
  const [established] = among("Established");
  return established
    ? byCondition(isTrue(established) ? "ready" : "waiting", established)
    : notReported("condition Established");
}

function apiService({ among }: Shown): Verdict {
  const [available] = among("Available");
  if (!available) return notReported("condition Available");
  return byCondition(isTrue(available) ? "ready" : isFalse(available) ? "failed" : "waiting", available);
}

/** autoscaling/v1 has no field for conditions, and keeps them in an annotation. */
function annotatedConditions({ metadata }: KubeObject): Condition[] | undefined {
  try {
    return conditionsIn({
      conditions: JSON.parse(metadata.annotations?.["autoscaling.alpha.kubernetes.io/conditions"] ?? ""),
    });
  } catch {
    return undefined;
  }
}

function autoscaler({ object }: Shown): Verdict {
  const both = shown(object, annotatedConditions(object)).among("AbleToScale", "ScalingActive");
  const refusal = both.find(isFalse);
  if (refusal?.reason === "ScalingDisabled") return suspended(quote(refusal), refusal.lastTransitionTime);
  if (refusal) return byCondition(refusal.reason?.startsWith("Backoff") ? "waiting" : "failed", refusal);
  const active = both.find((one) => one.type === "ScalingActive");
  return active && both.every(isTrue) ? byCondition("ready", active) : notReported("true condition ScalingActive");
}

/** By `groupKindOf`. */
export const BUILT_IN: ReadonlyMap<string, (shown: Shown) => Verdict> = new Map([
  ["Job.batch", job],
  ["CronJob.batch", cronJob],
  ["Node", node],
  ["PersistentVolumeClaim", claim],
  ["PersistentVolume", ({ status }) => byPhase(status, ["Bound", "Available"], ["Failed"])],
  ["Service", service],
  ["Ingress.networking.k8s.io", byAddress],
  ["Namespace", ({ status }) => byPhase(status, ["Active"], [])],
  ["CustomResourceDefinition.apiextensions.k8s.io", definition],
  ["APIService.apiregistration.k8s.io", apiService],
  ["HorizontalPodAutoscaler.autoscaling", autoscaler],
]);
