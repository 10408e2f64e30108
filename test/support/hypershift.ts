// HyperShift objects that the upstream CRDs accept. Each cluster is `clusters/NAME`.
import { createHash } from "node:crypto";

const apiVersion = "hypershift.openshift.io/v1beta1";
/** No such host exists: look these images up in `releases`. */
const REPOSITORY = "registry.invalid/ocp";

export const tagOf = (version: string) => `${REPOSITORY}:${version}-multi`;

/** `build` tells apart two images of one version. */
export function release(version: string, build = "") {
  return { version, image: `${REPOSITORY}@sha256:${createHash("sha256").update(version).update(build).digest("hex")}` };
}

/** A releases table for the tags of these versions. */
export function releases(...versions: string[]) {
  return Object.fromEntries(versions.map((version) => [tagOf(version), release(version)]));
}

export function entry(version: string, state: "Partial" | "Completed", startedTime: string, completionTime?: string) {
  return { state, startedTime, ...(completionTime && { completionTime }), ...release(version) };
}

interface Extras {
  metadata?: object;
  spec?: object;
  status?: object;
}

const namespaceOf = (cluster: string) => `clusters-${cluster.replaceAll(".", "-")}`;

function commonSpec(name: string) {
  return {
    infraID: `${name.replaceAll(".", "-")}-x7k2p`,
    etcd: { managementType: "Managed", managed: { storage: { type: "PersistentVolume" } } },
    platform: { type: "None" },
    pullSecret: { name: "pull-secret" },
    services: ["APIServer", "OAuthServer", "Konnectivity", "Ignition"].map((service) => ({
      service,
      servicePublishingStrategy: { type: service === "APIServer" ? "LoadBalancer" : "Route" },
    })),
  };
}

export function hostedCluster(name: string, image: string, { metadata, spec, status }: Extras = {}) {
  return {
    apiVersion,
    kind: "HostedCluster",
    metadata: { namespace: "clusters", name, generation: 1, ...metadata },
    spec: { ...commonSpec(name), networking: {}, release: { image }, ...spec },
    ...(status && { status }),
  };
}

export function controlPlane(name: string, image: string, { metadata, spec, status }: Extras = {}) {
  const annotations = { "hypershift.openshift.io/cluster": `clusters/${name}` };
  const required = { dns: { baseDomain: "example.com" }, issuerURL: "https://kubernetes.default.svc", sshKey: {} };
  return {
    apiVersion,
    kind: "HostedControlPlane",
    metadata: { namespace: namespaceOf(name), name, generation: 1, annotations, ...metadata },
    spec: { ...commonSpec(name), ...required, releaseImage: image, ...spec },
    ...(status && { status }),
  };
}

/** `seen` is the control plane's generation that it last handled. Older operators leave that out. */
export function component(
  cluster: string,
  name: string,
  version: string,
  { complete = true, seen }: { complete?: boolean; seen?: number } = {},
) {
  const rollout = {
    type: "RolloutComplete",
    status: complete ? "True" : "False",
    reason: complete ? "AsExpected" : "WaitingForRolloutComplete",
    message: "",
    lastTransitionTime: "2026-01-01T00:00:00Z",
  };
  return {
    apiVersion,
    kind: "ControlPlaneComponent",
    metadata: { namespace: namespaceOf(cluster), name },
    spec: {},
    status: { version, conditions: [rollout], ...(seen && { observedGeneration: seen }) },
  };
}

export function nodePool(clusterName: string, name: string, image: string) {
  return {
    apiVersion,
    kind: "NodePool",
    metadata: { namespace: "clusters", name },
    spec: { clusterName, release: { image }, management: { upgradeType: "Replace" }, platform: { type: "None" } },
  };
}
