import * as z from "zod";
import type { Kind, Name } from "../../core/objects.ts";
import { conditions, count, listOf, metadata, optional, struct, text } from "../../core/schema.ts";

function hypershiftKind(kind: string, shortName: string): Kind {
  const plural = `${kind.toLowerCase()}s`;
  const shortNames = [shortName, `${shortName}s`];
  return { group: "hypershift.openshift.io", version: "v1beta1", kind, plural, namespaced: true, shortNames };
}

export const HOSTED_CLUSTER = hypershiftKind("HostedCluster", "hc");
export const CONTROL_PLANE = hypershiftKind("HostedControlPlane", "hcp");
export const COMPONENT = hypershiftKind("ControlPlaneComponent", "cpc");
export const NODE_POOL = hypershiftKind("NodePool", "np");
export const SECRET: Kind = { group: "", version: "v1", kind: "Secret", plural: "secrets", namespaced: true };

/** An OpenShift release. `image` is in digest form. */
export interface Release {
  readonly version: string;
  readonly image: string;
}

/** Whether the CRD would accept a history entry for it. */
export function isStorable({ version, image }: Release): boolean {
  return /^\d+\.\d+\.\d+/.test(version) && [...version].length <= 64 && image !== "" && [...image].length <= 447;
}

export const historyEntry = z.object({
  state: z.enum(["Partial", "Completed"]),
  startedTime: z.iso.datetime({ offset: true }),
  completionTime: optional(z.iso.datetime({ offset: true })).optional(),
  version: text,
  image: text,
});
export type HistoryEntry = z.output<typeof historyEntry>;

const release = struct({ version: text, image: text });

export const controlPlane = z.object({
  metadata,
  spec: struct({ releaseImage: text, controlPlaneReleaseImage: text, clusterID: text, infraID: text }),
  status: struct({
    controlPlaneVersion: struct({ desired: release, history: listOf(historyEntry), observedGeneration: count }),
    versionStatus: struct({ desired: release }),
  }),
});
export type ControlPlane = z.output<typeof controlPlane>;

/** What the cluster version operator reports: an entry completes only once the workers run its release too. */
const clusterVersion = struct({
  desired: release,
  history: listOf(
    z.object({ state: text, version: text, image: text, startedTime: optional(text), completionTime: optional(text) }),
  ),
});
export type ClusterVersion = z.output<typeof clusterVersion>;

/** What only verdicts read. It is parsed apart, so that a flaw in it keeps no status from being written. */
export const reports = z.object({
  status: struct({
    conditions,
    /** Of a HostedCluster. */
    version: z.preprocess((value) => (typeof value === "string" ? undefined : value), clusterVersion),
    /** Of a HostedControlPlane, whose `version` is a plain string. */
    versionStatus: clusterVersion,
    controlPlaneVersion: struct({ history: listOf(historyEntry) }),
  }),
});
export type Reports = z.output<typeof reports>;

export const hostedCluster = z.object({
  metadata,
  spec: struct({
    release: struct({ image: text }),
    controlPlaneRelease: struct({ image: text }),
    pullSecret: struct({ name: text }),
    clusterID: text,
    infraID: text,
  }),
});
export type HostedCluster = z.output<typeof hostedCluster>;

export const component = z.object({
  metadata,
  status: struct({ version: text, observedGeneration: count, conditions }),
});
export type Component = z.output<typeof component>;

export const nodePool = z.object({
  metadata,
  spec: struct({ clusterName: text, release: struct({ image: text }) }),
});

/** The image that a control plane is asked to run. */
export function imageOf({ spec }: ControlPlane): string {
  return spec.controlPlaneReleaseImage || spec.releaseImage;
}

function namespaceSuffix(name: string): string {
  return `-${name.replaceAll(".", "-")}`;
}

export function controlPlaneOf({ namespace, name }: Name): Name {
  return { namespace: `${namespace}${namespaceSuffix(name)}`, name };
}

/** The HostedCluster that a control plane points back to, or else the one that its own name implies. */
export function clusterOf(controlPlane: Name & { readonly annotations?: Record<string, string> }): Name {
  const [namespace, name] = controlPlane.annotations?.[CLUSTER_ANNOTATION]?.split("/") ?? [];
  return namespace && name ? { namespace, name } : impliedCluster(controlPlane);
}

/** The inverse of `controlPlaneOf`, for the names that have one. */
function impliedCluster({ namespace = "", name }: Name): Name {
  const suffix = namespaceSuffix(name);
  return { namespace: namespace.endsWith(suffix) ? namespace.slice(0, -suffix.length) : namespace, name };
}

/** On a HostedControlPlane: the `namespace/name` of its HostedCluster. */
export const CLUSTER_ANNOTATION = "hypershift.openshift.io/cluster";
