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
export const MAPPING: Kind = fleetKind("BundleNamespaceMapping");
export const NAMESPACE: Kind = { group: "", version: "v1", kind: "Namespace", plural: "namespaces", namespaced: false };

/** The label in which Rancher keeps what people call a Cluster, whose own name it may have generated. */
export const DISPLAY_NAME = "management.cattle.io/cluster-display-name";
/** On a Bundle and its BundleDeployments: the commit that they were made from. */
export const COMMIT = "fleet.cattle.io/commit";
/** On a BundleDeployment: its Bundle's present content, whether or not that has been staged for it. */
export const CONTENT_NAME = "fleet.cattle.io/content-name";

/** The labels by which children name their parents. */
export const LABELS = {
  bundle: "fleet.cattle.io/bundle-name",
  bundleNamespace: "fleet.cattle.io/bundle-namespace",
  gitRepo: "fleet.cattle.io/repo-name",
  helmOp: "fleet.cattle.io/fleet-helm-name",
  cluster: "fleet.cattle.io/cluster",
  clusterNamespace: "fleet.cattle.io/cluster-namespace",
} as const;
