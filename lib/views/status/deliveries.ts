// A verdict made again from some of its deliveries, for those who ask about part of a fleet.
import { earliest, grouped, lastName, sharedFlags } from "../../core/causes.ts";
import { worstFirst, worstOf } from "../../core/health.ts";
import { matches, type Selector } from "../../core/selector.ts";
import { groupBy } from "../../core/values.ts";
import { type Cause, type Delivery, type Stage, type Standing, tally, type Verdict } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";

export function isUnready({ health }: Standing): boolean {
  return health !== "ready";
}

/** A cluster whose labels are not known may be one of those that are meant, so it counts unless it is ready. */
export function picked(deliveries: readonly Delivery[], selector: Selector): Delivery[] {
  const doubtful = new Set(deliveries.filter((one) => !one.clusterLabels && isUnready(one)).map((one) => one.cluster));
  return deliveries.filter(({ cluster, clusterLabels }) =>
    clusterLabels ? matches(selector, clusterLabels) : doubtful.has(cluster),
  );
}

/** The worst of several, with the earliest time among those that are as bad. */
function worstStanding(standings: readonly Standing[]): Pick<Standing, "health" | "state" | "since"> {
  const health = worstOf(standings);
  const worst = standings.filter((one) => one.health === health);
  const since = health === "ready" ? undefined : earliest(worst.map((one) => one.since));
  return { health, state: worst[0]?.state ?? "Ready", since };
}

/** The tree that people read: by bundle, then by cause. */
export function causesFrom(deliveries: readonly Delivery[], ownCauses: readonly Cause[]): Cause[] {
  const byBundle = [...groupBy(deliveries.filter(isUnready), ({ bundle }) => bundle)].flatMap(([bundle, own]) => {
    const causes = grouped(
      "cluster",
      own.map((one) => ({ ...one, subject: one.cluster || "(unnamed)" })),
    );
    return bundle
      ? [{ ...worstStanding(own), ...sharedFlags(own), subject: `bundle ${lastName(bundle)}`, causes }]
      : causes;
  });
  return worstFirst([...ownCauses, ...byBundle]);
}

/** A stage that tells only of these deliveries. Its gates, which have no members, hold every cluster. */
function narrowedStage(stage: Stage, deliveries: readonly Delivery[]): Stage {
  const causes = stage.causes ?? [];
  const told = new Set(causes.flatMap(({ members = [] }) => members));
  const own = deliveries.filter(({ cluster }) => told.has(cluster));
  return {
    ...stage,
    causes: causesFrom(
      own,
      causes.filter(({ members }) => !members),
    ),
  };
}

/** The verdict as it would be if the object had only these deliveries. */
export function withDeliveries<V extends Verdict>(verdict: V, deliveries: readonly Delivery[]): V {
  const ownCauses = verdict.ownCauses ?? [];
  const named = groupBy(
    deliveries.filter(({ cluster }) => cluster),
    ({ cluster }) => cluster,
  );
  const counts = tally(
    "clusters",
    [...named.values()].map((own) => ({ health: worstOf(own) })),
  );
  const parts = [...ownCauses, ...deliveries];
  const standing = worstStanding(parts);
  // The judge has its own word for the state, which still holds if the health does.
  const words = standing.health === verdict.health && parts.some(({ state }) => state === verdict.state);
  return {
    ...verdict,
    ...standing,
    ...(words ? { state: verdict.state } : { reason: undefined }),
    message: `${counts.clustersReady} of ${counted(named.size, "cluster")} ready`,
    counts: { ...counts, ...tally("deployments", deliveries) },
    causes: causesFrom(deliveries, ownCauses),
    ...(verdict.stages && { stages: verdict.stages.map((stage) => narrowedStage(stage, deliveries)) }),
    deliveries,
  };
}

/** False where the verdict is not ready for a reason that neither `deliveries` nor `ownCauses` gives. */
export function isToldInParts(verdict: Verdict): verdict is Verdict & { readonly deliveries: readonly Delivery[] } {
  const { deliveries, ownCauses = [] } = verdict;
  return deliveries !== undefined && (!isUnready(verdict) || ownCauses.some(isUnready) || deliveries.some(isUnready));
}
