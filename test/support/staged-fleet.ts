// A GitRepo whose one Bundle goes out partition by partition, with Fleet's controller and its agents played.
import { stageBundle } from "../../lib/sandbox/demo/stock-rollout.ts";
import { fleetLabels, workspace } from "./live-fleet.ts";
import { edited } from "./rollout.ts";
import type { Json } from "./sandbox.ts";

/** What a commit asks for. */
export interface Release {
  readonly content: number;
  readonly values: number;
}

/** A commit's digits spell its release, so that what a cluster should run follows from the commit alone. */
export const commitOf = ({ content, values }: Release) =>
  [content, values]
    .map((number) => number.toString(16).padStart(4, "0"))
    .join("")
    .padEnd(40, "c");

export const releaseOf = (commit: string): Release => ({
  content: Number.parseInt(commit.slice(0, 4), 16),
  values: Number.parseInt(commit.slice(4, 8), 16),
});

export const inEnv = (env: string, maxUnavailable = 0) => ({
  name: env,
  clusterSelector: { matchLabels: { env } },
  maxUnavailable,
});

/** The merge patch that Fleet's Git job makes to the Bundle. */
export function pushed(release: Release) {
  return {
    metadata: { labels: fleetLabels({ commit: commitOf(release) }) },
    spec: {
      resources: [{ name: "app.yaml", content: `content ${release.content}` }],
      helm: release.values > 0 ? { values: { tag: release.values } } : null,
    },
  };
}

/** The merge patch of an agent that has applied what its BundleDeployment asks for. */
export function applied({ spec }: Json, ready = true) {
  return { status: { appliedDeploymentID: spec.deploymentID ?? "", ready, nonModified: true } };
}

/** GitRepo `apps`, Bundle `web` and a Cluster for each of `envs`, before Fleet has seen them. */
export function stagedFleet(namespace: string, nowMs: number, envs: string[], rolloutStrategy: object, first: Release) {
  const fleet = workspace(namespace, nowMs);
  const spec = { targets: [{ clusterSelector: {} }], rolloutStrategy };
  return {
    repo: edited(fleet.gitRepo(), { status: { commit: commitOf(first) } }),
    bundle: edited(fleet.bundle("web"), { metadata: { generation: 1 }, spec }, pushed(first)),
    clusters: envs.map((env, index) => fleet.cluster(`c${String(index).padStart(2, "0")}`, env)),
  };
}

/** The ID of a BundleDeployment that has this commit's content and values. */
function deploymentIdAt(commit: string): string {
  const { bundle, clusters } = stagedFleet("any", 0, ["any"], {}, releaseOf(commit));
  return (stageBundle(bundle, clusters, []).deployments[0] as Json).spec.deploymentID;
}

/** The clusters, by name, whose agents report that they run this commit and are ready. */
export function clustersRunning(commit: string, deployments: Json[]): string[] {
  const id = deploymentIdAt(commit);
  return deployments
    .filter(({ status }) => status?.appliedDeploymentID === id && status.ready)
    .map(({ metadata }) => metadata.labels["fleet.cattle.io/cluster"]);
}
