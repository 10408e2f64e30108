// How a release fares on one cluster, from what its binding reports. Runs and placements tell it alike.
import * as z from "zod";
import { earliest, grouped } from "../../core/causes.ts";
import { type Health, worstFirst, worstOf } from "../../core/health.ts";
import { pathOf } from "../../core/objects.ts";
import { type Condition, listOf, parseObject, struct, text } from "../../core/schema.ts";
import { type Cause, type Counts, type Delivery, type Standing, tally } from "../../core/verdict.ts";
import { current } from "./conditions.ts";
import type { Binding } from "./schemas.ts";
import { isSecret, withoutQuotes } from "./secrets.ts";

const resource = z.object({ group: text, kind: text, namespace: text, name: text });
const paths = listOf(z.object({ path: text }));
const failure = struct({ reason: text, message: text, lastTransitionTime: text });
const reportSchema = z.object({
  status: struct({
    failedPlacements: listOf(resource.extend({ condition: failure })),
    driftedPlacements: listOf(resource.extend({ observedDrifts: paths, firstDriftedObservedTime: text })),
    diffedPlacements: listOf(resource.extend({ observedDiffs: paths, firstDiffedObservedTime: text })),
  }),
});

/** KubeFleet also sets a condition False for what merely takes time, and then says so in its reason or its message. */
function healthOf(reason: string, message: string): Health {
  const takesTime =
    /Yet|Pending|Unknown|External|InProgress|NotAll\w+Available/.test(reason) ||
    (reason.startsWith("NotAllWork") && message.includes("not yet"));
  return takesTime ? "waiting" : "failed";
}

/** What a condition that is not True says. */
export function unmet({ type, status, reason, message, lastTransitionTime }: Condition): Standing {
  const state = reason || `Not${type}`;
  const health = status === "False" ? healthOf(state, message ?? "") : "waiting";
  return { health, state, message: message || undefined, since: lastTransitionTime || undefined };
}

function resourceCauses(binding: Binding, failing: boolean, comparing: boolean): Cause[] {
  const { failedPlacements, driftedPlacements, diffedPlacements } = parseObject(reportSchema, binding.raw).status;
  const subjectOf = (item: z.output<typeof resource>): string => `${item.kind} ${pathOf(item)}`;
  const changed = (item: z.output<typeof resource>, state: string, at: { path: string }[], since: string): Cause => {
    const message = at.map(({ path }) => path).join(", ");
    return { health: "drifted", subject: subjectOf(item), state, message, since: since || undefined };
  };
  const failed = failedPlacements.map((item): Cause => {
    const { condition } = item;
    const message = isSecret(item) ? withoutQuotes(condition.message) : condition.message;
    return { ...unmet({ ...condition, type: "Applied", status: "False", message }), subject: subjectOf(item) };
  });
  const drifts = driftedPlacements.map((at) => changed(at, "Drifted", at.observedDrifts, at.firstDriftedObservedTime));
  const diffs = diffedPlacements.map((at) => changed(at, "Differs", at.observedDiffs, at.firstDiffedObservedTime));
  // The lists outlive the conditions that they explain, so each counts only beside its own.
  if (comparing) return failing ? [] : diffs;
  return worstFirst(failing ? [...failed, ...drifts, ...diffs] : drifts);
}

/** `steps` are the binding's conditions in the order of a rollout, up to the first that is not True. */
export function reportedStanding(steps: readonly Condition[], binding: Binding | undefined): Standing {
  const last = steps.at(-1) ?? { type: "RolloutStarted" };
  const reported = binding && current(binding, last.type);
  const since = reported?.lastTransitionTime || undefined;
  const comparing = last.type === "DiffReported";
  const hasLists = steps.some(({ type, status }) => /^(Applied|DiffReported)$/.test(type) && status !== "Unknown");
  const causes = binding && hasLists ? resourceCauses(binding, last.status === "False", comparing) : [];
  if (last.status !== "True") {
    const own = unmet(last);
    const message = last.status === "False" ? own.message : `${last.type} is not reported yet`;
    // A rolling update holds a cluster back while too many others are unavailable.
    const isHeld = own.state === "RolloutNotStartedYet";
    return { ...own, health: worstOf([own, ...causes]), message, since, causes, ...(isHeld && { symptom: true }) };
  }
  const [drift] = causes;
  if (!drift) return { health: "ready", state: "Ready", since };
  return { health: drift.health, state: drift.state, since: earliest(causes.map((cause) => cause.since)), causes };
}

/** The clusters that are not ready, with equal causes told once. */
export function unreadyCauses(deliveries: readonly Delivery[]): Cause[] {
  const unready = deliveries.filter(({ health }) => health !== "ready");
  return grouped(
    "cluster",
    unready.map(({ cluster, clusterLabels: _, ...standing }) => ({ ...standing, subject: cluster })),
  );
}

/** One cause in a line: `cluster ams: Deployment web/api: quota exceeded`. The innermost cause is the telling one. */
export function inALine({ subject, state, message, causes = [], health }: Cause): string {
  const inner = causes.find((cause) => cause.health === health) ?? causes[0];
  return `${subject}: ${inner ? inALine(inner) : message || state}`;
}

export function clusterCounts(deliveries: readonly Delivery[], revision: string | undefined): Counts {
  const there = deliveries.filter((delivery) => delivery.health === "ready" && delivery.revision === revision);
  return { ...tally("clusters", deliveries), ...(revision && { clustersAtRevision: there.length }) };
}

/** The earliest of these times that is still ahead. */
export function nextOf(times: readonly number[], nowMs: number): number | undefined {
  const next = times.reduce((first, atMs) => (atMs > nowMs && atMs < first ? atMs : first), Infinity);
  return next < Infinity ? next : undefined;
}
