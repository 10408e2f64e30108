// Every pass checks that the world still is what the run was planned for, and that its status makes sense.
import { sameValue } from "../../../core/values.ts";
import { Halt, reject } from "./halt.ts";
import { layOut, type StageLayout } from "./layout.ts";
import { concurrencyOf, hasStarted, hasSucceeded, isInFlight, pinnedIndex, stagesOf, statusOf } from "./progress.ts";
import { type Policy, policyOf, type Schedule, type Surroundings, scheduleOf } from "./schedule.ts";
import type { Run, StageStatus } from "./schema.ts";

function policyChange({ status }: Run, { applyStrategy, index, wanted }: Policy): string | undefined {
  const { appliedStrategy, policySnapshotIndexUsed, policyObservedClusterCount } = status;
  if (!sameValue(applyStrategy, appliedStrategy)) return "the placement's apply strategy has changed";
  if (index !== policySnapshotIndexUsed) return `policy snapshot ${index} has replaced ${policySnapshotIndexUsed}`;
  if (wanted !== undefined && wanted !== policyObservedClusterCount) {
    return `the placement now asks for ${wanted} clusters instead of ${policyObservedClusterCount}`;
  }
  return undefined;
}

function stageChange({ stage, members }: StageLayout, stored: StageStatus | undefined): string | undefined {
  const types = (tasks: readonly { type: string }[]): string[] => tasks.map(({ type }) => type);
  if (
    stored?.stageName !== stage.name ||
    !sameValue(types(stored.beforeStageTaskStatus), types(stage.beforeStageTasks)) ||
    !sameValue(types(stored.afterStageTaskStatus), types(stage.afterStageTasks))
  ) {
    return `the status of stage ${stage.name} does not fit the strategy`;
  }
  const planned = stored.clusters.map(({ clusterName }) => clusterName);
  const actual = members.map(({ metadata }) => metadata.name);
  if (!sameValue(planned, actual)) return `the clusters of stage ${stage.name}, or their order, have changed`;
  const inFlight = stored.clusters.filter(isInFlight).length;
  const limit = concurrencyOf(stage, planned.length);
  return inFlight > limit
    ? `stage ${stage.name} has ${inFlight} clusters in flight, over its limit of ${limit}`
    : undefined;
}

function hasBegun(stage: StageStatus): boolean {
  return stage.conditions.length > 0 || stage.clusters.some(hasStarted);
}

function impossibleOrder(stages: readonly StageStatus[]): string | undefined {
  let active: StageStatus | undefined;
  for (const stage of stages) {
    const { stageName, clusters } = stage;
    if (statusOf(stage, "Succeeded") === "False") return `stage ${stageName} has failed`;
    if (active && hasBegun(stage)) return `stage ${stageName} began before stage ${active.stageName} had finished`;
    if (!hasSucceeded(stage)) active ??= stage;
    else if (!clusters.every(hasSucceeded)) return `stage ${stageName} has finished with an unfinished cluster`;
  }
  return undefined;
}

function statusProblem(run: Run, layout: readonly StageLayout[], schedule: Schedule): string | undefined {
  const { stagesStatus, deletionStageStatus: deletion } = run.status;
  if (!deletion || !pinnedIndex(run) || stagesStatus.length !== layout.length) {
    return "the status lacks part of what initialization records";
  }
  const listed = new Set(deletion.clusters.map(({ clusterName }) => clusterName));
  const unlisted = [...schedule.leaving.keys()].find((cluster) => !listed.has(cluster));
  if (unlisted !== undefined) return `cluster ${unlisted} was unscheduled after the run was initialized`;
  const changed = layout.map((stage, index) => stageChange(stage, stagesStatus[index])).find(Boolean);
  return changed ?? impossibleOrder([...stagesStatus, deletion]);
}

export function validate(run: Run, world: Surroundings): Schedule | Halt {
  const policy = policyOf(run.spec.placementName, world);
  if (policy instanceof Halt) return policy;
  // Before the bindings: after a change they name the old snapshot for a while, which alone would only mean waiting.
  const change = policyChange(run, policy);
  if (change) return reject(change);
  const schedule = scheduleOf(world.bindings, policy);
  if (schedule instanceof Halt) return schedule;
  const layout = layOut(stagesOf(run), world.members, schedule);
  if (layout instanceof Halt) return layout;
  const problem = statusProblem(run, layout, schedule);
  return problem ? reject(problem) : schedule;
}
