// How one bundle fares on one cluster, by the agent's last report.
import { type Health, worstFirst } from "../../core/health.ts";
import { type Condition, findCondition } from "../../core/schema.ts";
import type { Cause, Standing } from "../../core/verdict.ts";
import { changedAt } from "./conditions.ts";
import { type Deployment, isApplied, type State } from "./deployment.ts";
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

/** The agent reports a bundle that waits for its `dependsOn` as an error. */
const WAITS_FOR_BUNDLES = /^dependent bundle\(s\) are not ready/;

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
  return { health: "waiting", state: "Terminating", message: "its BundleDeployment is being deleted" };
}

export interface Report {
  /** Null if it is ready. It holds no time, so that deployments with one fault have equal ones. */
  readonly trouble: Standing | null;
  /** When it became ready, or the trouble began. Empty if nothing tells. */
  readonly since: string;
}

export function reportOf(object: LeanDeployment, deployment: Deployment): Report {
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
  const isHeld = state === "WaitApplied" || state === "OutOfSync";
  const message =
    unwell.find((condition) => condition.message)?.message || (isHeld && holdOf(object.spec)) || MEANING[state];
  const hasFailed = failure !== undefined || (state === "NotReady" && causes[0]?.health === "failed");
  const health = WAITS_FOR_BUNDLES.test(failure?.message ?? "") ? "waiting" : hasFailed ? "failed" : HEALTH[state];
  return {
    trouble: withoutSecrets({ health, state: state === "Ready" ? "ErrApplied" : state, message, causes }),
    since: changedAt(failure ?? (!isHeld && ready?.status === "False" ? ready : undefined)) ?? "",
  };
}
