// The kinds that a dump knows. It has no discovery, so their names come from its CRDs or follow Kubernetes' habits.
import * as z from "zod";
import { CRD } from "./crd.ts";
import { groupKindOf, groupOf, isKind, type Kind, type KubeObject } from "./objects.ts";
import { listOf, struct, text } from "./schema.ts";
import { plural } from "./words.ts";

/** By `groupKindOf`. */
const SHORT_NAMES = new Map(
  Object.entries({
    ConfigMap: "cm",
    Endpoints: "ep",
    Event: "ev",
    LimitRange: "limits",
    Namespace: "ns",
    Node: "no",
    PersistentVolume: "pv",
    PersistentVolumeClaim: "pvc",
    Pod: "po",
    ReplicationController: "rc",
    ResourceQuota: "quota",
    Service: "svc",
    ServiceAccount: "sa",
    "CertificateSigningRequest.certificates.k8s.io": "csr",
    "CronJob.batch": "cj",
    "CustomResourceDefinition.apiextensions.k8s.io": "crd crds",
    "Gateway.gateway.networking.k8s.io": "gtw",
    "GatewayClass.gateway.networking.k8s.io": "gc",
    "HorizontalPodAutoscaler.autoscaling": "hpa",
    "Ingress.networking.k8s.io": "ing",
    "NetworkPolicy.networking.k8s.io": "netpol",
    "PodDisruptionBudget.policy": "pdb",
    "PriorityClass.scheduling.k8s.io": "pc",
    "ReplicaSet.apps": "rs",
    "StorageClass.storage.k8s.io": "sc",
  }),
);

const definition = z.object({
  spec: struct({
    group: text,
    scope: text,
    names: struct({ kind: text, plural: text, shortNames: listOf(z.string()) }),
  }),
});

/** The names that a kind has by habit. */
export function guessKind(group: string, kind: string, version = "v1"): Kind {
  const shortNames = SHORT_NAMES.get(groupKindOf({ group, kind }))?.split(" ");
  return { group, version, kind, plural: plural(kind.toLowerCase()), namespaced: true, shortNames };
}

/** The kinds of these objects. */
export function kindsAmong(objects: readonly KubeObject[]): Kind[] {
  const kinds = new Map<string, Kind>();
  for (const object of objects) {
    const { apiVersion, kind, metadata } = object;
    const known = kinds.get(groupKindOf(object));
    if (known && (known.namespaced || !metadata.namespace)) continue;
    const guess = guessKind(groupOf(apiVersion), kind, apiVersion.slice(apiVersion.indexOf("/") + 1));
    kinds.set(groupKindOf(object), { ...guess, namespaced: Boolean(metadata.namespace) });
  }
  for (const object of objects.filter((one) => isKind(one, CRD))) {
    const spec = definition.safeParse(object).data?.spec;
    if (!spec?.names.kind || !spec.names.plural) continue;
    const { group, scope, names } = spec;
    const key = groupKindOf({ group, kind: names.kind });
    kinds.set(key, {
      ...guessKind(group, names.kind),
      namespaced: scope === "Namespaced",
      ...kinds.get(key),
      ...names,
    });
  }
  return [...kinds.values()];
}

export function isSecret(kind: Pick<Kind, "group" | "kind"> | KubeObject): boolean {
  return groupKindOf(kind) === "Secret";
}

/** All that is kept of a Secret that is only judged. kubectl copies its values into an annotation. */
export function withoutValues({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { ...metadata, annotations: undefined, managedFields: undefined } };
}
