// What a pipeline asks beyond "ready": which commit, which clusters and how many. It is pure, and knows no system.
import { UserError } from "../../core/errors.ts";
import { choicesAmong } from "../../core/milestones.ts";
import { matches, type Selector } from "../../core/selector.ts";
import { groupBy } from "../../core/values.ts";
import type { Cause, Delivery, Standing, Verdict } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";
import { isToldInParts, isUnready, picked, withDeliveries } from "../status/deliveries.ts";

export type Threshold = { readonly count: number } | { readonly percent: number };

export interface Gate {
  /** In lower case, whole or its start. */
  readonly commit?: string | undefined;
  readonly selector?: Selector | undefined;
  readonly minReady?: Threshold | undefined;
  readonly failFast?: boolean | undefined;
  /** A key of the verdict's `milestones`. */
  readonly milestone?: string | undefined;
}

/** What has several sources lists a revision for each, and a digest follows its tag and algorithm. */
export function carries({ revision }: Pick<Standing, "revision">, commit: string): boolean {
  const all = revision?.toLowerCase().split(", ") ?? [];
  return all.some((one) => one.startsWith(commit, one.lastIndexOf(":") + 1));
}

/** What is waited for may be the very thing that mends an earlier failure. In doubt, the wait goes on. */
function hasFailed(standing: Standing, { commit }: Gate): boolean {
  const { health, reported, revision } = standing;
  return health === "failed" && !reported && (!commit || !revision || carries(standing, commit));
}

function neededOf(total: number, threshold: Threshold | undefined): number {
  if (!threshold) return total;
  // 14% of 50 is 7.000000000000001 in floating point.
  return "count" in threshold ? threshold.count : Math.max(1, Math.ceil((threshold.percent * total) / 100 - 1e-9));
}

/** A target that has no name may be one of the clusters that look ready, or one more. It is taken for the worse. */
function countClusters(deliveries: readonly Delivery[], gate: Gate): { total: number; ready: number; failed: number } {
  const clusters = [
    ...groupBy(
      deliveries.filter(({ cluster }) => cluster),
      ({ cluster }) => cluster,
    ).values(),
  ];
  const ready = clusters.filter((own) => !own.some(isUnready));
  const unnamed = deliveries.filter((one) => !one.cluster && isUnready(one));
  let [doubtful, further] = [0, 0];
  for (const [bundle, { length }] of groupBy(unnamed, ({ bundle }) => bundle)) {
    const candidates = ready.filter((own) => own.every((one) => one.bundle !== bundle)).length;
    doubtful += Math.min(length, candidates);
    further = Math.max(further, length - candidates);
  }
  const isLost = (one: Delivery): boolean => hasFailed(one, gate) && (!gate.selector || !!one.clusterLabels);
  return {
    total: clusters.length + further,
    ready: Math.max(0, ready.length - doubtful),
    failed: clusters.filter((own) => own.some(isLost)).length,
  };
}

function atCommit(delivery: Delivery, commit: string): Delivery {
  if (isUnready(delivery) || carries(delivery, commit)) return delivery;
  const message = `it runs ${delivery.revision ? `commit ${delivery.revision}` : "no known commit"}, not ${commit}`;
  return { ...delivery, health: "waiting", state: "CommitPending", message, since: undefined };
}

function waiting(subject: string, state: string, message: string): Cause {
  return { health: "waiting", subject, state, message };
}

function byClusters(verdict: Verdict & { readonly deliveries: readonly Delivery[] }, gate: Gate): Verdict {
  const { commit, selector, minReady, failFast } = gate;
  const chosen = selector ? picked(verdict.deliveries, selector) : verdict.deliveries;
  const deliveries = commit ? chosen.map((delivery) => atCommit(delivery, commit)) : chosen;
  const { total, ready, failed } = countClusters(deliveries, gate);
  const needed = neededOf(total, minReady);

  const ownCauses = (verdict.ownCauses ?? []).filter(isUnready);
  if (selector && !chosen.some(({ clusterLabels }) => clusterLabels && matches(selector, clusterLabels))) {
    ownCauses.push(waiting("selector", "NoClusterSelected", "none of its clusters is known to have those labels"));
  } else if (total < Math.max(1, needed)) {
    ownCauses.push(waiting("clusters", "TooFewClusters", `it reaches only ${counted(total, "cluster")}`));
  }
  const narrowed = withDeliveries({ ...verdict, ownCauses }, deliveries);
  const counts = { ...narrowed.counts, clusters: total, clustersReady: ready, clustersNeeded: needed };
  const message = [
    `${ready} of ${counted(total, selector ? "selected cluster" : "cluster")} ready${commit ? ` at commit ${commit}` : ""}`,
    ...(minReady ? [`, ${needed} needed`] : []),
    ...(failed > 0 ? [`, ${failed} failed`] : []),
    ...ownCauses.slice(0, 1).map((cause) => `; ${cause.subject}: ${cause.message ?? cause.state}`),
  ].join("");
  if (ownCauses.length === 0 && ready >= needed) {
    return {
      ...narrowed,
      health: "ready",
      state: "Ready",
      reason: undefined,
      since: undefined,
      final: undefined,
      message,
      counts,
    };
  }
  const isHopeless = ownCauses.some((cause) => hasFailed(cause, gate)) || (failed > 0 && total - failed < needed);
  return { ...narrowed, message, counts, final: verdict.final || (failFast && isHopeless) || undefined };
}

/** Of a ready object that reaches no clusters, but applies or holds one commit. */
function byOwnCommit(verdict: Verdict, commit: string): Verdict {
  if (carries(verdict, commit)) return verdict;
  const message = `it is at ${verdict.revision}, not ${commit}`;
  return { ...verdict, health: "waiting", state: "CommitPending", reason: undefined, message, since: undefined };
}

function byMilestone(verdict: Verdict, milestone: string): Verdict {
  const { milestones } = verdict;
  // Until the object has begun, it may not know its own way.
  if (!milestones && isUnready(verdict)) return verdict;
  if (!milestones || !Object.hasOwn(milestones, milestone)) {
    const { choices, isAmbiguous } = choicesAmong(Object.keys(milestones ?? {}), milestone);
    if (isAmbiguous) throw new UserError(`has more than one ${milestone}. Give --for ${choices.join(", or --for ")}.`);
    const known = choices.join(", ");
    throw new UserError(
      `never reaches ${milestone}. ${known ? `Use --for with one of: ${known}.` : "Leave out --for."}`,
    );
  }
  if (milestones[milestone]) {
    const message = `it has reached ${milestone}; ${verdict.message}`;
    return { ...verdict, health: "ready", state: "Reached", reason: undefined, final: undefined, message };
  }
  if (isUnready(verdict)) return verdict;
  const message = `it has finished without ${milestone}; ${verdict.message}`;
  return { ...verdict, health: "failed", state: "NotReached", reason: undefined, final: true, message };
}

/**
 * The verdict as the gate sees it: ready if the wait is over, and `final` if it is in vain. `hasShownCommit` says that
 * an earlier verdict of this object had the gate's commit.
 * @throws UserError if the gate cannot apply. Its message lacks the object's name, which belongs in front.
 */
export function throughGate(verdict: Verdict, gate: Gate, hasShownCommit = false): Verdict {
  const { commit, selector, minReady, failFast, milestone } = gate;
  if (commit && hasShownCommit && verdict.revision && !carries(verdict, commit)) {
    const message = `it has moved on from commit ${commit} to ${verdict.revision}`;
    return { ...verdict, health: "failed", state: "Superseded", reason: undefined, final: true, message };
  }
  if (commit || selector || minReady) {
    if (isToldInParts(verdict)) return byClusters(verdict, gate);
    const isAtCommit = commit && !selector && !minReady && /[\da-f]{40}$/.test(verdict.revision ?? "");
    if (!isUnready(verdict) && isAtCommit) return byOwnCommit(verdict, commit);
    if (!isUnready(verdict))
      throw new UserError("reaches no clusters, so --commit, -l and --min-ready do not apply to it.");
  }
  const judged = milestone ? byMilestone(verdict, milestone) : verdict;
  const parts = isToldInParts(judged) ? [...(judged.ownCauses ?? []), ...judged.deliveries] : [judged];
  return failFast && hasFailed(judged, gate) && parts.some((part) => hasFailed(part, gate))
    ? { ...judged, final: true }
    : judged;
}
