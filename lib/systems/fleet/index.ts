// Rancher Fleet: BundleDeployments rolled up into Bundles, GitRepos, HelmOps, Clusters and ClusterGroups.

import { type Declaration, declareKind, type Part, type System } from "../../core/system.ts";
import { bundleJudge } from "./judges/bundle.ts";
import { clusterJudge } from "./judges/cluster.ts";
import { groupJudge } from "./judges/group.ts";
import { gitRepoJudge, helmOpJudge } from "./judges/source.ts";
import { BUNDLE, CLUSTER, CLUSTER_GROUP, GIT_REPO, HELM_OP } from "./kinds.ts";
import { BUNDLE_DEPLOYMENTS, CLUSTER_DEPLOYMENTS, MEMBERS, OF_GIT_REPO, OF_HELM_OP, TARGETING } from "./links.ts";
import { hasOldSchema, knowable, SCHEMA_READ } from "./old-schema.ts";
import { OWNERSHIP } from "./owned.ts";
import { IMITATIONS } from "./quirks.ts";
import { bundles, clusterGroups, clusters, gitRepos, helmOps } from "./reconcilers.ts";
import { withoutSecrets } from "./secrets.ts";

const bundle = declareKind({
  kind: BUNDLE,
  children: [BUNDLE_DEPLOYMENTS, ...TARGETING],
  reconciler: bundles,
  judge: bundleJudge,
});
const gitRepo = declareKind({
  kind: GIT_REPO,
  children: [OF_GIT_REPO.deployments, OF_GIT_REPO.bundles],
  reconciler: gitRepos,
  judge: gitRepoJudge,
});
const helmOp = declareKind({
  kind: HELM_OP,
  optional: true,
  children: [OF_HELM_OP.deployments, OF_HELM_OP.bundles],
  reconciler: helmOps,
  judge: helmOpJudge,
});
const cluster = declareKind({
  kind: CLUSTER,
  isCluster: true,
  children: [CLUSTER_DEPLOYMENTS],
  reconciler: clusters,
  judge: clusterJudge,
});
const group = declareKind({ kind: CLUSTER_GROUP, children: [MEMBERS], reconciler: clusterGroups, judge: groupJudge });

function part(name: keyof typeof OWNERSHIP, declaration: Declaration): Part {
  return { name, kinds: [declaration], ...OWNERSHIP[name] };
}

const onAnySchema = [part("bundle", bundle), part("resource-key", bundle)];

const onNewSchema = [
  part("gitrepo", gitRepo),
  part("helmop", helmOp),
  part("cluster", cluster),
  part("cluster-group", group),
].map((definition) => ({ ...definition, reads: [SCHEMA_READ] }));

export const fleetStatus: System = {
  name: "fleet-status",
  parts: [...onAnySchema, ...onNewSchema],
  kinds: [gitRepo, helmOp, bundle, cluster, group],
  upstream: { quirks: IMITATIONS, knowable, redact: (status) => withoutSecrets(status) },
  async unsupported(reader) {
    const reason = "the CRDs of Fleet before v0.12 cannot hold this status";
    return (await hasOldSchema(reader)) ? Object.fromEntries(onNewSchema.map(({ name }) => [name, reason])) : {};
  },
};
