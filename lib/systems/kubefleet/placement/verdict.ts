// Whether a placement has arrived everywhere, from its snapshots and bindings rather than its stored roll-up.
import { worstFirst } from "../../../core/health.ts";
import { isInView, type Viewpoint } from "../../../core/judge.ts";
import { resourceOf } from "../../../core/objects.ts";
import { findCondition } from "../../../core/schema.ts";
import { type Cause, DELETING, type Delivery, type Standing, type Verdict } from "../../../core/verdict.ts";
import { counted } from "../../../core/words.ts";
import { MEMBER_CLUSTER } from "../kinds.ts";
import { type Member, memberTrouble, presenceChangesAt } from "../members.ts";
import { isExternal, type Placement } from "../schemas.ts";
import { indexOf, latestMaster } from "../snapshots.ts";
import { clusterCounts, inALine, nextOf, reportedStanding, unmet, unreadyCauses } from "../standing.ts";
import { NO_STAMP, placementCauses } from "./causes.ts";
import { chainOf, REASONS } from "./chain.ts";
import {
  type ClusterEntry,
  type Rollout,
  type Selected,
  selectedClusters,
  selectedEntries,
  sharedIndex,
} from "./clusters.ts";
import { ownChain, scheduled } from "./rollup.ts";

export interface PlacementEvidence {
  readonly placement: Placement;
  readonly rollout: Rollout | undefined;
  readonly members: ReadonlyMap<string, Member>;
  /** MemberClusters may not be read. */
  readonly areMembersHidden: boolean;
  /** By cluster: the newest override snapshots that its binding lacks. */
  readonly missingOverrides: ReadonlyMap<string, readonly string[]>;
  /** The kinds of override snapshot that bindings name and that the files lack. */
  readonly undumped: readonly string[];
  /** What was not looked at, and why. */
  readonly unchecked?: string | undefined;
}

/** The first step of the chain that some cluster has not passed, as `wait` names it. */
function unmetStep(placement: Placement, entries: readonly ClusterEntry[]): string | undefined {
  for (const type of chainOf(placement)) {
    const statuses = entries.map(({ conditions }) => findCondition(conditions, type)?.status);
    if (statuses.some((status) => status !== "True"))
      return REASONS[type][statuses.includes("False") ? "False" : "Unknown"];
  }
  return undefined;
}

/** An External placement may rest on any snapshot. Any other must reach the latest. */
function revisionsOf(rollout: Rollout, selected: readonly Selected[]): { wanted: string; latest: string } {
  const master = latestMaster(rollout.snapshots);
  const latest = master ? indexOf(master) : "";
  return { latest, wanted: isExternal(rollout.placement) ? sharedIndex(selected) : latest };
}

function overridePending(snapshots: readonly string[]): Standing {
  const names = snapshots.map((name) => `"${name}"`).join(", ");
  return { health: "waiting", state: "OverridePending", message: `its binding lacks the override snapshot ${names}` };
}

function notInFiles(kind: string): Cause {
  const message = `the files hold no ${kind}, though its bindings name some`;
  return { health: "unknown", subject: "files", state: "Unknown", message };
}

/** KubeFleet leaves a silent agent's last report on its binding for ever. Only the MemberCluster shows the silence. */
const MEMBERS_HIDDEN: Cause = {
  health: "unknown",
  subject: "its members",
  state: "Unknown",
  message: `nothing tells whether the agents still report. Add the permission to get and list ${resourceOf(MEMBER_CLUSTER)}`,
};

export function placementVerdict(evidence: PlacementEvidence, viewpoint: Viewpoint): Verdict | undefined {
  const { placement, rollout, members, areMembersHidden, missingOverrides, undumped, unchecked } = evidence;
  const whole = viewpoint.cluster === undefined;
  if (placement.metadata.deletionTimestamp) {
    return whole ? { ...DELETING, since: placement.metadata.deletionTimestamp } : undefined;
  }
  const all = rollout && scheduled(rollout) ? selectedClusters(rollout) : [];
  const selected = all.filter(({ clusterName }) => isInView(viewpoint, clusterName));
  if (!whole && selected.length === 0) return undefined;

  const entries = rollout ? selectedEntries(rollout, selected, NO_STAMP) : [];
  const deliveries = selected.map(({ clusterName, binding, boundIndex }, position): Delivery => {
    const member = members.get(clusterName);
    const absence = memberTrouble(member, viewpoint);
    const reported = absence ?? reportedStanding(entries[position]?.conditions ?? [], binding);
    // Only a run brings an override to an External placement, which may rest on any release until then.
    const missing = reported.health === "ready" && !isExternal(placement) && missingOverrides.get(clusterName);
    return {
      ...(missing ? overridePending(missing) : reported),
      // Only a run takes an External placement to a cluster, and the run tells if that is stuck.
      ...(isExternal(placement) &&
        reported.health === "waiting" &&
        reported.state.startsWith("Rollout") && { deliberate: true }),
      cluster: clusterName,
      clusterLabels: member?.metadata.labels,
      revision: (!absence && boundIndex) || undefined,
    };
  });
  const own = whole ? placementCauses(placement, rollout, deliveries) : [];
  const gaps = isExternal(placement) ? [] : undumped.map(notInFiles);
  if (areMembersHidden) gaps.push(MEMBERS_HIDDEN);
  const ownCauses = [...own.map(({ reason: _, ...cause }) => cause), ...gaps];
  const causes = worstFirst([...ownCauses, ...unreadyCauses(deliveries)]);

  const { wanted = "", latest = "" } = rollout ? revisionsOf(rollout, selected) : {};
  const revision = wanted || undefined;
  const counts = clusterCounts(deliveries, revision);
  const offlineAt = selected.map(({ clusterName }) => presenceChangesAt(members.get(clusterName), viewpoint));
  const facts = { causes, ownCauses, deliveries, counts, revision, changesAt: nextOf(offlineAt, viewpoint.nowMs) };
  const progress = `${counts.clustersReady} of ${counted(deliveries.length, "cluster")} ready`;

  const [worst] = causes;
  if (!worst) {
    const where = revision ? `, on resource snapshot ${revision}` : "";
    const notes = [
      latest && revision && latest !== revision && `${latest} is the latest`,
      missingOverrides.size > 0 && `${counted(missingOverrides.size, "cluster")} would get newer overrides from a run`,
      unchecked,
    ].filter(Boolean);
    const message = [progress + where, ...notes].join("; ");
    const since = deliveries
      .flatMap(({ since }) => since ?? [])
      .sort()
      .at(-1);
    const reason = REASONS[chainOf(placement).at(-1) ?? "Available"].True;
    return { ...facts, health: "ready", state: "Ready", reason, message, since };
  }
  // The placement's own condition names the state, unless one cluster is worse off than that condition says.
  const step =
    whole && entries.length > 0 && ownChain(placement, selected, entries).find(({ status }) => status !== "True");
  const summary: Standing | undefined = own[0] ?? (step ? unmet(step) : undefined);
  const { state } = summary?.health === worst.health ? summary : worst;
  const reason = own[0] ? (own[0].reason ?? own[0].state) : unmetStep(placement, entries);
  const why = own[0]?.message ?? inALine(worst);
  const message = deliveries.length > 0 ? `${progress}; ${why}` : why;
  return {
    ...facts,
    health: worst.health,
    state,
    reason,
    message,
    since: worst.since,
    final: areMembersHidden || undefined,
  };
}
