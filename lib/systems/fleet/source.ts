// The status of a GitRepo or HelmOp: every BundleDeployment that comes from it, on all clusters.
import { type Name, pathOf } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import type { Condition } from "../../core/schema.ts";
import { groupBy, omitEmpty, sortBy } from "../../core/values.ts";
import type { Deployment } from "./deployment.ts";
import { readyCondition } from "./ready.ts";
import { resourcesOf } from "./resources.ts";
import type { Conditioned, GitRepo } from "./schemas.ts";
import {
  allReady,
  listedOf,
  type Rollup,
  readyRatio,
  storedSummary,
  sumCounts,
  summarize,
  worstState,
} from "./summary.ts";

export interface SourceRollup extends Rollup {
  readonly leaner: NonNullable<Update["leaner"]>;
}

/** A Bundle, to its GitRepo. */
export interface SourceBundle extends Name {
  readonly uid: string;
  /** Its Ready condition, if that is False. */
  readonly unready: Condition | null;
}

function byUid<T extends Name & { readonly uid: string }>(items: readonly T[]): T[] {
  return sortBy(items, ({ uid }) => uid, pathOf);
}

/** A summary only counts the ready ones, so they need no order. */
function unreadyFirst<T extends Deployment>(deployments: readonly T[]): T[] {
  const unready = byUid(deployments.filter(({ state }) => state !== "Ready"));
  return unready.concat(deployments.filter(({ state }) => state === "Ready"));
}

/** Those whose messages or details the status copies. */
export function quotedDeployments<T extends Deployment>(unordered: readonly T[]): T[] {
  const deployments = unreadyFirst(unordered);
  const worst = worstState(summarize(deployments, ({ name }) => name));
  return [...listedOf(deployments), ...deployments.filter(({ state }) => state === worst).slice(0, 1)];
}

/** The Bundle whose Ready condition a GitRepo copies, if there is one. */
export function quotedBundles<T extends SourceBundle>(bundles: readonly T[]): T[] {
  return byUid(bundles.filter(({ unready }) => unready)).slice(0, 1);
}

export function helmOpStatus(helmOp: Conditioned, deployments: readonly Deployment[], nowMs: number): SourceRollup {
  return sourceStatus(helmOp, deployments, nowMs);
}

export function gitRepoStatus(
  repo: GitRepo,
  deployments: readonly Deployment[],
  bundles: readonly SourceBundle[],
  nowMs: number,
): SourceRollup {
  const rollup = sourceStatus(
    repo,
    deployments,
    nowMs,
    repo.status.gitJobStatus === "Current" ? undefined : "GitUpdating",
  );
  return { ...rollup, ready: quotedBundles(bundles)[0]?.unready ?? rollup.ready };
}

function sourceStatus(
  source: Conditioned,
  unordered: readonly Deployment[],
  nowMs: number,
  shownState?: string,
): SourceRollup {
  const deployments = unreadyFirst(unordered);
  const summary = summarize(deployments, ({ name }) => name);
  const worst = worstState(summary);
  const message = deployments.find(({ state }) => state === worst)?.message;
  const clusters = sortBy(
    groupBy(deployments, ({ cluster }) => cluster),
    ([id]) => id,
  );
  const labelled = clusters.filter(([id]) => !id.startsWith("/") && !id.endsWith("/"));
  const resources = resourcesOf(clusters.flatMap(([, onCluster]) => byUid(onCluster)));
  const fields = {
    summary: storedSummary(summary),
    display: omitEmpty({
      readyBundleDeployments: readyRatio(summary),
      state: shownState ?? worst,
      message,
      error: Boolean(message),
    }),
    desiredReadyClusters: labelled.length,
    readyClusters: labelled.filter(([, onCluster]) => allReady(onCluster)).length,
    resourceCounts: sumCounts(deployments),
    perClusterResourceCounts:
      clusters.length > 0
        ? Object.fromEntries(clusters.map(([id, onCluster]) => [id, sumCounts(onCluster)]))
        : undefined,
    resources: resources.length > 0 ? resources : undefined,
  };
  const withoutIds = { ...fields, resources: resources.map((resource) => ({ ...resource, perClusterState: {} })) };
  const withoutClusters = { ...withoutIds, perClusterResourceCounts: undefined };
  return {
    summary,
    fields,
    ready: readyCondition(source.status.conditions, summary, "Bundle", nowMs),
    leaner: [
      { without: "the cluster IDs in perClusterState", fields: () => withoutIds },
      { without: "the cluster IDs in perClusterState, and perClusterResourceCounts", fields: () => withoutClusters },
      {
        without: "resources and perClusterResourceCounts",
        fields: () => ({ ...withoutClusters, resources: undefined }),
      },
    ],
  };
}
