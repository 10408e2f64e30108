import type { Kind } from "../../core/objects.ts";

function fleetKind(kind: string): Kind {
  return { group: "fleet.cattle.io", version: "v1alpha1", kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
}

export const BUNDLE_DEPLOYMENT: Kind = fleetKind("BundleDeployment");
export const BUNDLE: Kind = fleetKind("Bundle");
export const GIT_REPO: Kind = fleetKind("GitRepo");
export const HELM_OP: Kind = fleetKind("HelmOp");
export const CLUSTER: Kind = fleetKind("Cluster");
export const CLUSTER_GROUP: Kind = fleetKind("ClusterGroup");

/** The labels by which children name their parents. */
export const LABELS = {
  bundle: "fleet.cattle.io/bundle-name",
  bundleNamespace: "fleet.cattle.io/bundle-namespace",
  gitRepo: "fleet.cattle.io/repo-name",
  helmOp: "fleet.cattle.io/fleet-helm-name",
  cluster: "fleet.cattle.io/cluster",
  clusterNamespace: "fleet.cattle.io/cluster-namespace",
} as const;
