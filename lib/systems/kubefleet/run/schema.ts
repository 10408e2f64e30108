import * as z from "zod";
import { conditions, count, listOf, metadata, optional, type Seen, struct, text } from "../../../core/schema.ts";
import { labelSelector } from "../../../core/selector.ts";
import { anyFields, applyStrategy, namespacedName } from "../schemas.ts";

const task = z.object({ type: text, waitTime: text });
export type Task = z.output<typeof task>;

const stage = z.object({
  name: text,
  labelSelector: optional(labelSelector),
  sortingLabelKey: text,
  maxConcurrency: optional(z.union([z.number(), z.string()])),
  beforeStageTasks: listOf(task),
  afterStageTasks: listOf(task),
});
export type Stage = z.output<typeof stage>;

const stages = z.object({ stages: listOf(stage) });
export const strategySchema = z.object({ metadata, spec: struct(stages.shape) });
export type Strategy = Seen<z.output<typeof strategySchema>>;

const taskStatus = z.looseObject({ type: text, approvalRequestName: text, conditions });
export type TaskStatus = z.output<typeof taskStatus>;

const clusterStatus = z.looseObject({
  clusterName: text,
  clusterResourceOverrideSnapshots: listOf(z.string()),
  resourceOverrideSnapshots: listOf(namespacedName),
  conditions,
});
export type ClusterStatus = z.output<typeof clusterStatus>;

const stageStatus = z.looseObject({
  stageName: text,
  startTime: text,
  endTime: text,
  clusters: listOf(clusterStatus),
  beforeStageTaskStatus: listOf(taskStatus),
  afterStageTaskStatus: listOf(taskStatus),
  conditions,
});
export type StageStatus = z.output<typeof stageStatus>;

export const runSchema = z.object({
  metadata,
  spec: struct({ placementName: text, stagedRolloutStrategyName: text, resourceSnapshotIndex: text, state: text }),
  status: struct({
    conditions,
    appliedStrategy: applyStrategy,
    policySnapshotIndexUsed: text,
    policyObservedClusterCount: count,
    resourceSnapshotIndexUsed: text,
    stagedUpdateStrategySnapshot: optional(stages),
    stagesStatus: listOf(stageStatus),
    deletionStageStatus: optional(stageStatus),
  }),
});
export type Run = Seen<z.output<typeof runSchema>>;

export const requestSchema = z.object({
  metadata,
  spec: struct({ parentStageRollout: text, targetStage: text }),
  status: struct({ conditions }),
});
export type Request = Seen<z.output<typeof requestSchema>>;

/** A strategy's spec with nothing dropped or defaulted, for the copy that a run keeps. */
export const verbatimStrategy = z.looseObject({
  stages: listOf(z.looseObject({ beforeStageTasks: listOf(anyFields), afterStageTasks: listOf(anyFields) })),
});
