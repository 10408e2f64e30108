// What the rules read of each Fleet kind.
import * as z from "zod";
import { conditions, count, flag, listOf, optional, struct, text, textMap } from "../../core/schema.ts";
import { labelSelector } from "../../core/selector.ts";
import { isFields } from "../../core/values.ts";

const metadata = z.object({
  name: z.string(),
  namespace: text,
  uid: text,
  resourceVersion: text,
  deletionTimestamp: text,
  labels: textMap,
});

/** For an object that is parsed later, or only once for all who read it. */
export const unparsed = z.object({});

/** One field of such an object. Undefined if anything on the way is missing or malformed. */
export function fieldAt(value: unknown, ...path: string[]): unknown {
  return path.reduce((node, key) => (isFields(node) ? node[key] : undefined), value);
}

/** Enough to know that an object exists. */
export const anyObject = z.object({ metadata });

const resourceId = z.object({ apiVersion: text, kind: text, namespace: text, name: text });
export type ResourceId = z.output<typeof resourceId>;

// These items are copied whole into parents, so they keep unknown fields and gain no defaults.
const word = z.string().nullish();
const yes = z.boolean().nullish();
const detail = z.looseObject({ apiVersion: word, kind: word, namespace: word, name: word });
export type Detail = z.output<typeof detail>;

const modified = detail.extend({ missing: yes, exist: yes, delete: yes, patch: word });
export type Modified = z.output<typeof modified>;

const nonReady = detail.extend({
  summary: z
    .looseObject({ state: word, error: yes, transitioning: yes, message: z.array(z.string()).nullish() })
    .nullish(),
});
export type NonReady = z.output<typeof nonReady>;

const summaryEntry = z.looseObject({
  name: word,
  bundleState: word,
  message: word,
  modifiedStatus: z.array(modified).nullish(),
  nonReadyStatus: z.array(nonReady).nullish(),
});

const summary = struct({
  desiredReady: count,
  ready: count,
  notReady: count,
  waitApplied: count,
  errApplied: count,
  outOfSync: count,
  modified: count,
  pending: count,
  nonReadyResources: listOf(summaryEntry),
});
export type Summary = z.output<typeof summary>;

const resourceCounts = struct({
  desiredReady: count,
  ready: count,
  waitApplied: count,
  modified: count,
  orphaned: count,
  missing: count,
  unknown: count,
  notReady: count,
});
export type ResourceCounts = z.output<typeof resourceCounts>;

const deploymentIds = {
  deploymentID: text,
  stagedDeploymentID: text,
  stagedOptions: z.unknown().optional(),
  valuesHash: text,
};
const agentReport = {
  appliedDeploymentID: text,
  ready: flag,
  nonModified: flag,
  incompleteState: flag,
  modifiedStatus: listOf(modified),
  nonReadyStatus: listOf(nonReady),
  resourceCounts,
};

/** All that a status reads of one. The library publishes it. */
export const bundleDeployment = z.object({
  metadata,
  spec: struct(deploymentIds),
  status: struct({
    ...agentReport,
    conditions: listOf(z.object({ type: z.string(), status: word, reason: word, message: word })),
    resources: listOf(resourceId),
  }),
});
export type BundleDeployment = z.output<typeof bundleDeployment>;

/** What a status and a verdict read of one, but for its resources, which are most of it and mostly its siblings'. */
export const leanDeployment = z.object({
  metadata: metadata.extend({ finalizers: listOf(z.string()) }),
  spec: struct({
    ...deploymentIds,
    paused: flag,
    offSchedule: flag,
    waitingForValues: flag,
    options: struct({ helm: struct({ version: text }) }),
  }),
  status: struct({ ...agentReport, conditions }),
});
export type LeanDeployment = z.output<typeof leanDeployment>;

export const deployedResources = z.object({ status: struct({ resources: listOf(resourceId) }) });

const partition = z.object({
  name: text,
  count,
  maxUnavailable: count,
  summary: struct({
    ready: count,
    modified: count,
    waitApplied: count,
    errApplied: count,
    outOfSync: count,
    nonReadyResources: listOf(z.object({ name: text, bundleState: text })),
  }),
});

export const bundle = z.object({
  metadata,
  // The rest of the spec holds the deployment options.
  spec: z.preprocess(
    (spec) => spec ?? {},
    z.looseObject({ paused: flag, valuesHash: text, rolloutStrategy: struct({ partitions: listOf(z.unknown()) }) }),
  ),
  status: struct({ conditions, maxUnavailablePartitions: count, partitions: listOf(partition) }),
});
export type Bundle = z.output<typeof bundle>;

/** An object of which only the conditions matter: a HelmOp, or a Bundle to its GitRepo. */
export const conditioned = z.object({ metadata, status: struct({ conditions }) });
export type Conditioned = z.output<typeof conditioned>;

export const gitRepo = z.object({
  metadata,
  spec: struct({ repo: text }),
  status: struct({ conditions, gitJobStatus: text }),
});
export type GitRepo = z.output<typeof gitRepo>;

export const cluster = z.object({
  metadata,
  spec: struct({ paused: flag }),
  status: struct({ conditions, namespace: text, agent: struct({ lastSeen: text }) }),
});
export type Cluster = z.output<typeof cluster>;

/** A Cluster to its groups. */
export const member = z.object({ metadata, status: struct({ summary, resourceCounts }) });

/** What the stored status of any parent says of how many children it has. */
export const storedCounts = struct({ summary: struct({ desiredReady: count }), clusterCount: count });

export const clusterGroup = z.object({
  metadata,
  spec: struct({ selector: optional(labelSelector) }),
  status: struct({ conditions }),
});
export type ClusterGroup = z.output<typeof clusterGroup>;

/** What a verdict reads of a GitRepo, a HelmOp and a Bundle alike. What its kind does not have is zero. */
export const observed = z.object({
  metadata: z.object({ generation: count }),
  spec: struct({ paused: flag, helm: optional(z.looseObject({ version: text })) }),
  status: struct({ observedGeneration: count, conditions }),
});
export type Observed = z.output<typeof observed>;
