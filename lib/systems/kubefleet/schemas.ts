// The objects that both runs and placement status read.

import * as z from "zod";
import {
  conditions,
  count,
  flag,
  listOf,
  metadata,
  type metadataOnly,
  optional,
  type Seen,
  struct,
  text,
} from "../../core/schema.ts";

export const anyFields = z.record(z.string(), z.unknown());

export type Named = Seen<z.output<typeof metadataOnly>>;

export const namespacedName = z.object({ name: text, namespace: text });
export const resourceId = z.object({ group: text, version: text, kind: text, name: text });
export const applyStrategy = optional(z.looseObject({ type: z.string().nullish() }));

const policy = struct({ placementType: text, numberOfClusters: count, clusterNames: listOf(z.string()) });

export const placementSchema = z.object({
  metadata,
  spec: struct({
    policy,
    resourceSelectors: listOf(resourceId),
    statusReportingScope: text,
    strategy: struct({ type: text, applyStrategy }),
  }),
  status: struct({
    conditions,
    observedResourceIndex: text,
    selectedResources: listOf(z.looseObject({ group: text, kind: text, name: text })),
    placementStatuses: listOf(z.looseObject({ clusterName: text, conditions })),
  }),
});
export type Placement = Seen<z.output<typeof placementSchema>>;

export function isExternal(placement: Pick<Placement, "spec">): boolean {
  return placement.spec.strategy.type === "External";
}

export const policySnapshotSchema = z.object({
  metadata,
  spec: struct({ policy }),
  status: struct({
    conditions,
    observedCRPGeneration: count,
    targetClusters: listOf(z.object({ clusterName: text, selected: flag, reason: text })),
  }),
});
export type PolicySnapshot = Seen<z.output<typeof policySnapshotSchema>>;

export const bindingSchema = z.object({
  metadata,
  spec: struct({
    state: text,
    targetCluster: text,
    resourceSnapshotName: text,
    schedulingPolicySnapshotName: text,
    clusterResourceOverrideSnapshots: listOf(z.string()),
    resourceOverrideSnapshots: listOf(namespacedName),
    applyStrategy,
  }),
  status: struct({
    conditions,
    failedPlacements: listOf(z.unknown()),
    driftedPlacements: listOf(z.unknown()),
    diffedPlacements: listOf(z.unknown()),
  }),
});
export type Binding = Seen<z.output<typeof bindingSchema>>;
