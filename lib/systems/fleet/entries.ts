// What a parent's ledger keeps of each kind of child: all that its status and its verdict need, as plain JSON.
import { withoutCredentials } from "../../core/credentials.ts";
import { type Fields, type KubeObject, type Name, pathOf } from "../../core/objects.ts";
import { findCondition, parseObject } from "../../core/schema.ts";
import type { Cause, Standing } from "../../core/verdict.ts";
import { type Rollout, rolloutOf } from "./behind.ts";
import { fleetFailure, hasOwnPartitions, type Partitioned, partitionedOf } from "./bundle.ts";
import { type Chart, chartOf } from "./chart.ts";
import type { ClusterDeployment } from "./cluster.ts";
import { changedAt, failedConditions } from "./conditions.ts";
import { type Deployment, deploymentWith, ownerOf } from "./deployment.ts";
import { dated, hasSeenSpec } from "./failure-age.ts";
import type { Member } from "./group.ts";
import { COMMIT, LABELS } from "./kinds.ts";
import { oncePerObject } from "./once.ts";
import * as schemas from "./schemas.ts";
import { resourcesLike, sharedWithSiblings } from "./siblings.ts";
import type { SourceBundle } from "./source.ts";
import { type Report, reportOf } from "./standing.ts";
import { describeTargets, type Targeting, targetingOf } from "./targeting.ts";

/** A BundleDeployment, to a verdict. */
export interface Reported extends Name, Report, Pick<Deployment, "cluster" | "counts"> {
  readonly namespace: string;
  /** Its Bundle, as `namespace/name`. */
  readonly bundlePath: string;
  /** The commit that it carries, or a HelmOp's chart version. Empty if it shows neither. */
  readonly revision: string;
}

export type DeploymentEntry = Deployment & Reported;

export const deploymentEntry: (raw: KubeObject) => DeploymentEntry = oncePerObject((raw) => {
  const object = parseObject(schemas.leanDeployment, raw);
  const { name, labels } = object.metadata;
  const bundlePath = pathOf({ namespace: labels[LABELS.bundleNamespace], name: labels[LABELS.bundle] || name });
  const resources =
    resourcesLike(bundlePath, (raw.status as Fields | null | undefined)?.resources) ??
    parseObject(schemas.deployedResources, raw).status.resources;
  const deployment = deploymentWith(object, resources);
  const labelled = labels[COMMIT] ?? (labels[LABELS.helmOp] ? object.spec.options.helm.version : "");
  // Fleet labels a deployment with the new commit even where it has not staged that.
  const revision = deployment.staged.isOld ? "" : labelled;
  const report = reportOf(object, deployment, raw);
  return Object.assign(deployment, report, sharedWithSiblings(bundlePath, deployment), { bundlePath, revision });
});

export function reportedEntry(raw: KubeObject): Reported {
  const { namespace, name, cluster, counts, bundlePath, revision, trouble, since, reported } = deploymentEntry(raw);
  return { namespace, name, cluster, counts, bundlePath, revision, trouble, since, reported };
}

export function clusterDeploymentEntry(raw: KubeObject): ClusterDeployment & Reported {
  const entry = deploymentEntry(raw);
  const { namespace, name, cluster, counts, bundlePath, revision, trouble, since, reported } = entry;
  const { state, message, modifiedStatus, nonReadyStatus } = entry;
  const owner = ownerOf(raw.metadata.labels) ?? null;
  return {
    namespace,
    name,
    cluster,
    counts,
    bundlePath,
    revision,
    trouble,
    since,
    reported,
    state,
    message,
    modifiedStatus,
    nonReadyStatus,
    owner,
  };
}

export interface BundleEntry extends SourceBundle {
  readonly namespace: string;
  readonly commit: string;
  readonly generation: number;
  readonly observedGeneration: number;
  /** Those that Fleet reports itself. */
  readonly failures: readonly Cause[];
  readonly partitioned: Partitioned;
  readonly rollout: Rollout;
  readonly paused: boolean;
  /** Its targets in words. */
  readonly targets: string;
  /** Some clusters get options of their own, such as another chart version. */
  readonly isCustomized: boolean;
  /** Null unless it has rollout partitions of its own. */
  readonly targeting: Targeting | null;
  /** Null unless it is a HelmOp's. */
  readonly chart: Chart | null;
}

export const bundleEntry: (raw: KubeObject) => BundleEntry = oncePerObject((raw) => {
  const bundle = parseObject(schemas.bundle, raw);
  const progress = parseObject(schemas.observed, raw);
  const { namespace, name, uid, labels } = bundle.metadata;
  const ready = findCondition(bundle.status.conditions, "Ready");
  const failure = fleetFailure(bundle);
  const failures = failedConditions(bundle.status.conditions);
  const targeting = targetingOf(raw);
  if (failure !== undefined) {
    const message = withoutCredentials(failure);
    failures.unshift({
      health: "failed",
      subject: "condition Ready",
      state: "Error",
      message,
      since: changedAt(ready),
    });
  }
  return {
    namespace,
    name,
    uid,
    unready: ready?.status === "False" ? ready : null,
    commit: labels[COMMIT] ?? "",
    generation: progress.metadata.generation,
    observedGeneration: progress.status.observedGeneration,
    failures: failures.map((cause) => dated(cause, raw, hasSeenSpec(progress))),
    partitioned: partitionedOf(bundle),
    rollout: rolloutOf(bundle),
    paused: bundle.spec.paused,
    targets: describeTargets(targeting),
    isCustomized: targeting.targets.some(({ hasOptions }) => hasOptions),
    targeting: hasOwnPartitions(bundle) ? targeting : null,
    chart: labels[LABELS.helmOp] ? chartOf(progress) : null,
  };
});

/** A Cluster, to a verdict. */
export interface ClusterEntry extends Name {
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
  /** Where its BundleDeployments are. Empty until it has registered. */
  readonly deploymentNamespace: string;
  /** Empty if its agent has never checked in. */
  readonly lastSeen: string;
  readonly deleting: boolean;
  readonly failures: readonly Cause[];
  /** Why nothing new reaches it, if the Cluster tells. */
  readonly obstacle: Obstacle | null;
  /** How many deployments its stored status counts. */
  readonly counted: number;
}

export type Obstacle = Pick<Standing, "message" | "since" | "symptom" | "deliberate">;

function obstacleOf([failure]: readonly Cause[], paused: boolean): Obstacle | null {
  if (failure) return { message: `its Cluster has failed: ${failure.message}`, since: failure.since, symptom: true };
  return paused ? { message: "its Cluster is paused", deliberate: true } : null;
}

export const clusterEntry: (raw: KubeObject) => ClusterEntry = oncePerObject((raw) => {
  const { metadata, spec, status } = parseObject(schemas.cluster, raw);
  const failures = failedConditions(status.conditions);
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    labels: metadata.labels,
    deploymentNamespace: status.namespace,
    lastSeen: status.agent.lastSeen,
    deleting: metadata.deletionTimestamp !== "",
    failures,
    obstacle: obstacleOf(failures, spec.paused),
    counted: Number(schemas.fieldAt(raw.status, "summary", "desiredReady")) || 0,
  };
});

export const memberEntry: (raw: KubeObject) => Member & ClusterEntry = oncePerObject((raw) => {
  const { summary, resourceCounts } = parseObject(schemas.member, raw).status;
  return Object.assign({ summary, counts: resourceCounts }, clusterEntry(raw));
});
