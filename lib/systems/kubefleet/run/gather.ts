// A pass reads a fixed number of lists and objects, however many clusters the run has. All reads are consistent:
// failure is for good, and a stale binding would look like a takeover.

import type { ObjectReader } from "../../../core/reader.ts";
import { metadataOnly } from "../../../core/schema.ts";
import { KEY, MEMBER_CLUSTER, type Scope } from "../kinds.ts";
import { bindingSchema, type Named, placementSchema } from "../schemas.ts";
import { childrenOf, indexOf, readContent, readLatestPolicies, readSnapshotNames } from "../snapshots.ts";
import { Halt } from "./halt.ts";
import { chooseSnapshot, type Sources } from "./initialize.ts";
import { readLatestOverrides } from "./overrides.ts";
import { activeStage, isApproved, isFinal, isInitialized, placementOf, stateOf } from "./progress.ts";
import type { Surroundings } from "./schedule.ts";
import { type Request, type Run, requestSchema, strategySchema } from "./schema.ts";

export type RunInputs = { readonly scope: Scope; readonly run: Run } & (
  | { readonly phase: "deleted"; readonly requests: readonly Named[] }
  | { readonly phase: "final" }
  | { readonly phase: "new"; readonly world: Surroundings; readonly sources: Sources }
  | { readonly phase: "initialized"; readonly world: Surroundings; readonly requests: readonly Request[] }
);

export type UnfinishedInputs = Extract<RunInputs, { phase: "new" | "initialized" }>;

async function readSurroundings(reader: ObjectReader, scope: Scope, run: Run): Promise<Surroundings> {
  const of = placementOf(run);
  // In the order in which KubeFleet writes them, so that none is older than the one before.
  const placement = of.name ? await reader.get(scope.placement, placementSchema, of) : undefined;
  const policies = await readLatestPolicies(reader, scope, of);
  const bindings = await reader.list(scope.binding, bindingSchema, { ...childrenOf(of), unpaged: true });
  const members = await reader.list(MEMBER_CLUSTER, metadataOnly, { metadataOnly: true, unpaged: true });
  return { placement, policies, bindings, members };
}

async function readSources(reader: ObjectReader, scope: Scope, run: Run): Promise<Sources> {
  const of = placementOf(run);
  const name = run.spec.stagedRolloutStrategyName;
  const [strategy, snapshots, overrides] = await Promise.all([
    name ? reader.get(scope.strategy, strategySchema, { namespace: of.namespace, name }) : undefined,
    readSnapshotNames(reader, scope, of),
    readLatestOverrides(reader),
  ]);
  const master = chooseSnapshot(run, snapshots);
  const parts = await readContent(reader, scope, of, master instanceof Halt ? [] : [indexOf(master)]);
  return { strategy, snapshots, parts, overrides };
}

/** The requests, two at most, that the active stage may be waiting for. */
export async function readRequests(reader: ObjectReader, scope: Scope, run: Run): Promise<Request[]> {
  const stage = activeStage(run.status.stagesStatus);
  if (!stage || stateOf(run) !== "Run") return [];
  const { namespace } = run.metadata;
  const requests = await Promise.all(
    [...stage.beforeStageTaskStatus, ...stage.afterStageTaskStatus]
      .filter((task) => task.approvalRequestName && !isApproved(task))
      .map((task) => reader.get(scope.request, requestSchema, { namespace, name: task.approvalRequestName })),
  );
  return requests.filter((request) => request !== undefined);
}

export async function gatherRun(scope: Scope, run: Run, reader: ObjectReader): Promise<RunInputs> {
  const { name, namespace, deletionTimestamp } = run.metadata;
  if (deletionTimestamp) {
    const query = { namespace, selector: { matchLabels: { [KEY.run]: name } }, metadataOnly: true };
    return { scope, run, phase: "deleted", requests: await reader.list(scope.request, metadataOnly, query) };
  }
  return isFinal(run) ? { scope, run, phase: "final" } : gatherUnfinished(scope, run, reader);
}

export async function gatherUnfinished(scope: Scope, run: Run, reader: ObjectReader): Promise<UnfinishedInputs> {
  const world = await readSurroundings(reader, scope, run);
  return isInitialized(run)
    ? { scope, run, phase: "initialized", world, requests: await readRequests(reader, scope, run) }
    : { scope, run, phase: "new", world, sources: await readSources(reader, scope, run) };
}
