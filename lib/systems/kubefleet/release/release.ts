// A release is a snapshot and a run that is pinned to it. Nothing is written unless the run could begin.
import { UserError } from "../../../core/errors.ts";
import { apiVersionOf, describe, type KubeObject, refOf } from "../../../core/objects.ts";
import type { Finding, Write } from "../../../core/plan.ts";
import { metadataOnly } from "../../../core/schema.ts";
import { argumentFor, MEMBER_CLUSTER } from "../kinds.ts";
import { mayNotRead, notingRefusals } from "../refusals.ts";
import { Halt } from "../run/halt.ts";
import { planStages } from "../run/initialize.ts";
import { hasSucceeded, isFinal, pinnedIndex, stateOf } from "../run/progress.ts";
import { type Surroundings, stayingByCluster } from "../run/schedule.ts";
import { type Run, type Strategy, strategySchema } from "../run/schema.ts";
import { readLatestPolicies } from "../snapshots.ts";
import { refuseIfClaimed, underClaim } from "./claim.ts";
import { type History, type Users, unfinishedRuns } from "./history.ts";
import type { Decision, Hub, ReleaseRequest, ReleaseResult } from "./procedure.ts";
import { decideRollback, gatherRollback, type RollbackInputs } from "./rollback.ts";
import { decideSnapshot, gatherSnapshot, type SnapshotInputs } from "./snapshot.ts";
import { PART } from "./subject.ts";

/** A run's name is also the value of a label on its approval requests. */
const MAX_NAME_LENGTH = 63;
const RUN_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

interface ReleaseInputs {
  readonly request: ReleaseRequest;
  readonly source: SnapshotInputs | RollbackInputs;
  readonly world: Surroundings;
  readonly strategy: Strategy | undefined;
  readonly seesMembers: boolean;
  readonly nowMs: number;
}

export async function gatherRelease(request: ReleaseRequest, hub: Hub): Promise<ReleaseInputs> {
  const { runName, index, namespace } = request;
  if (runName !== undefined && (runName.length > MAX_NAME_LENGTH || !RUN_NAME.test(runName))) {
    throw new UserError(
      `"${runName}" cannot name a run. Give up to 63 lower-case letters, digits, inner hyphens and dots.`,
    );
  }
  const source = await (index === undefined ? gatherSnapshot(request, hub) : gatherRollback(request, index, hub));
  const { scope, placement } = source.history;
  const { reader, refused } = notingRefusals(hub.reader);
  const [strategy, policies, members] = await Promise.all([
    hub.reader.get(scope.strategy, strategySchema, { namespace, name: request.strategy }),
    readLatestPolicies(hub.reader, scope, placement.metadata),
    reader.list(MEMBER_CLUSTER, metadataOnly, { metadataOnly: true }),
  ]);
  const world = { placement, policies, members, bindings: source.users.bindings };
  return { request, source, world, strategy, seesMembers: refused.size === 0, nowMs: hub.nowMs };
}

/** Two releases at once choose the same name, so only one of them can create its run. */
function nextName({ placement }: History, { runs }: Users): string {
  const prefix = `${placement.metadata.name.slice(0, MAX_NAME_LENGTH - 10).replace(/[-.]+$/, "")}-`;
  const numbers = runs
    .map(({ metadata }) => (metadata.name.startsWith(prefix) ? metadata.name.slice(prefix.length) : ""))
    .filter((suffix) => /^\d{1,8}$/.test(suffix));
  return prefix + (numbers.reduce((highest, suffix) => Math.max(highest, Number(suffix)), 0) + 1);
}

/** Whether a pipeline that is run again finds its own run: going on, or done and not undone by a later one. */
function isSameRelease(run: Run, { request, world }: ReleaseInputs, snapshot: ReleaseResult["snapshot"]): boolean {
  const { placementName, stagedRolloutStrategyName } = run.spec;
  if (placementName !== request.name || stagedRolloutStrategyName !== request.strategy) return false;
  if (pinnedIndex(run) !== String(snapshot.index) || snapshot.created || run.metadata.deletionTimestamp) return false;
  if (!isFinal(run)) return stateOf(run) === "Run";
  const bindings = [...stayingByCluster(world.bindings).values()];
  return hasSucceeded(run.status) && bindings.every(({ spec }) => spec.resourceSnapshotName === snapshot.name);
}

function checkedStages({ request, world, strategy, seesMembers }: ReleaseInputs): ReleaseResult["stages"] {
  const plan = planStages(
    { placementName: request.name, stagedRolloutStrategyName: request.strategy },
    world,
    strategy,
  );
  if (!(plan instanceof Halt)) {
    return plan.layout.map(({ stage, members }) => ({
      name: stage.name,
      clusters: members.map(({ metadata }) => metadata.name),
    }));
  }
  if (plan.details.unstaged && !seesMembers) return undefined;
  const why =
    plan.verdict === "reject" ? `The run would be rejected: ${plan.why}` : `Try again after waiting for ${plan.why}`;
  throw new UserError(`${why}. Nothing was changed.`);
}

function newRun({ scope }: History, request: ReleaseRequest, name: string, index: number): KubeObject {
  return {
    apiVersion: apiVersionOf(scope.run),
    kind: scope.run.kind,
    metadata: { name, ...(request.namespace && { namespace: request.namespace }) },
    spec: {
      placementName: request.name,
      stagedRolloutStrategyName: request.strategy,
      resourceSnapshotIndex: String(index),
      state: "Run",
    },
  };
}

export function decideRelease(inputs: ReleaseInputs): Decision<ReleaseResult> {
  const { request, source, nowMs } = inputs;
  const { history, users } = source;
  const {
    writes,
    findings,
    result: snapshot,
  } = "selection" in source ? decideSnapshot(source) : decideRollback(source);
  const object = newRun(history, request, request.runName ?? nextName(history, users), snapshot.index);
  const run = refOf(object);

  const namesake = users.runs.find(({ metadata }) => metadata.name === run.name);
  if (namesake && !isSameRelease(namesake, inputs, snapshot)) {
    throw new UserError(`${describe(run)} already exists. Give another --name.`);
  }
  const rival = unfinishedRuns(history, users).find((other) => other !== namesake);
  if (rival) {
    throw new UserError(
      `${describe(refOf(rival.raw))} of this placement has not finished. Wait for it (rollcall wait ${argumentFor("sur", rival.metadata)}), or delete it.`,
    );
  }
  if (!namesake) refuseIfClaimed(history, users, run.name, nowMs);
  const stages = checkedStages(inputs);
  const message = `Whether every cluster is in a stage was not checked, as ${mayNotRead([MEMBER_CLUSTER])}.`;
  const unchecked: Finding[] = stages ? [] : [{ level: "warn", message }];
  const start: Write = { verb: "create", part: PART, kind: history.scope.run, object };
  const claim = { runName: run.name, masterName: snapshot.name, nowMs };
  return {
    ...(namesake ? { writes } : underClaim(history, [...writes, start], claim)),
    findings: [...findings, ...unchecked],
    result: { run, created: !namesake, snapshot, stages },
  };
}
