// A Bundle's status: one entry for each cluster that it targets.
import { type Fields, type Name, pathOf } from "../../core/objects.ts";
import { findCondition } from "../../core/schema.ts";
import { omitEmpty, sortBy } from "../../core/values.ts";
import type { Deployment } from "./deployment.ts";
import { readyCondition } from "./ready.ts";
import { identityOf } from "./resources.ts";
import type { Bundle, Summary } from "./schemas.ts";
import { type Counted, type Rollup, readyRatio, storedSummary, summarize, worstState } from "./summary.ts";

/** Fleet reports its own failures (targeting, policy) in the same condition, and those must stay. */
export function fleetFailure({ status }: Pick<Bundle, "status">): string | undefined {
  const ready = findCondition(status.conditions, "Ready");
  const message = ready?.message ?? "";
  return ready?.status === "False" && ready.reason === "Error" && !message.includes(") [Cluster ")
    ? message
    : undefined;
}

function byCluster<T extends { readonly cluster: string } & Partial<Name>>(items: readonly T[]): T[] {
  return sortBy(
    items,
    ({ cluster }) => cluster.slice(cluster.indexOf("/") + 1),
    ({ cluster }) => cluster.slice(0, cluster.indexOf("/") + 1).slice(0, -1),
    ({ namespace, name = "" }) => pathOf({ namespace, name }),
  );
}

/** Targets that have no BundleDeployment yet show only in the partitions, which Fleet's targeting writes. */
export function pendingTargets(
  { spec, status }: Bundle,
  deployments: readonly Deployment[],
): { clusters: string[]; count: number } {
  const deployed = new Set(deployments.map(({ cluster }) => cluster));
  const waiting = status.partitions
    .flatMap(({ summary }) => summary.nonReadyResources)
    .filter(({ name, bundleState }) => bundleState === "Pending" && !deployed.has(name));
  const clusters = [...new Set(waiting.map(({ name }) => name))];
  // Partitions that the user has defined may overlap, so their sum says nothing.
  const targets =
    spec.rolloutStrategy.partitions.length > 0 ? 0 : status.partitions.reduce((sum, { count }) => sum + count, 0);
  return { clusters, count: Math.max(clusters.length, targets - deployments.length) };
}

export function bundleStatus(bundle: Bundle, deployments: readonly Deployment[], nowMs: number): Rollup {
  const pending = pendingTargets(bundle, deployments);
  const targets: (Counted & { cluster: string })[] = [
    ...deployments,
    ...pending.clusters.map((cluster) => ({ cluster, state: "Pending" as const })),
  ];
  const summary: Summary = {
    ...summarize(byCluster(targets), ({ cluster }) => cluster),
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
  const lists = new Set(byCluster(deployments).map(({ resources }) => resources));
  return [...new Map([...lists].flat().map((item) => [identityOf(item), item])).values()].map(omitEmpty);
}
