// The status fields of each part. Fleet deploys by none of them: it recomputes rollouts from the BundleDeployments.
import type { News, Owned, Ownership, UpstreamFailure } from "../../core/ownership.ts";
import { BUNDLE, CLUSTER, CLUSTER_GROUP, GIT_REPO, HELM_OP } from "./kinds.ts";

/** Fleet does not retry its own failures (targeting, policy), so their report must get through and stay. */
export const BUNDLE_FAILURE: UpstreamFailure = { condition: "Ready", reason: "Error", unlessMessageHas: ") [Cluster " };

function owning(owned: Owned): Ownership {
  return { owns: [owned], handOver: { by: "policy" } };
}

function below(field: string, names: readonly string[]): string[] {
  return names.map((name) => `${field}.${name}`);
}

/** A Bundle's `waitApplied` and `outOfSync` are wording, because Rollcall corrects the one to the other. */
const BUNDLE_NEWS = {
  counts: below("summary", ["ready", "desiredReady", "errApplied", "notReady", "modified", "pending"]),
  // One cluster may fail as another recovers, which leaves every count as it was.
  lists: ["summary.nonReadyResources"],
  conditions: ["Ready"],
} satisfies News;

const RESOURCE_STATES = [
  "ready",
  "desiredReady",
  "waitApplied",
  "modified",
  "orphaned",
  "missing",
  "unknown",
  "notReady",
];

/** `counts` are the kind's own fields that are news. Those that Rollcall corrects, such as `readyGitRepos`, are not. */
function newsWith(...counts: string[]): News {
  const shared = [...below("summary", ["waitApplied", "outOfSync"]), ...below("resourceCounts", RESOURCE_STATES)];
  return { ...BUNDLE_NEWS, counts: [...BUNDLE_NEWS.counts, ...shared, ...counts] };
}

function rollup({ fields, ...rest }: Owned): Ownership {
  return owning({ ...rest, fields: ["summary", "display", ...fields], conditions: ["Ready"] });
}

const SOURCE_NEWS = newsWith("readyClusters", "desiredReadyClusters");
const SOURCE_FIELDS = [
  "resources",
  "resourceCounts",
  "perClusterResourceCounts",
  "readyClusters",
  "desiredReadyClusters",
];
/** Fleet v0.12 has no HelmOps. */
const HELM_OP_COUNTS = ["readyHelmOps", "desiredReadyHelmOps"];

/** By part. */
export const OWNERSHIP = {
  bundle: rollup({ kind: BUNDLE, fields: [], news: BUNDLE_NEWS, upstreamFailure: BUNDLE_FAILURE }),
  "resource-key": owning({
    kind: BUNDLE,
    fields: ["resourceKey"],
    optionalFields: ["resourceKey"],
    sample: { resourceKey: [{ name: "sample" }] },
    news: BUNDLE_NEWS,
    upstreamFailure: BUNDLE_FAILURE,
  }),
  gitrepo: rollup({ kind: GIT_REPO, fields: SOURCE_FIELDS, news: SOURCE_NEWS }),
  helmop: rollup({ kind: HELM_OP, fields: SOURCE_FIELDS, news: SOURCE_NEWS }),
  cluster: rollup({
    kind: CLUSTER,
    fields: ["resourceCounts", "readyGitRepos", "desiredReadyGitRepos", ...HELM_OP_COUNTS],
    optionalFields: HELM_OP_COUNTS,
    news: newsWith(),
  }),
  "cluster-group": rollup({
    kind: CLUSTER_GROUP,
    fields: ["resourceCounts", "clusterCount", "nonReadyClusterCount", "nonReadyClusters"],
    news: newsWith("clusterCount", "nonReadyClusterCount"),
  }),
} satisfies Record<string, Ownership>;
