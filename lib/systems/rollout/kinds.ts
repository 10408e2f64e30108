import * as z from "zod";
import type { Kind } from "../../core/objects.ts";
import { conditions, count, flag, listOf, metadata, optional, struct, text, textMap } from "../../core/schema.ts";
import { labelSelector } from "../../core/selector.ts";

function builtIn(group: string, kind: string, ...shortNames: string[]): Kind {
  return { group, version: "v1", kind, plural: `${kind.toLowerCase()}s`, namespaced: true, shortNames };
}

export const DEPLOYMENT = builtIn("apps", "Deployment", "deploy");
export const STATEFUL_SET = builtIn("apps", "StatefulSet", "sts");
export const DAEMON_SET = builtIn("apps", "DaemonSet", "ds");
export const WORKLOADS: readonly Kind[] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
export const REPLICA_SET = builtIn("apps", "ReplicaSet", "rs");
export const CONTROLLER_REVISION = builtIn("apps", "ControllerRevision");
export const POD = builtIn("", "Pod", "po");
export const ENDPOINT_SLICE = builtIn("discovery.k8s.io", "EndpointSlice");
export const KUEUE: Kind = {
  group: "kueue.openshift.io",
  version: "v1",
  kind: "Kueue",
  plural: "kueues",
  namespaced: false,
};

export const CONDITION = "RolloutSettled";
export const GATE_LABEL = "kube-rollcall/gate";
export const SERVICE_ANNOTATION = "kube-rollcall/service";
export const SERVICE_LABEL = "kubernetes.io/service-name";

export function isGated({ labels }: { readonly labels?: Readonly<Record<string, string>> }): boolean {
  return labels?.[GATE_LABEL] === "true";
}

const replicas = optional(z.number()).transform((value) => value ?? 1);
const template = struct({ metadata: struct({ labels: textMap, annotations: textMap }), spec: z.unknown().optional() });
export type Template = z.output<typeof template>;

/** A Deployment, StatefulSet or DaemonSet. What its kind does not have is zero. */
export const workload = z.object({
  kind: z.string(),
  metadata,
  spec: struct({
    replicas,
    paused: flag,
    podManagementPolicy: text,
    selector: optional(labelSelector),
    template,
    ordinals: struct({ start: count }),
    updateStrategy: struct({ type: text, rollingUpdate: struct({ partition: count }) }),
  }),
  status: struct({
    observedGeneration: count,
    conditions,
    updateRevision: text,
    availableReplicas: count,
    desiredNumberScheduled: count,
    numberAvailable: count,
    numberMisscheduled: count,
  }),
});
export type Workload = z.output<typeof workload>;

export const replicaSet = z.object({
  metadata,
  spec: struct({ replicas, template }),
  status: struct({ availableReplicas: count }),
});
export type ReplicaSet = z.output<typeof replicaSet>;

export const controllerRevision = z.object({ metadata, revision: count });
export type ControllerRevision = z.output<typeof controllerRevision>;

export const pod = z.object({ metadata, status: struct({ phase: text, conditions }) });
export type Pod = z.output<typeof pod>;

export const endpointSlice = z.object({
  endpoints: listOf(
    z.object({ conditions: struct({ ready: optional(z.boolean()) }), targetRef: struct({ uid: text }) }),
  ),
});
export type Endpoint = z.output<typeof endpointSlice>["endpoints"][number];
