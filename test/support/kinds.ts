// Objects of the kinds that Rollcall only judges.
import { applyMergePatch } from "../../lib/core/values.ts";
import { tempFile } from "./cli.ts";
import { component, controlPlane, entry, hostedCluster, release } from "./hypershift.ts";
import type { Json, TestSandbox } from "./sandbox.ts";

/** From `Type=Status`, `Type=Status/Reason` or either with `: message`. */
export function conditions(...written: string[]) {
  return written.map((text) => {
    const [, type = "", status, reason, message] = /^(\w+)=(\w*)(?:\/(\w+))?(?:: (.*))?$/s.exec(text) ?? [];
    return { type, status, reason, message };
  });
}

export const COMMIT = "5c2e90ab17d34f6688aa01bc23de45f607182930";
export const OLD_COMMIT = "fedcba0123456789abcdef01f53a9c2077b1d48e";

/** With `changes` as a merge patch. */
function made(apiVersion: string, kind: string, path: string, body: object, changes: object): Json {
  const [namespace, name] = path.split("/");
  return applyMergePatch({ apiVersion, kind, metadata: { namespace, name, generation: 1 }, ...body }, changes);
}

export function application(name: string, cluster = "lisbon", changes = {}, set?: string): Json {
  const source = { repoURL: "https://git.example/shop.git", path: "till", targetRevision: "main" };
  const destination = { name: cluster, namespace: "shop" };
  const resources = ["Deployment", "Service", "ConfigMap"].map((kind) => ({
    version: "v1",
    kind,
    namespace: "shop",
    name: "till",
    status: "Synced",
  }));
  const status = {
    sync: { status: "Synced", revision: COMMIT, comparedTo: { source, destination } },
    health: { status: "Healthy" },
    history: [OLD_COMMIT, COMMIT].map((revision, id) => ({ id, revision, source, deployedAt: "2026-03-06T11:00:00Z" })),
    operationState: {
      phase: "Succeeded",
      message: "successfully synced (all tasks run)",
      startedAt: "2026-03-06T10:59:00Z",
      finishedAt: "2026-03-06T11:00:00Z",
      syncResult: { revision: COMMIT, source, resources: resources.map((one) => ({ ...one, message: "configured" })) },
    },
    resources,
    reconciledAt: "2026-03-06T11:58:00Z",
  };
  const app = made(
    "argoproj.io/v1alpha1",
    "Application",
    `argocd/${name}`,
    { spec: { project: "default", source, destination }, status },
    changes,
  );
  if (set)
    app.metadata.ownerReferences = [
      { apiVersion: app.apiVersion, kind: "ApplicationSet", name: set, uid: `uid-${set}` },
    ];
  return app;
}

export const DEGRADED = { status: { health: { status: "Degraded", message: "the till is out of paper" } } };

export function applicationSet(name: string, changes = {}): Json {
  return made(
    "argoproj.io/v1alpha1",
    "ApplicationSet",
    `argocd/${name}`,
    { status: { conditions: conditions("ErrorOccurred=False") } },
    changes,
  );
}

/** A patch that gives an object these conditions. */
export function saying(...written: string[]) {
  return { status: { conditions: conditions(...written) } };
}

const FLUX_READY = { observedGeneration: 1, conditions: conditions("Ready=True/Succeeded") };

export function fluxSource(kind: string, name: string, revision: string, changes = {}): Json {
  return made(
    "source.toolkit.fluxcd.io/v1",
    kind,
    `flux/${name}`,
    { status: { ...FLUX_READY, artifact: { revision } } },
    changes,
  );
}

export function gitRepository(changes = {}): Json {
  return fluxSource("GitRepository", "estate", `main@sha1:${COMMIT}`, changes);
}

export function kustomization(name: string, changes = {}): Json {
  const spec = { wait: true, sourceRef: { kind: "GitRepository", name: "estate" } };
  const status = { ...FLUX_READY, lastAppliedRevision: `main@sha1:${COMMIT}` };
  return made("kustomize.toolkit.fluxcd.io/v1", "Kustomization", `flux/${name}`, { spec, status }, changes);
}

export function waitingFor(...names: string[]) {
  return { spec: { dependsOn: names.map((name) => ({ name })) }, ...saying("Ready=False/DependencyNotReady") };
}

export function helmRelease(name: string, changes = {}): Json {
  const status = { ...FLUX_READY, helmChart: "flux/chart", history: [{ chartVersion: "3.2.0" }] };
  return made("helm.toolkit.fluxcd.io/v2", "HelmRelease", `flux/${name}`, { status }, changes);
}

const CAPI_READY = {
  Cluster: ["Available=True", "WorkerMachinesReady=True"],
  MachineDeployment: ["Available=True", "MachinesReady=True", "MachinesUpToDate=True"],
  Machine: ["Ready=True"],
};

/** Of the Cluster `arles`. A Machine is of its MachineDeployment `general`. */
export function capi(kind: keyof typeof CAPI_READY, name: string, changes = {}): Json {
  const labels = {
    "cluster.x-k8s.io/cluster-name": "arles",
    ...(kind === "Machine" && { "cluster.x-k8s.io/deployment-name": "general" }),
  };
  const status = {
    observedGeneration: 1,
    conditions: conditions(...CAPI_READY[kind]),
    ...{
      Cluster: { initialization: { controlPlaneInitialized: true } },
      MachineDeployment: { replicas: 1 },
      Machine: { nodeRef: { name } },
    }[kind],
  };
  return applyMergePatch(
    made("cluster.x-k8s.io/v1beta2", kind, `sites/${name}`, { status }, { metadata: { labels } }),
    changes,
  );
}

/** `written` are conditions besides, or in place of, `Ready=True`. */
export function nodePool(name: string, written: string[] = [], changes = {}): Json {
  const byType = new Map(
    conditions("Ready=True", ...written).map((one) => [one.type, { ...one, observedGeneration: 1 }]),
  );
  const body = {
    spec: { clusterName: "elm", replicas: 3 },
    status: { replicas: 3, version: "4.21.6", conditions: [...byType.values()] },
  };
  return made("hypershift.openshift.io/v1beta1", "NodePool", `clusters/${name}`, body, changes);
}

/** The hosted cluster, settled at this version. */
export function hosted(name: string, version: string) {
  const { image } = release(version);
  const history = [entry(version, "Completed", "2026-03-01T10:00:00Z", "2026-03-01T11:00:00Z")];
  const status = { controlPlaneVersion: { desired: release(version), history, observedGeneration: 1 } };
  return [
    hostedCluster(name, image, { status }),
    controlPlane(name, image, { status }),
    component(name, "etcd", version),
  ];
}

export function kiln(name: string, status?: object): Json {
  return made("works.example/v1", "Kiln", `shop/${name}`, { spec: { size: "small" } }, { status });
}

/** A CRD that takes any object of this kind, with `status` as a plain field. */
export function crdOf(
  { apiVersion, kind }: Json,
  shortNames: string[] = [],
  schema: object = { "x-kubernetes-preserve-unknown-fields": true },
): Json {
  const [group, name] = apiVersion.split("/");
  const plural = `${kind.toLowerCase().replace(/y$/, "ie")}s`;
  const version = { name, served: true, storage: true, schema: { openAPIV3Schema: { type: "object", ...schema } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: "Namespaced", names: { kind, plural, shortNames }, versions: [version] },
  };
}

export function installCrds(sandbox: TestSandbox, crds: Json[]): Promise<void> {
  return sandbox.installCrds(crds.map((crd) => tempFile("crd.yaml", crd)));
}
