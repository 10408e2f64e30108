// Which deployments a Bundle's rollout has not reached. Fleet stages a version partition by partition and stops after
// the first that is unavailable, yet it puts the new commit's label on every deployment. Those that it has skipped
// look ready and up to date. See internal/cmd/controller/target/partition.go in rancher/fleet.
import { compareText, groupBy, sortBy } from "../../core/values.ts";
import type { Deployment } from "./deployment.ts";
import { mayBeTemplated, type Options, optionsOf } from "./options.ts";
import type { Bundle } from "./schemas.ts";
import type { Targeted } from "./targeting.ts";

/** A partition after the one that blocks the rollout, as Fleet has summed it up against the ID that it would stage. */
interface Skipped {
  /** Its place among all partitions. */
  readonly index: number;
  readonly name: string;
  /** The clusters that Fleet names as not ready, ten at most, and those of them that lack the new version. */
  readonly listed: readonly string[];
  readonly lacking: readonly string[];
  /** How many more lack it. */
  readonly unlisted: number;
}

/** What a Bundle tells of its rollout, as plain JSON. */
export interface Rollout {
  /** How many clusters each partition has. */
  readonly sizes: readonly number[];
  /** The partition after which Fleet has stopped, or null. */
  readonly blocker: { readonly index: number; readonly name: string } | null;
  readonly skipped: readonly Skipped[];
  readonly options: Options;
  /** One cluster's deployment ID then says nothing of what another's should be. */
  readonly mayBeTemplated: boolean;
}

export interface Lag {
  /** `unsure`: it may have the new version, but nothing proves it. */
  readonly certainty: "sure" | "unsure";
  /** Whether the Bundle's status counts it as waiting. Undefined if only Fleet can tell. */
  readonly counts: boolean | undefined;
  /** `blocked` by another partition, in no partition (`outside`), or for no reason that the Bundle shows. */
  readonly why: "blocked" | "outside" | "unstaged";
  readonly message: string;
}

type Staged = Pick<Deployment, "cluster" | "state" | "staged">;

const LACKING = new Set(["WaitApplied", "ErrApplied", "OutOfSync"]);

export const UNSTAGED: Lag = {
  certainty: "sure",
  counts: true,
  why: "unstaged",
  message: "the rollout has not reached it, so it still has an earlier version",
};
const OUTSIDE: Lag = {
  ...UNSTAGED,
  why: "outside",
  message: "it is in no rollout partition, so it keeps an earlier version. Add a partition that selects it",
};
const MAYBE_OUTSIDE: Lag = {
  certainty: "unsure",
  counts: undefined,
  why: "outside",
  message:
    "it is in no rollout partition, so Fleet never updates it, and nothing tells whether its Helm values and options are current. Add a partition that selects it",
};

export function rolloutOf({ spec, status }: Bundle): Rollout {
  const { partitions, maxUnavailablePartitions } = status;
  const nameOf = (index: number): string => partitions[index]?.name || `number ${index + 1}`;
  // The stored `unavailable` of a partition leaves out clusters that are not up to date, which do block the rollout.
  const unavailable = partitions.flatMap(({ count, maxUnavailable, summary }, index) =>
    count - summary.ready - summary.modified > maxUnavailable ? index : [],
  );
  const last = unavailable[maxUnavailablePartitions];
  const skipped = partitions.flatMap(({ summary }, index): Skipped[] => {
    if (last === undefined || index <= last) return [];
    const { nonReadyResources, waitApplied, errApplied, outOfSync } = summary;
    const lacking = nonReadyResources.flatMap(({ name, bundleState }) => (LACKING.has(bundleState) ? name : []));
    const unlisted = Math.max(0, waitApplied + errApplied + outOfSync - lacking.length);
    return [{ index, name: nameOf(index), listed: nonReadyResources.map(({ name }) => name), lacking, unlisted }];
  });
  return {
    sizes: partitions.map(({ count }) => count),
    blocker: last === undefined || skipped.length === 0 ? null : { index: last, name: nameOf(last) },
    skipped,
    options: optionsOf(spec, spec.valuesHash),
    // Only a cluster in none of the user's partitions needs this.
    mayBeTemplated: spec.rolloutStrategy.partitions.length > 0 && mayBeTemplated(spec),
  };
}

function clusterName(id: string): string {
  return id.slice(id.indexOf("/") + 1);
}

/**
 * The deployments that may be in a partition. Automatic ones are runs of the targets in the order of their names, and
 * a target without a deployment shifts those after it.
 */
function membersOf<T extends Staged>(index: number, { sizes }: Rollout, all: readonly T[], targeted?: Targeted): T[] {
  if (targeted) {
    const ids = new Set(targeted.partitions[index]);
    // Otherwise Fleet has seen other clusters than we have.
    return all.filter(({ cluster }) => ids.size !== sizes[index] || ids.has(cluster));
  }
  const sum = (counts: readonly number[]): number => counts.reduce((a, b) => a + b, 0);
  const [start, missing] = [sum(sizes.slice(0, index)), sum(sizes) - all.length];
  const end = start + (sizes[index] ?? 0);
  const ordered = sortBy(all, ({ cluster }) => clusterName(cluster));
  return ordered.slice(Math.max(0, start - Math.max(0, missing)), end - Math.min(0, missing));
}

/** Fleet counts more clusters without the new version than it names. They come after the last that it does name. */
function unlistedLags<T extends Staged>(
  { listed, lacking, unlisted }: Skipped,
  members: readonly T[],
  lag: Lag,
): (readonly [T, Lag])[] {
  const lastListed = clusterName(listed.at(-1) ?? "");
  const rest = members.filter(
    ({ cluster }) => !listed.includes(cluster) && compareText(clusterName(cluster), lastListed) >= 0,
  );
  if (unlisted >= rest.length) return rest.map((member) => [member, lag]);
  const suspects = rest.filter(({ state, staged }) => !staged.isOld && state !== "WaitApplied" && !staged.isRefused);
  const missing = unlisted - (rest.length - suspects.length);
  if (missing <= 0) return [];
  const oldIds = new Set(members.flatMap(({ cluster, staged }) => (lacking.includes(cluster) ? staged.id : [])));
  const alike = suspects.filter(({ staged }) => oldIds.has(staged.id));
  if (alike.length === missing) return alike.map((member) => [member, lag]);
  const message = `${lag.message}. Fleet counts clusters there that lack the new version without naming them, and this may be one`;
  // Those that look ready count first, so that the status is no readier than Fleet's.
  return sortBy(
    suspects,
    ({ state }) => (state === "Ready" ? "" : state),
    ({ cluster }) => cluster,
  ).map((member, index) => [member, { ...lag, certainty: "unsure", counts: index < missing, message }]);
}

/** Of a deployment in no partition whose content is current. `peers` are staged, and get the same options and values. */
function lagOutside({ staged }: Staged, peers: readonly Staged[], wanted: Options | undefined): Lag | undefined {
  if (peers.some((peer) => peer.staged.id === staged.id)) return undefined;
  if (!wanted) return MAYBE_OUTSIDE;
  if (staged.digest !== wanted.digest || (staged.hasValues && !wanted.hasValues)) return OUTSIDE;
  return wanted.hasValues ? MAYBE_OUTSIDE : undefined;
}

/** By cluster ID. `targeted` is needed of a Bundle that has partitions of its own. */
export function lagsOf(rollout: Rollout, deployments: readonly Staged[], targeted?: Targeted): Map<string, Lag> {
  const { blocker, skipped, options } = rollout;
  const lags = new Map<string, Lag>();
  const blocked = (partition: string): Lag => ({
    ...UNSTAGED,
    why: "blocked",
    message: `the rollout has not reached ${partition}: partition "${blocker?.name}" has too many unavailable clusters`,
  });
  const waiting = blocker ? blocked("it") : UNSTAGED;
  for (const { cluster, staged } of deployments) if (staged.isOld) lags.set(cluster, waiting);

  // Partitions may overlap, and a cluster is staged with the first that has it.
  const reached = new Set(targeted?.partitions.slice(0, blocker ? blocker.index + 1 : undefined).flat());
  for (const partition of skipped.toReversed()) {
    const lag = blocked(`partition "${partition.name}"`);
    const members = partition.unlisted > 0 ? membersOf(partition.index, rollout, deployments, targeted) : [];
    for (const { cluster, staged } of members) if (staged.isOld) lags.set(cluster, lag);
    for (const [{ cluster }, found] of unlistedLags(partition, members, lag))
      if (!reached.has(cluster) && (found.counts || !lags.has(cluster))) lags.set(cluster, found);
    for (const cluster of partition.lacking) if (!reached.has(cluster)) lags.set(cluster, lag);
  }
  if (!targeted) return lags;

  const inPartitions = new Set(targeted.partitions.flat());
  const outside = new Set(targeted.ids.filter((id) => !inPartitions.has(id)));
  if (outside.size === 0) return lags;
  const variantOf = ({ cluster }: Staged): string => targeted.variants[cluster] ?? "";
  const peers = groupBy(
    deployments.filter(({ cluster, staged }) => reached.has(cluster) && !staged.isOld),
    variantOf,
  );
  for (const deployment of deployments.filter(({ cluster }) => outside.has(cluster))) {
    const variant = variantOf(deployment);
    const alike = rollout.mayBeTemplated ? [] : (peers.get(variant) ?? []);
    const lag = deployment.staged.isOld ? OUTSIDE : lagOutside(deployment, alike, variant ? undefined : options);
    if (lag) lags.set(deployment.cluster, lag);
  }
  return lags;
}

/** The deployments as their Bundle counts them. */
export function countedWith<T extends Staged>(lags: ReadonlyMap<string, Lag>, deployments: readonly T[]): readonly T[] {
  if (lags.size === 0) return deployments;
  return deployments.map((deployment) =>
    lags.get(deployment.cluster)?.counts
      ? { ...deployment, state: deployment.staged.isRefused ? "ErrApplied" : "WaitApplied" }
      : deployment,
  );
}
