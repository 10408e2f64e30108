// KubeFleet objects that the upstream CRDs accept, and stand-ins for member agents and approvers. No I/O.
import type { KubeObject } from "../../lib/core/objects.ts";
import type { Json } from "./sandbox.ts";

const key = (name: string) => `kubernetes-fleet.io/${name}`;

export function condition(type: string, status = "True", observedGeneration = 1): Json {
  const lastTransitionTime = "2026-01-01T00:00:00Z";
  return { type, status, reason: type, message: "", observedGeneration, lastTransitionTime };
}

/** A condition of an object, or of an entry in a status. */
export function conditionOf(holder: Json, type: string): Json {
  return (holder?.status ?? holder)?.conditions?.find((item: Json) => item.type === type);
}

function isTrue(object: Json, type: string): boolean {
  const found = conditionOf(object, type);
  return found?.status === "True" && found.observedGeneration === object.metadata.generation;
}

/** A stage of the clusters whose label `env` is its name. */
export function stage(name: string, more: Json = {}): Json {
  return { name, labelSelector: { matchLabels: { env: name } }, ...more };
}

export function member(name: string, labels: Record<string, string>): Json {
  const spec = { identity: { kind: "ServiceAccount", name } };
  return { apiVersion: "cluster.kubernetes-fleet.io/v1beta1", kind: "MemberCluster", metadata: { name, labels }, spec };
}

export function envelopeWork(cluster: string, name: string, envelope: string, metadata: Json = {}): Json {
  const labels = {
    [key("parent-resource-binding")]: `web-${cluster}`,
    [key("parent-CRP")]: "web",
    [key("envelope-work")]: "ResourceEnvelope",
    [key("envelope-name")]: envelope,
    ...metadata.labels,
  };
  return {
    apiVersion: "placement.kubernetes-fleet.io/v1beta1",
    kind: "Work",
    metadata: { name, namespace: `fleet-member-${cluster}`, ...metadata, labels },
    spec: {},
  };
}

/**
 * Builders for one placement, its run and its strategy, which all have this name. With a namespace they give the
 * namespaced kinds.
 */
export function hub(name = "web", namespace?: string) {
  const parent = { [key("parent-CRP")]: name };
  const latest = { ...parent, [key("is-latest-snapshot")]: "true" };
  const configMap = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "settings", namespace: namespace ?? name },
  };
  const ownNamespace = { apiVersion: "v1", kind: "Namespace", metadata: { name } };

  /** `kind` is the namespaced one. Without a spec the result serves as a reference. */
  const object = (kind: string, metadata: Json, spec?: Json, status?: Json): Json => ({
    apiVersion: "placement.kubernetes-fleet.io/v1beta1",
    kind: namespace ? kind : `Cluster${kind}`,
    metadata: { generation: 1, ...(namespace && { namespace }), ...metadata },
    ...(spec && { spec }),
    ...(status && { status }),
  });

  const placement = (spec: Json = {}) => {
    const selector = namespace ? { kind: "ConfigMap", name: "settings" } : { kind: "Namespace", name };
    const resourceSelectors = [{ group: "", version: "v1", ...selector }];
    return object("ResourcePlacement", { name }, { resourceSelectors, strategy: { type: "External" }, ...spec });
  };

  const policy = (clusters: string[], index = 0) =>
    object(
      "SchedulingPolicySnapshot",
      { name: `${name}-${index}`, labels: { ...latest, [key("policy-index")]: String(index) } },
      { policyHash: "AAAA" },
      {
        observedCRPGeneration: 1,
        conditions: [condition("Scheduled")],
        targetClusters: clusters.map((clusterName) => ({ clusterName, selected: true, reason: "picked" })),
      },
    );

  const snapshot = (index: number, { isLatest = true, manifests = undefined as Json[] | undefined } = {}) =>
    object(
      "ResourceSnapshot",
      {
        name: `${name}-${index}-snapshot`,
        labels: { ...parent, [key("is-latest-snapshot")]: String(isLatest), [key("resource-index")]: String(index) },
        annotations: { [key("resource-hash")]: `hash-${index}` },
      },
      { selectedResources: manifests ?? (namespace ? [configMap] : [ownNamespace, configMap]) },
    );

  const binding = (targetCluster: string, spec: Json = {}, status?: Json) =>
    object(
      "ResourceBinding",
      { name: `${name}-${targetCluster}`, labels: parent },
      {
        state: "Scheduled",
        targetCluster,
        resourceSnapshotName: "",
        schedulingPolicySnapshotName: `${name}-0`,
        clusterDecision: { clusterName: targetCluster, selected: true, reason: "picked" },
        ...spec,
      },
      status,
    );

  return {
    object,
    placement,
    policy,
    snapshot,
    binding,
    strategy: (...stages: Json[]) => object("StagedUpdateStrategy", { name }, { stages }),
    run: (spec: Json = {}, runName = name) =>
      object(
        "StagedUpdateRun",
        { name: runName },
        { placementName: name, stagedRolloutStrategyName: name, state: "Run", ...spec },
      ),
    /** A reference to the approval request of a stage. */
    request: (timing: "before" | "after", stageName: string) =>
      object("ApprovalRequest", { name: `${name}-${timing}-${stageName}` }),
    /** The hub once it has scheduled the placement and holds snapshot 0. `envs` is each cluster's label `env`. */
    scheduled: (envs: Record<string, string>, placementSpec: Json = {}): Json[] => [
      ...Object.entries(envs).map(([cluster, env]) => member(cluster, { env })),
      placement(placementSpec),
      policy(Object.keys(envs)),
      snapshot(0),
      ...Object.keys(envs).map((cluster) => binding(cluster)),
    ],
  };
}

/** Whether a binding has been told to roll out, and its cluster has yet to report on that generation. */
export function isRollingOut(binding: Json): boolean {
  return isTrue(binding, "RolloutStarted") && !isTrue(binding, "Available") && !isTrue(binding, "DiffReported");
}

function withTrue(object: Json, types: string[]): KubeObject {
  const others = (object.status?.conditions ?? []).filter(({ type }: Json) => !types.includes(type));
  const fresh = types.map((type) => condition(type, "True", object.metadata.generation));
  return { ...object, status: { ...object.status, conditions: [...others, ...fresh] } };
}

/** The binding once its member agent has reported success. Undefined if the agent has nothing to do. */
export function reported(binding: Json): KubeObject | undefined {
  const end = binding.spec.applyStrategy?.type === "ReportDiff" ? ["DiffReported"] : ["Applied", "Available"];
  return isRollingOut(binding) ? withTrue(binding, ["Overridden", "WorkSynchronized", ...end]) : undefined;
}

/** The request once someone has approved it. */
export function approved(request: Json): KubeObject {
  return withTrue(request, ["Approved"]);
}
