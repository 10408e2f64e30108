// An Application's verdict. It has no observedGeneration, so what was compared stands in for one.
import { byCondition, deletion, suspended } from "../../core/findings.ts";
import type { Health } from "../../core/health.ts";
import { type KubeObject, pathOf } from "../../core/objects.ts";
import type { Ruling } from "../../core/rules.ts";
import type { Seen } from "../../core/schema.ts";
import { sameValue } from "../../core/values.ts";
import { type Cause, type Delivery, plainVerdict, type Verdict } from "../../core/verdict.ts";
import { someOf } from "../../core/words.ts";
import type { Application } from "./kinds.ts";
import { describeRevision, hasDeployedWhatItCompared, notCompared, revisionsOf } from "./sources.ts";

const SKIP_RECONCILE = "argocd.argoproj.io/skip-reconcile";

type Resource = { readonly kind: string; readonly namespace: string; readonly name: string };

function resourceCause(resource: Resource, health: Health, state: string, message?: string): Cause {
  return { subject: `${resource.kind} ${pathOf(resource)}`, health, state, message: message || undefined };
}

function found(health: Health, state: string, message: string, since = "", causes: Cause[] = []): Verdict {
  return { health, state, message, causes, counts: {}, since: since || undefined };
}

function named(causes: readonly Cause[]): string {
  const subjects = causes.map(({ subject }) => subject);
  return subjects.length > 0 ? `: ${someOf(subjects, 3)}` : "";
}

function halted({ raw, metadata }: Seen<Application>): Verdict | undefined {
  // The spellings of Go's strconv.ParseBool.
  const isSkipped = /^(?:1|t|T|true|True|TRUE)$/.test(metadata.annotations[SKIP_RECONCILE] ?? "");
  return deletion(raw) ?? (isSkipped ? suspended(`the annotation ${SKIP_RECONCILE} is set`) : undefined);
}

function ownError({ status }: Application): Verdict | undefined {
  const condition = status.conditions.find(({ type }) => type.endsWith("Error"));
  if (condition) return byCondition("failed", condition);
  const { phase, message, finishedAt } = status.sourceHydrator.currentOperation;
  return phase === "Failed"
    ? found("failed", "HydrationFailed", `hydration has failed: ${message}`, finishedAt)
    : undefined;
}

function syncing({ operation, status }: Application): Verdict | undefined {
  const { phase, message, startedAt } = status.operationState;
  if (phase === "Running" || phase === "Terminating") {
    return found("waiting", "Syncing", `a sync is ${phase.toLowerCase()}${message && `: ${message}`}`, startedAt);
  }
  return operation ? found("waiting", "Syncing", "a sync has been asked for") : undefined;
}

function failedSync(app: Application): Verdict | undefined {
  const { sync, health, operationState } = app.status;
  const { phase, message, finishedAt, syncResult } = operationState;
  const failures = syncResult.resources.filter(
    ({ status, hookType, hookPhase }) => status === "SyncFailed" || (hookType && /^(?:Failed|Error)$/.test(hookPhase)),
  );
  // Hooks count for neither sync nor health, so an Application whose smoke test has failed is Synced and Healthy.
  const hasHookFailed =
    failures.some(({ hookType }) => hookType) && sameValue(revisionsOf(syncResult), revisionsOf(sync));
  const hasRecovered = sync.status === "Synced" && health.status === "Healthy";
  if (!hasHookFailed && (hasRecovered || (phase !== "Failed" && phase !== "Error"))) return undefined;
  const causes = failures.map((one) =>
    resourceCause(one, "failed", one.hookType ? `${one.hookType}HookFailed` : "SyncFailed", one.message),
  );
  const [state, what] = hasHookFailed ? ["HookFailed", "a hook"] : ["SyncFailed", "the last sync"];
  const revision = describeRevision(syncResult, app);
  return {
    ...found("failed", state, `${what} has failed${message && `: ${message}`}`, finishedAt, causes),
    ...(revision && { revision }),
  };
}

function resourcesThatAre(state: string, health: Health, { status }: Application): Cause[] {
  return status.resources.flatMap((one) =>
    one.health?.status === state ? resourceCause(one, health, state, one.health.message) : [],
  );
}

function degraded(app: Application): Verdict | undefined {
  const { health, resources, resourceHealthSource } = app.status;
  if (health.status !== "Degraded") return undefined;
  const causes = resourcesThatAre("Degraded", "failed", app);
  const isUntold = causes.length === 0 && (resourceHealthSource === "appTree" || !resources.some((one) => one.health));
  const note = isUntold ? " (Argo CD 3.0 and later keep no health of resources in the Application by default)" : "";
  const message = `its health is Degraded${health.message ? `: ${health.message}` : named(causes)}${note}`;
  return found("failed", "Degraded", message, health.lastTransitionTime, causes);
}

function notKnown({ status: { health, sync } }: Application): Verdict | undefined {
  if (!health.status && !sync.status) return found("unknown", "Unknown", "Argo CD has not reported on it");
  const isHealthKnown = /^(?:Healthy|Progressing|Missing|Suspended)$/.test(health.status);
  if (isHealthKnown && (sync.status === "Synced" || sync.status === "OutOfSync")) return undefined;
  const message = `its sync status is ${sync.status || "absent"}, and its health ${health.status || "absent"}`;
  return found("unknown", "Unknown", `${message}${health.message && `: ${health.message}`}`);
}

function outOfSync(app: Application): Verdict | undefined {
  const changed = notCompared(app);
  if (changed)
    return {
      ...found("waiting", "NotCompared", `Argo CD has not compared its new ${changed} yet`),
      revision: undefined,
    };
  if (app.status.sync.status !== "OutOfSync") return undefined;
  const [health, state, message] = hasDeployedWhatItCompared(app)
    ? (["drifted", "Drifted", "it is OutOfSync at the revision that it has deployed"] as const)
    : (["waiting", "OutOfSync", "it is OutOfSync, at a revision or source that it has not deployed"] as const);
  const causes = app.status.resources.flatMap((one) =>
    one.status === "OutOfSync" ? resourceCause(one, health, "OutOfSync") : [],
  );
  const { automated } = app.spec.syncPolicy;
  const waitsForPerson = health === "waiting" && (!automated || automated.enabled === false);
  return {
    ...found(health, state, `${message}${named(causes)}`, "", causes),
    ...(waitsForPerson && { deliberate: true }),
  };
}

function onItsWay(app: Application): Verdict | undefined {
  const { status, message, lastTransitionTime } = app.status.health;
  if (status !== "Healthy") {
    const causes = resourcesThatAre(status, "waiting", app);
    return found(
      "waiting",
      status,
      `its health is ${status}${message ? `: ${message}` : named(causes)}`,
      lastTransitionTime,
      causes,
    );
  }
  const isHydrating = app.status.sourceHydrator.currentOperation.phase === "Hydrating";
  return isHydrating ? found("waiting", "Hydrating", "a new commit is being hydrated") : undefined;
}

const STEPS = [ownError, syncing, failedSync, degraded, notKnown, outOfSync, onItsWay];
const READY = plainVerdict("ready", "Healthy", "it is Synced and Healthy");

function standingOf(app: Seen<Application>, ruling: Ruling): Verdict {
  let verdict = ruling(app.raw) ?? halted(app);
  for (const step of STEPS) verdict ??= step(app);
  // While it cannot compare, Argo CD puts the branch's name where the commit was.
  const { sync } = app.status;
  return { revision: sync.status === "Unknown" ? undefined : describeRevision(sync, app), ...(verdict ?? READY) };
}

/** How the Application fares on its destination. Clusters keep their labels in Secrets, so its own stand in for them. */
export function deliveryOf(app: Seen<Application>, ruling: Ruling): Delivery {
  const { counts, final, ...standing } = standingOf(app, ruling);
  const { name, server } = app.spec.destination;
  return { ...standing, cluster: name || server, clusterLabels: app.metadata.labels };
}

/** `sets` are the keys of the ApplicationSets that own it. */
export function applicationVerdict({ metadata }: KubeObject, delivery: Delivery, sets: readonly string[]): Verdict {
  const { cluster, clusterLabels, message = "", causes = [], ...standing } = delivery;
  const [final, explainedBy] = [metadata.deletionTimestamp ? true : undefined, sets.length > 0 ? sets : undefined];
  return { ...standing, message, causes, counts: {}, final, deliveries: [delivery], explainedBy };
}
