// How one bundle fares on one cluster, by the agent's last report.
import { type Health, worstFirst } from "../../core/health.ts";
import type { KubeObject } from "../../core/objects.ts";
import { type Condition, findCondition } from "../../core/schema.ts";
import type { Cause, Delivery, Standing } from "../../core/verdict.ts";
import { type Lag, UNSTAGED } from "./behind.ts";
import { changedAt } from "./conditions.ts";
import { type Deployment, isApplied, type State, WAITING_FOR_DEPENDENCY } from "./deployment.ts";
import { failureAge } from "./failure-age.ts";
import { driftOf, resourceName } from "./ready.ts";
import type { LeanDeployment, Modified, NonReady } from "./schemas.ts";
import { withoutSecrets } from "./secrets.ts";

const HEALTH: Readonly<Record<State, Health>> = {
  ErrApplied: "failed",
  WaitApplied: "waiting",
  Modified: "drifted",
  OutOfSync: "waiting",
  Pending: "waiting",
  NotReady: "waiting",
  Ready: "ready",
};

/** What a state means, for when the agent has left no message. */
const MEANING: Partial<Record<State, string>> = {
  WaitApplied: "the agent has not applied the latest version",
  OutOfSync: "a newer version is staged, and the rollout has not released it",
  Pending: "targeted, but there is no BundleDeployment yet",
};

/** The agent reports a wait for `dependsOn` as an error: for bundles that are not ready, or not there yet. */
const UNREADY_DEPENDENCY = /dependent bundle\(s\) are not ready/;
const MISSING_DEPENDENCY = /list bundledeployments: no bundles matching labels/;

export const PENDING: Standing = { health: HEALTH.Pending, state: "Pending", message: MEANING.Pending };

const CUT_SHORT: Cause = {
  health: "unknown",
  subject: "other resources",
  state: "Unknown",
  message: "the agent reports no more than 10",
};

function driftCause(item: Modified): Cause {
  const state = item.delete ? "Orphaned" : item.missing ? "Missing" : "Modified";
  const message = state === "Modified" ? (item.patch ?? undefined) : item.exist ? driftOf(item) : undefined;
  return { health: "drifted", subject: resourceName(item), state, message };
}

function holdupCause(item: NonReady): Cause {
  const { error, state, message } = item.summary ?? {};
  const health = error ? "failed" : "waiting";
  return { health, subject: resourceName(item), state: state || "NotReady", message: message?.join(", ") || undefined };
}

function resourceCauses({ modifiedStatus, nonReadyStatus, incomplete }: Deployment): Cause[] {
  const causes = worstFirst([...nonReadyStatus.map(holdupCause), ...withoutSecrets(modifiedStatus).map(driftCause)]);
  return incomplete ? [...causes, CUT_SHORT] : causes;
}

/** A deployment that the rollout has not reached. Its own trouble, which an earlier version has, shows if it is worse. */
export function behindOf({ certainty, why, message }: Lag, trouble: Standing | null): Standing {
  if (trouble && trouble.health !== "waiting") return trouble;
  if (certainty === "unsure") return { health: "unknown", state: "Unknown", message };
  return { health: "waiting", state: "WaitApplied", message, ...(why !== "outside" && { symptom: true }) };
}

function holdOf({ paused, offSchedule, waitingForValues }: LeanDeployment["spec"]): string | undefined {
  if (waitingForValues) return "Fleet cannot read its Helm values, and holds it back";
  if (paused) return "its bundle or its cluster is paused";
  return offSchedule ? "its cluster's schedule allows no deployment now" : undefined;
}

/** Why a deployment that Fleet counts as Ready is not. */
function doubtOf({ metadata, spec, status }: LeanDeployment): (Standing & { from?: Condition }) | undefined {
  // Fleet marks these two when the agent cannot check the resources, or has gone offline.
  const unchecked = status.conditions.find(
    ({ type, status }) => (type === "Monitored" || type === "Ready") && (status === "False" || status === "Unknown"),
  );
  if (unchecked) {
    const message = unchecked.message || `its ${unchecked.type} condition is ${unchecked.status}`;
    return { health: "unknown", state: "Unmonitored", message, from: unchecked };
  }
  if (spec.waitingForValues) return { health: "waiting", state: "WaitApplied", message: holdOf(spec) };
  if (!metadata.deletionTimestamp) return undefined;
  const held = metadata.finalizers.length > 0 ? `, and held by ${metadata.finalizers.join(", ")}` : "";
  return { health: "waiting", state: "Terminating", message: `its BundleDeployment is being deleted${held}` };
}

export interface Report {
  /** Of a failure: that it is, or may be, from before the spec last changed. */
  readonly reported: Delivery["reported"] | null;
  /** Null if it is ready. It holds no time, so that deployments with one fault have equal ones. */
  readonly trouble: Standing | null;
  /** When it became ready, or the trouble began. Empty if nothing tells. */
  readonly since: string;
}

/** `raw` is the object whose managed fields tell when it was written. */
export function reportOf(object: LeanDeployment, deployment: Deployment, raw: KubeObject): Report {
  const { trouble, since } = troubleOf(object, deployment);
  const reported = trouble?.health === "failed" ? failureAge(object, deployment, raw) : null;
  if (!deployment.staged.isOld) return { trouble, since, reported };
  const behind = behindOf(UNSTAGED, trouble);
  return { trouble: behind, since: behind === trouble ? since : "", reported };
}

function troubleOf(object: LeanDeployment, deployment: Deployment): Omit<Report, "reported"> {
  const { conditions } = object.status;
  const { state } = deployment;
  // A condition that is well again may keep its old words.
  const unwell = (isApplied(object) ? ["Deployed", "Installed", "Monitored"] : ["Deployed", "Monitored"])
    .flatMap((type) => findCondition(conditions, type) ?? [])
    .filter(({ status }) => status !== "True");
  // After a failed Helm install the agent records the version as applied, and Fleet calls that NotReady.
  const failure = unwell.find(({ type, status }) => type !== "Monitored" && status === "False");
  const ready = findCondition(conditions, "Ready");

  if (state === "Ready" && !failure) {
    const doubt = doubtOf(object);
    if (!doubt) return { trouble: null, since: changedAt(ready) ?? "" };
    const { from, ...trouble } = doubt;
    return { trouble: withoutSecrets(trouble), since: changedAt(from) ?? "" };
  }
  const causes = resourceCauses(deployment);
  // One that was created paused has no deployment ID, and Fleet calls that NotReady.
  const isHeld = state === "WaitApplied" || state === "OutOfSync" || object.spec.deploymentID === "";
  const hold = isHeld && !failure ? holdOf(object.spec) : undefined;
  const message = hold || unwell.find((condition) => condition.message)?.message || MEANING[state];
  const hasFailed = failure !== undefined || (state === "NotReady" && causes[0]?.health === "failed");
  const isMissing = MISSING_DEPENDENCY.test(failure?.message ?? "");
  const isBlocked = failure?.reason === WAITING_FOR_DEPENDENCY || UNREADY_DEPENDENCY.test(failure?.message ?? "");
  const health = isMissing || isBlocked ? "waiting" : hasFailed ? "failed" : HEALTH[state];
  const role = hold
    ? !object.spec.waitingForValues && { deliberate: true as const }
    : ((isBlocked && !isMissing) || (state === "OutOfSync" && !failure)) && { symptom: true as const };
  const shown = state !== "Ready" ? state : deployment.staged.isRefused || !isBlocked ? "ErrApplied" : "WaitApplied";
  return {
    trouble: withoutSecrets({ health, state: shown, message, causes, ...role }),
    since: changedAt(failure ?? (!isHeld && ready?.status === "False" ? ready : undefined)) ?? "",
  };
}
