// What keeps a placement from being ready, and is no one cluster's doing.
import { grouped } from "../../../core/causes.ts";
import { findCondition } from "../../../core/schema.ts";
import type { Cause, Delivery } from "../../../core/verdict.ts";
import { current, type Stamp } from "../conditions.ts";
import { isExternal, type Placement } from "../schemas.ts";
import { unmet } from "../standing.ts";
import { type Rollout, shortfall, unscheduledEntries } from "./clusters.ts";
import { isMirrored, selectorFault } from "./mirror.ts";
import { SCHEDULE_PENDING, scheduled } from "./rollup.ts";

/** `reason` is what `wait` calls it, where that is not its state. */
type OwnCause = Cause & { readonly reason?: string };

/** Entries are made only to be read here, so their times do not matter. */
export const NO_STAMP: Stamp = { generation: 0, nowMs: 0 };

/** Faults that only a controller that writes can find out: selectors against live objects, and a refused mirror. */
function storedFaults(placement: Placement): OwnCause[] {
  const own = (type: string): ReturnType<typeof current> => current(placement, placement.raw.kind + type);
  const [refusal, sync] = [own("Scheduled"), own("StatusSynced")];
  const selectors =
    (refusal?.status === "False" && refusal.reason === "InvalidResourceSelectors" && refusal) ||
    (isMirrored(placement) && selectorFault(placement, placement.status.selectedResources));
  return [
    ...(selectors ? [{ ...unmet(selectors), subject: "resource selectors" }] : []),
    ...(sync?.status === "False" && isMirrored(placement) ? [{ ...unmet(sync), subject: "status mirror" }] : []),
  ];
}

function schedulingCauses(rollout: Rollout | undefined, selected: number): OwnCause[] {
  const waiting = { health: "waiting", subject: "scheduling", state: "SchedulePending" } as const;
  if (!rollout)
    return [{ ...waiting, reason: "SnapshotPending", message: "KubeFleet has not taken its snapshots yet" }];
  const { placement, policy } = rollout;
  const decision = scheduled(rollout);
  if (!decision) return [{ ...waiting, message: SCHEDULE_PENDING.message }];
  const missing = shortfall(placement, selected);
  const refusals = unscheduledEntries(policy, Math.max(0, missing), NO_STAMP).flatMap(({ conditions }) =>
    conditions.map((condition) => ({ ...unmet(condition), since: undefined, subject: "(not picked)" })),
  );
  const notPicked = grouped("cluster", refusals);
  if (decision.status !== "True") {
    const since = findCondition(policy.status.conditions, "Scheduled")?.lastTransitionTime ?? undefined;
    const reason = decision.reason || "ScheduleFailed";
    return [{ ...waiting, ...unmet({ ...decision, reason }), since }, ...notPicked];
  }
  if (missing !== 0) {
    return [
      { ...waiting, message: `${selected} clusters are selected instead of ${selected + missing}` },
      ...notPicked,
    ];
  }
  // A policy that matches nothing is more often a mistake than a wish. Only PickN can say that it is meant.
  if (selected > 0 || placement.spec.policy.placementType === "PickN") return [];
  return [{ ...waiting, state: "NoClusterSelected", message: "the policy selects no cluster" }];
}

/** Clusters that are each well, but on different snapshots, are in the middle of a release. */
function mixedCauses(placement: Placement, deliveries: readonly Delivery[]): OwnCause[] {
  const indexes = [...new Set(deliveries.map(({ revision }) => revision ?? "unknown"))];
  const agree = indexes.length <= 1 && indexes[0] !== "unknown";
  if (agree || !isExternal(placement) || deliveries.some(({ health }) => health !== "ready")) return [];
  const message = `the clusters' resource snapshots are ${indexes.join(", ")}`;
  return [
    {
      health: "waiting",
      subject: "rollout",
      state: "RolloutControlledByExternalController",
      message,
      deliberate: true,
    },
  ];
}

export function placementCauses(
  placement: Placement,
  rollout: Rollout | undefined,
  deliveries: readonly Delivery[],
): OwnCause[] {
  return [
    ...storedFaults(placement),
    ...schedulingCauses(rollout, deliveries.length),
    ...mixedCauses(placement, deliveries),
  ];
}
