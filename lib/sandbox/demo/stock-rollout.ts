// A stand-in for the half of Fleet that Rollcall does not replace: targeting, and staging a Bundle partition by
// partition. The demo and the tests share it. It knows cluster names and selectors, but no groups or customizations.
import { createHash } from "node:crypto";
import * as z from "zod";
import type { Fields, KubeObject } from "../../core/objects.ts";
import { count, flag, listOf, optional, parseObject, struct, text } from "../../core/schema.ts";
import { labelSelector, matches } from "../../core/selector.ts";
import { omitEmpty, sortBy } from "../../core/values.ts";
import { deploymentWith } from "../../systems/fleet/deployment.ts";
import { CONTENT_NAME, LABELS } from "../../systems/fleet/kinds.ts";
import { leanDeployment, type Summary } from "../../systems/fleet/schemas.ts";
import { type Counted, storedSummary, summarize } from "../../systems/fleet/summary.ts";

const MAX_NEW_DEPLOYMENTS = 50;
const AUTO_PARTITION_THRESHOLD = 200;

const limit = optional(z.union([z.number(), z.string()]));
const criteria = z.object({ name: text, clusterName: text, clusterSelector: optional(labelSelector) });
const bundleSchema = z.object({
  metadata: z.object({ generation: count }),
  spec: struct({
    paused: flag,
    defaultNamespace: text,
    helm: optional(z.looseObject({ values: z.unknown().optional() })),
    resources: listOf(z.object({ name: text, content: text })),
    targets: listOf(criteria),
    rolloutStrategy: struct({
      maxUnavailable: limit,
      maxUnavailablePartitions: limit,
      autoPartitionSize: limit,
      autoPartitionThreshold: optional(z.number()),
      partitions: listOf(criteria.extend({ maxUnavailable: limit })),
    }),
  }),
});
type Spec = z.output<typeof bundleSchema>["spec"];
const clusterSchema = z.object({ spec: struct({ paused: flag }), status: struct({ namespace: text }) });

interface Target {
  readonly cluster: KubeObject;
  /** Absent until the rollout first reaches the cluster. */
  deployment: KubeObject | undefined;
}

export interface Staging {
  /** The BundleDeployments as they should now be stored. */
  readonly deployments: KubeObject[];
  /** The fields of the Bundle's status that only Fleet writes. */
  readonly status: Fields;
  /** Fleet's count of the targets, taken before this step. */
  readonly summary: Summary;
}

function hashOf(value: unknown): string {
  return createHash("sha256")
    .update(`${JSON.stringify(value)}\n`)
    .digest("hex");
}

/** Helm values are part of the ID, but Fleet moves them to a Secret. */
function versionOf({ resources, defaultNamespace, helm: { values, ...helm } = {} }: Spec): {
  readonly content: string;
  readonly id: string;
  readonly options: Fields;
  readonly valuesHash: string | undefined;
} {
  const content = `s-${hashOf({ resources })}`.slice(0, 63);
  const options = { ...omitEmpty({ defaultNamespace }), helm };
  const id = `${content}:${hashOf({ ...options, helm: { ...helm, values } })}`;
  return { content, id, options, valuesHash: values ? hashOf(values) : undefined };
}

/** A number or a percentage of `total`. A percentage is never less than one. */
function limitOf(total: number, value: number | string = "100%"): number {
  if (total === 0) return 1;
  const wanted = typeof value === "number" ? value : Math.max(1, Math.floor((total * Number.parseFloat(value)) / 100));
  return Math.min(total, wanted);
}

function selects({ clusterName, clusterSelector }: z.output<typeof criteria>, { metadata }: KubeObject): boolean {
  return (
    Boolean(clusterName || clusterSelector) &&
    (!clusterName || clusterName === metadata.name) &&
    (!clusterSelector || matches(clusterSelector, metadata.labels))
  );
}

function partitionsOf(
  {
    partitions,
    maxUnavailable,
    autoPartitionSize = "25%",
    autoPartitionThreshold = AUTO_PARTITION_THRESHOLD,
  }: Spec["rolloutStrategy"],
  targets: readonly Target[],
): { name: string; members: readonly Target[]; max: number }[] {
  const partition = (name: string, members: readonly Target[], own = maxUnavailable) => ({
    name,
    members,
    max: limitOf(members.length, own),
  });
  if (partitions.length > 0) {
    return partitions.map((entry) => {
      const members = targets.filter(({ cluster }) => selects(entry, cluster));
      return partition(entry.name, members, entry.maxUnavailable);
    });
  }
  if (targets.length < autoPartitionThreshold || autoPartitionSize === 0) return [partition("All", targets)];
  const size = limitOf(targets.length, autoPartitionSize);
  return Array.from({ length: Math.ceil(targets.length / size) }, (_, index) => {
    const members = targets.slice(index * size, (index + 1) * size);
    return partition(`Partition ${index * size} - ${index * size + members.length}`, members);
  });
}

function isUnavailable({ deployment }: Target): boolean {
  if (!deployment) return false;
  const { spec, status } = parseObject(leanDeployment, deployment);
  return status.appliedDeploymentID !== spec.deploymentID || !status.ready;
}

function specOf({ deployment }: Target): Fields {
  return (deployment?.spec ?? {}) as Fields;
}

function setSpec(target: Target, fields: Fields): void {
  if (target.deployment) target.deployment = { ...target.deployment, spec: { ...specOf(target), ...fields } };
}

/** Fleet judges each deployment against the version that it would stage, whether or not it has. */
function summaryOf(targets: readonly Target[], id: string): Summary {
  const counted = targets.map((target): Counted & { name: string } => {
    const { namespace, name } = target.cluster.metadata;
    const wanted = target.deployment && { ...target.deployment, spec: { ...specOf(target), deploymentID: id } };
    const found = wanted && deploymentWith(parseObject(leanDeployment, wanted), []);
    return { state: "Pending", ...found, name: `${namespace}/${name}` };
  });
  return summarize(counted, ({ name }) => name);
}

/** Every deployment gets the Bundle's labels, with the new commit and content, also where it gets nothing else. */
function labelled(deployment: KubeObject, bundle: KubeObject, cluster: KubeObject, content: string): KubeObject {
  const labels = {
    ...bundle.metadata.labels,
    [LABELS.bundle]: bundle.metadata.name,
    [LABELS.bundleNamespace]: bundle.metadata.namespace ?? "",
    [LABELS.cluster]: cluster.metadata.name,
    [LABELS.clusterNamespace]: cluster.metadata.namespace ?? "",
    [CONTENT_NAME]: content,
    "fleet.cattle.io/managed": "true",
  };
  return { ...deployment, metadata: { ...deployment.metadata, labels } };
}

/** One reconcile of a Bundle. `clusters` are those of its namespace, and `stored` its own BundleDeployments. */
export function stageBundle(
  bundle: KubeObject,
  clusters: readonly KubeObject[],
  stored: readonly KubeObject[],
): Staging {
  const { metadata, spec } = parseObject(bundleSchema, bundle);
  const { content, id, options, valuesHash } = versionOf(spec);
  const byCluster = new Map(stored.map((item) => [item.metadata.labels?.[LABELS.cluster], item]));
  const targets: Target[] = sortBy(clusters, (cluster) => cluster.metadata.name)
    .filter((cluster) => spec.targets.some((entry) => selects(entry, cluster)))
    .map((cluster) => ({ cluster, deployment: byCluster.get(cluster.metadata.name) }));
  const partitions = partitionsOf(spec.rolloutStrategy, targets);
  const summary = summaryOf(targets, id);
  const partitionStatus = partitions.map(({ name, members, max }) =>
    omitEmpty({
      name,
      count: members.length,
      maxUnavailable: max,
      unavailable: members.filter(isUnavailable).length,
      summary: storedSummary(summaryOf(members, id)),
    }),
  );
  const status = {
    observedGeneration: metadata.generation,
    newlyCreated: 0,
    unavailable: targets.filter(isUnavailable).length,
    maxUnavailable: limitOf(targets.length, spec.rolloutStrategy.maxUnavailable),
    unavailablePartitions: 0,
    maxUnavailablePartitions: limitOf(partitions.length, spec.rolloutStrategy.maxUnavailablePartitions ?? 0),
    partitions: partitionStatus,
  };
  const isPaused = ({ cluster }: Target): boolean => spec.paused || parseObject(clusterSchema, cluster).spec.paused;

  for (const { members, max } of partitions) {
    for (const target of members) {
      if (!target.deployment && status.newlyCreated < MAX_NEW_DEPLOYMENTS) {
        status.newlyCreated++;
        const { namespace } = parseObject(clusterSchema, target.cluster).status;
        const {
          apiVersion,
          metadata: { name },
        } = bundle;
        target.deployment = { apiVersion, kind: "BundleDeployment", metadata: { namespace, name } };
      }
      setSpec(target, { stagedDeploymentID: id, stagedOptions: options, valuesHash });
    }
    let unavailable = members.filter(isUnavailable).length;
    for (const target of members) {
      if (!target.deployment || isPaused(target) || specOf(target).deploymentID === id) continue;
      if (!isUnavailable(target)) {
        if (status.unavailable >= status.maxUnavailable || unavailable >= max) continue;
        status.unavailable++;
        unavailable++;
      }
      setSpec(target, { deploymentID: id, options });
    }
    const behind = members.filter((target) => specOf(target).deploymentID !== id || isUnavailable(target));
    if (behind.length > max && ++status.unavailablePartitions > status.maxUnavailablePartitions) break;
  }

  const deployments = targets.flatMap((target) => {
    setSpec(target, { paused: isPaused(target) || undefined });
    return target.deployment ? labelled(target.deployment, bundle, target.cluster, content) : [];
  });
  return { deployments, status, summary };
}
