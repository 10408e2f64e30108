// Workloads and what their controllers make of them, all in the namespace `shop`. A revision is a small number.
// Uids are derived from names: an API server assigns its own, so build a child from the parent that it returned.
import { applyMergePatch } from "../../lib/core/values.ts";
import type { Json } from "./sandbox.ts";

const GATED = { "kube-rollcall/gate": "true" };
export const TERMINATING = { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z" } };
export const NOT_READY = { status: { conditions: [{ type: "Ready", status: "False" }] } };

const REVISION = "deployment.kubernetes.io/revision";

/** A copy of an object with these merge patches applied. */
export const edited = (object: Json, ...patches: object[]): Json => patches.reduce(applyMergePatch, object);

function object(apiVersion: string, kind: string, name: string, owner?: Json): Json {
  const ownerReferences = owner && [{ ...referenceTo(owner), controller: true }];
  const metadata = { namespace: owner?.metadata.namespace ?? "shop", name, uid: `${kind}-${name}` };
  return { apiVersion, kind, metadata: { ...metadata, ...(owner && { ownerReferences }) } };
}

function referenceTo({ apiVersion, kind, metadata: { name, uid } }: Json) {
  return { apiVersion, kind, name, uid };
}

export function template(app: string, revision: number) {
  return { metadata: { labels: { app } }, spec: { containers: [{ name: "main", image: `${app}:${revision}` }] } };
}

function workload(kind: string, name: string, revision: number): Json {
  return edited(object("apps/v1", kind, name), {
    metadata: { generation: revision, labels: GATED },
    spec: { selector: { matchLabels: { app: name } }, template: template(name, revision) },
    status: { observedGeneration: revision },
  });
}

export function deployment(name: string, revision = 1, replicas = 1): Json {
  const metadata = { annotations: { [REVISION]: `${revision}` } };
  return edited(workload("Deployment", name, revision), { metadata, spec: { replicas } });
}

export function statefulSet(name: string, revision = 1, replicas = 1): Json {
  const status = { updateRevision: `r${revision}`, replicas, readyReplicas: replicas, availableReplicas: replicas };
  return edited(workload("StatefulSet", name, revision), { spec: { replicas }, status });
}

export function daemonSet(name: string, revision = 1, nodes = 1): Json {
  const status = { desiredNumberScheduled: nodes, numberAvailable: nodes };
  return edited(workload("DaemonSet", name, revision), { status });
}

export function replicaSet(owner: Json, revision = 1, replicas = 1): Json {
  const app = owner.metadata.name;
  const labels = { app, "pod-template-hash": `r${revision}` };
  const isCurrent = owner.metadata.annotations?.[REVISION] === `${revision}`;
  const pods = edited(isCurrent ? owner.spec.template : template(app, revision), { metadata: { labels } });
  return edited(object("apps/v1", "ReplicaSet", `${app}-r${revision}`, owner), {
    metadata: { labels, annotations: { [REVISION]: `${revision}` } },
    spec: { replicas, selector: { matchLabels: labels }, template: pods },
    status: { replicas, readyReplicas: replicas, availableReplicas: replicas },
  });
}

export function controllerRevision(owner: Json, revision = 1): Json {
  const app = owner.metadata.name;
  return edited(object("apps/v1", "ControllerRevision", `${app}-r${revision}`, owner), {
    metadata: { labels: { app, "controller-revision-hash": `r${revision}` } },
    revision,
    data: { spec: { template: template(app, revision) } },
  });
}

/** A ready pod of a ReplicaSet, or of a StatefulSet or DaemonSet at `revision`. */
export function pod(owner: Json, ordinal = 0, revision = 1): Json {
  const hash = owner.kind === "ReplicaSet" ? {} : { "controller-revision-hash": `r${revision}` };
  return edited(object("v1", "Pod", `${owner.metadata.name}-${ordinal}`, owner), {
    metadata: { labels: { ...owner.spec.template.metadata.labels, ...hash } },
    spec: owner.spec.template.spec,
    status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] },
  });
}

export function endpointSlice(service: string, pods: Json[], ready = true): Json {
  return edited(object("discovery.k8s.io/v1", "EndpointSlice", `${service}-abcde`), {
    metadata: { labels: { "kubernetes.io/service-name": service } },
    addressType: "IPv4",
    endpoints: pods.map((target, index) => ({
      addresses: [`10.1.0.${index + 1}`],
      conditions: { ready },
      targetRef: referenceTo(target),
    })),
  });
}

export function kueue(generation = 1): Json {
  return {
    apiVersion: "kueue.openshift.io/v1",
    kind: "Kueue",
    metadata: { name: "cluster", uid: "Kueue-cluster", generation },
    spec: { managementState: "Managed", config: { integrations: { frameworks: ["BatchJob"] } } },
  };
}

/** What the Kueue operator adds to its Deployment, having seen `owner`. */
export function stampedBy(owner: Json) {
  const annotations = { "kueueoperator.kueue.openshift.io/cluster": `${owner.metadata.generation}` };
  return { metadata: { ownerReferences: [referenceTo(owner)] }, spec: { template: { metadata: { annotations } } } };
}
