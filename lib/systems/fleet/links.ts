// The children of each Fleet kind, and how they belong to it.

import { canonicalJson, digestOf } from "../../core/digest.ts";
import {
  byLabel,
  byNamespace,
  byReference,
  bySelector,
  type Child,
  type Link,
  oneKey,
  ownNamespace,
} from "../../core/links.ts";
import type { Kind, KubeObject } from "../../core/objects.ts";
import { conditions, type Seen } from "../../core/schema.ts";
import type { Selector } from "../../core/selector.ts";
import { isFields } from "../../core/values.ts";
import type { Cause } from "../../core/verdict.ts";
import { MISSED_CHECK_IN_MS } from "./check-ins.ts";
import { failedConditions } from "./conditions.ts";
import { ownerOf } from "./deployment.ts";
import {
  type BundleEntry,
  bundleEntry,
  clusterDeploymentEntry,
  type DeploymentEntry,
  deploymentEntry,
  memberEntry,
  type Reported,
  reportedEntry,
} from "./entries.ts";
import { showsChildren } from "./judges/deliveries.ts";
import {
  BUNDLE,
  BUNDLE_DEPLOYMENT,
  CLUSTER,
  CLUSTER_GROUP,
  GIT_REPO,
  HELM_OP,
  LABELS,
  MAPPING,
  NAMESPACE,
} from "./kinds.ts";
import { clusterGroup, fieldAt, storedCounts } from "./schemas.ts";

/** A kind of child of which its parent keeps a ledger. */
export type Ledgered<Entry> = Child<Entry> & Required<Pick<Child<Entry>, "reduce">>;

function showsDeployments({ raw }: Seen<object>): boolean {
  return (storedCounts.safeParse(raw.status).data?.summary.desiredReady ?? 0) > 0;
}

function selectorOf(group: KubeObject): Selector | undefined {
  return clusterGroup.safeParse(group).data?.spec.selector;
}

/** A Bundle holds its whole chart, so only its metadata is watched. Its managed fields show what its spec has. */
function mayHavePartitions({ metadata }: KubeObject): boolean {
  const specs = (metadata.managedFields ?? []).map(({ fieldsV1 }) => fieldsV1?.["f:spec"]).filter(isFields);
  return specs.length === 0 || specs.some((spec) => fieldAt(spec, "f:rolloutStrategy", "f:partitions") !== undefined);
}

const BESIDE_PARTITIONED_BUNDLE: Link = {
  childKeys: ownNamespace,
  parentKeys: (bundle) => (mayHavePartitions(bundle) ? ownNamespace(bundle) : []),
};
const ANYWHERE: Link = { childKeys: oneKey, parentKeys: oneKey };

const labelsOf = ({ metadata }: KubeObject): unknown => metadata.labels;
const labelsAndSelectorOf = (group: KubeObject): unknown => [labelsOf(group), selectorOf(group)];

function candidates(link: Link): Child[] {
  return [
    { kind: CLUSTER, link, auxiliary: true, digest: labelsOf },
    { kind: CLUSTER_GROUP, link, auxiliary: true, full: true, digest: labelsAndSelectorOf },
  ];
}

function failureOf({ status }: KubeObject): Cause | undefined {
  return failedConditions(conditions.safeParse(fieldAt(status, "conditions")).data ?? [])[0];
}

/** A Cluster that has failed may be why a Bundle beside it has no deployment for it, and then nothing else links them. */
const FAILED_CLUSTERS: Child = {
  kind: CLUSTER,
  link: {
    childKeys: (cluster) => (failureOf(cluster) ? ownNamespace(cluster) : []),
    parentKeys: ownNamespace,
    readsBodyOf: "child",
  },
  auxiliary: true,
  digest: (cluster) => failureOf(cluster)?.message,
};

/** What decides the targets of a Bundle with rollout partitions of its own, which a mapping may put anywhere, and why a target is pending. */
export const TARGETING: readonly Child[] = [
  ...candidates(BESIDE_PARTITIONED_BUNDLE),
  FAILED_CLUSTERS,
  {
    kind: MAPPING,
    link: BESIDE_PARTITIONED_BUNDLE,
    auxiliary: true,
    children: [...candidates(ANYWHERE), { kind: NAMESPACE, link: ANYWHERE, auxiliary: true, anyNamespace: true }],
  },
];

interface Agent {
  readonly lastSeen: string;
  /** Changes with what keeps deployments from the cluster: a failure or a pause. */
  readonly obstacle: string;
}

/** The Cluster that a deployment is for. */
const DESTINATION: Child = {
  kind: CLUSTER,
  link: byReference(({ metadata: { labels = {} } }) => {
    const [namespace, name] = [labels[LABELS.clusterNamespace], labels[LABELS.cluster]];
    return namespace && name ? [{ namespace, name }] : [];
  }, "metadata"),
  auxiliary: true,
  full: true,
  digest(cluster): Agent {
    const { spec, status } = cluster;
    const failure = failureOf(cluster);
    const obstacle = failure ? digestOf(canonicalJson(failure)) : fieldAt(spec, "paused") ? "paused" : "";
    return { lastSeen: String(fieldAt(status, "agent", "lastSeen") ?? ""), obstacle };
  },
  // A check-in on time changes no Bundle's verdict.
  isNews(before: Agent, after: Agent) {
    const gap = Date.parse(after.lastSeen) - Date.parse(before.lastSeen);
    const isRoutine = before.lastSeen === after.lastSeen || (gap >= 0 && gap <= MISSED_CHECK_IN_MS);
    return !isRoutine || before.obstacle !== after.obstacle;
  },
};

const DEPLOYMENTS = { kind: BUNDLE_DEPLOYMENT, anyNamespace: true, isExpected: showsDeployments };

function deploymentsLabelled(label: string): Ledgered<DeploymentEntry> {
  return {
    ...DEPLOYMENTS,
    link: byLabel(label, LABELS.bundleNamespace),
    reduce: deploymentEntry,
    children: [DESTINATION],
  };
}

export const BUNDLE_DEPLOYMENTS: Ledgered<DeploymentEntry> = deploymentsLabelled(LABELS.bundle);

/** Of a GitRepo or a HelmOp. */
export interface SourceChildren {
  readonly deployments: Ledgered<DeploymentEntry>;
  readonly bundles: Ledgered<BundleEntry>;
}

function sourceChildren(label: string): SourceChildren {
  return {
    deployments: deploymentsLabelled(label),
    bundles: {
      kind: BUNDLE,
      link: byLabel(label),
      reduce: bundleEntry,
      isExpected: showsDeployments,
      children: TARGETING,
    },
  };
}

export const OF_GIT_REPO: SourceChildren = sourceChildren(LABELS.gitRepo);
export const OF_HELM_OP: SourceChildren = sourceChildren(LABELS.helmOp);

/** A Cluster counts a GitRepo or HelmOp only while it exists, and through a mapping that may be in any namespace. */
function owners(kind: Kind): Child {
  const link = byReference(({ metadata }) => {
    const owner = ownerOf(metadata.labels);
    return owner?.kind === kind.kind ? [owner] : [];
  }, "metadata");
  return { kind, link, anyNamespace: true, optional: kind === HELM_OP, digest: () => "exists" };
}

const IN_CLUSTER_NAMESPACE = byNamespace(({ status }) => String(fieldAt(status, "namespace") ?? ""));

export const CLUSTER_DEPLOYMENTS: Ledgered<ReturnType<typeof clusterDeploymentEntry>> = {
  ...DEPLOYMENTS,
  link: IN_CLUSTER_NAMESPACE,
  reduce: clusterDeploymentEntry,
  children: [owners(GIT_REPO), owners(HELM_OP)],
};

/** A group's status sums up its members' stored status, which may lag. Its verdict goes by their deployments. */
export const MEMBER_DEPLOYMENTS: Ledgered<Reported> = {
  ...DEPLOYMENTS,
  link: IN_CLUSTER_NAMESPACE,
  reduce: reportedEntry,
};

export const MEMBERS: Ledgered<ReturnType<typeof memberEntry>> = {
  kind: CLUSTER,
  link: bySelector(selectorOf),
  reduce: memberEntry,
  isExpected: ({ raw }) => showsChildren(raw),
  children: [MEMBER_DEPLOYMENTS],
};
