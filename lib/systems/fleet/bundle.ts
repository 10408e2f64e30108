// A Bundle's status: one entry for each cluster that it targets.
import { isDeepStrictEqual } from "node:util";
import { type Fields, type Name, pathOf } from "../../core/objects.ts";
import { findCondition } from "../../core/schema.ts";
import { omitEmpty, sortBy } from "../../core/values.ts";
import { countedWith, lagsOf, rolloutOf } from "./behind.ts";
import type { Deployment } from "./deployment.ts";
import { BUNDLE_FAILURE } from "./owned.ts";
import { readyCondition } from "./ready.ts";
import { identityOf } from "./resources.ts";
import type { Bundle, Summary } from "./schemas.ts";
import { type Counted, type Rollup, readyRatio, storedSummary, summarize, worstState } from "./summary.ts";
import type { Targeted } from "./targeting.ts";

/** Fleet reports its own failures (targeting, policy) in the same condition, and those must stay. */
export function fleetFailure({ status }: Pick<Bundle, "status">): string | undefined {
  const { condition, reason, unlessMessageHas } = BUNDLE_FAILURE;
  const ready = findCondition(status.conditions, condition);
  const message = ready?.message ?? "";
  return ready?.status === "False" && ready.reason === reason && !message.includes(unlessMessageHas)
    ? message
    : undefined;
}

/** By the cluster's name, then its namespace. */
export function byCluster<T extends { readonly cluster: string } & Partial<Name>>(items: readonly T[]): T[] {
  const keyed = items.map((item) => ({ item, name: item.cluster.slice(item.cluster.indexOf("/") + 1) }));
  return sortBy(
    keyed,
    ({ name }) => name,
    ({ item: { cluster } }) => cluster.slice(0, Math.max(0, cluster.indexOf("/"))),
    ({ item: { namespace, name = "" } }) => pathOf({ namespace, name }),
  ).map(({ item }) => item);
}

/** What Fleet's targeting has written of a Bundle's targets. */
export interface Partitioned {
  /** The clusters that were pending then, ten of each partition at most. */
  readonly named: readonly string[];
  /** How many targets there are. Zero if that cannot be told. */
  readonly count: number;
}

export function hasOwnPartitions({ spec }: Bundle): boolean {
  return spec.rolloutStrategy.partitions.length > 0;
}

export function partitionedOf(bundle: Bundle): Partitioned {
  const { partitions } = bundle.status;
  const named = partitions
    .flatMap(({ summary }) => summary.nonReadyResources)
    .flatMap(({ name, bundleState }) => (bundleState === "Pending" ? name : []));
  // Partitions that the user has defined may overlap or leave clusters out, so their sum says nothing.
  return { named, count: hasOwnPartitions(bundle) ? 0 : partitions.reduce((sum, { count }) => sum + count, 0) };
}

/** The targets that have no BundleDeployment yet. Some may be counted and not named. */
export function pendingTargets(
  { named, count }: Partitioned,
  targeted: readonly string[],
  deployments: readonly Pick<Deployment, "cluster">[],
): { clusters: string[]; count: number } {
  const clusters = new Set([...named, ...targeted]);
  if (clusters.size > 0) for (const { cluster } of deployments) clusters.delete(cluster);
  return { clusters: [...clusters], count: Math.max(clusters.size, count - deployments.length) };
}

/** Only a Bundle with rollout partitions of its own needs `targeted`. */
export function bundleStatus(
  bundle: Bundle,
  deployments: readonly Deployment[],
  nowMs: number,
  targeted?: Targeted,
): Rollup {
  const pending = pendingTargets(partitionedOf(bundle), targeted?.ids ?? [], deployments);
  const targets: (Counted & { cluster: string })[] = [
    ...countedWith(lagsOf(rolloutOf(bundle), deployments, targeted), deployments),
    ...pending.clusters.map((cluster) => ({ cluster, state: "Pending" as const })),
  ];
  // A summary names only what is not ready, so the rest needs no order.
  const unready = byCluster(targets.filter(({ state }) => state !== "Ready"));
  const summary: Summary = {
    ...summarize(unready, ({ cluster }) => cluster),
    ready: targets.length - unready.length,
    pending: pending.count,
    desiredReady: deployments.length + pending.count,
  };
  return {
    summary,
    fields: {
      summary: storedSummary(summary),
      display: omitEmpty({ readyClusters: readyRatio(summary), state: worstState(summary) }),
    },
    ready: readyCondition(bundle.status.conditions, summary, "Cluster", nowMs),
  };
}

/** Each deployed resource once, in the order of first appearance. */
export function resourceKey(deployments: readonly Deployment[]): Fields[] {
  const listsOf = (items: readonly Deployment[]) => [...new Set(items.map(({ resources }) => resources))];
  // Most often every cluster has the same resources, and the clusters then need no sorting.
  const found = listsOf(deployments);
  const isUniform = found.every((list) => isDeepStrictEqual(list, found[0]));
  const lists = isUniform ? found.slice(0, 1) : listsOf(byCluster(deployments));
  return [...new Map(lists.flat().map((item) => [identityOf(item), item])).values()].map(omitEmpty);
}
