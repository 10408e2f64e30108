import * as z from "zod";
import { UserError } from "../../../core/errors.ts";
import type { Judge } from "../../../core/judge.ts";
import type { Fields, Kind, KubeObject } from "../../../core/objects.ts";
import { conditions, findCondition, listOf, struct, text } from "../../../core/schema.ts";
import { timestamp } from "../../../core/values.ts";
import { systemClock } from "../../../engine/clock.ts";
import { judgeOf } from "../../../engine/verdicts.ts";
import { updateRun } from "../../../systems/kubefleet/index.ts";
import { CLUSTER_SCOPE } from "../../../systems/kubefleet/kinds.ts";
import { releasing } from "../../../systems/kubefleet/release/index.ts";
import type { Catalog } from "../../../systems/kubefleet/release/procedure.ts";
import { perform } from "../../../views/release/perform.ts";
import { Awaited } from "../../../views/wait/awaited.ts";
import { untilSettled } from "../../../views/wait/until-settled.ts";
import type { Scene, Stage, View } from "../stage.ts";

const WAIT_TIMEOUT_MS = 60_000;
const members = { "member-a": "canary", "member-b": "prod", "member-c": "prod" };
const parent = { "kubernetes-fleet.io/parent-CRP": "api" };
const latest = { ...parent, "kubernetes-fleet.io/is-latest-snapshot": "true" };

function object(kind: string, metadata: KubeObject["metadata"], spec: Fields, status?: Fields): KubeObject {
  const group = kind === "MemberCluster" ? "cluster" : "placement";
  return { apiVersion: `${group}.kubernetes-fleet.io/v1beta1`, kind, metadata, spec, status };
}

function isTrue(type: string, observedGeneration = 1): Fields {
  return { type, status: "True", reason: type, observedGeneration, lastTransitionTime: timestamp(Date.now()) };
}

function binding(targetCluster: string): KubeObject {
  const spec = { state: "Scheduled", targetCluster, schedulingPolicySnapshotName: "api-0" };
  return object("ClusterResourceBinding", { name: `api-${targetCluster}`, labels: parent }, spec);
}

const placement = object(
  "ClusterResourcePlacement",
  { name: "api" },
  { resourceSelectors: [{ group: "", version: "v1", kind: "Namespace", name: "api" }], strategy: { type: "External" } },
);

/** What the hub holds once it has scheduled a placement whose rollout is left to a run. */
function scheduledPlacement(): KubeObject[] {
  const targetClusters = Object.keys(members).map((clusterName) => ({ clusterName, selected: true }));
  const inStage = (name: string): Fields => ({ name, labelSelector: { matchLabels: { env: name } } });
  return [
    ...Object.entries(members).map(([name, env]) => object("MemberCluster", { name, labels: { env } }, {})),
    placement,
    object(
      "ClusterSchedulingPolicySnapshot",
      { name: "api-0", labels: { ...latest, "kubernetes-fleet.io/policy-index": "0" } },
      {},
      { observedCRPGeneration: 1, conditions: [isTrue("Scheduled")], targetClusters },
    ),
    ...Object.keys(members).map(binding),
    object(
      "ClusterStagedUpdateStrategy",
      { name: "canary-first" },
      {
        stages: [
          { ...inStage("canary"), afterStageTasks: [{ type: "Approval" }] },
          { ...inStage("prod"), maxConcurrency: 2 },
        ],
      },
    ),
  ];
}

const run = object("ClusterStagedUpdateRun", { name: "api-v2" }, {});

const settings: KubeObject = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "settings", namespace: "api" },
  data: { version: "2" },
};

/** The kinds that the scene's namespace has. A cluster in memory cannot be asked. */
const kinds: Kind[] = [
  { group: "", version: "v1", kind: "Namespace", plural: "namespaces", namespaced: false },
  { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true },
];
const catalog: Catalog = { preferred: async () => kinds, at: async () => kinds };

const conditionsSchema = struct({ conditions });
const runSchema = struct({
  conditions,
  stagesStatus: listOf(z.object({ stageName: text, clusters: listOf(conditionsSchema) })),
});

const placementSchema = struct({ placementStatuses: listOf(conditionsSchema) });

function share(clusters: readonly z.output<typeof conditionsSchema>[], type: string): string {
  const having = clusters.filter(({ conditions }) => findCondition(conditions, type)?.status === "True");
  return `${having.length}/${clusters.length}`;
}

const snapshotSchema = struct({
  selectedResources: listOf(z.object({ kind: text, metadata: struct({ name: text }) })),
});

function content({ spec }: KubeObject): View {
  const names = snapshotSchema.parse(spec).selectedResources.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  return { text: names.join(", "), good: true };
}

function availability({ status }: KubeObject): View {
  const available = share(placementSchema.parse(status).placementStatuses, "Available");
  const overall = findCondition(conditionsSchema.parse(status).conditions, "ClusterResourcePlacementAvailable");
  return { text: `Available on ${available} clusters`, good: overall?.status === "True" };
}

function stages({ status }: KubeObject): View {
  const { stagesStatus, conditions } = runSchema.parse(status);
  const progress = stagesStatus.map(({ stageName, clusters }) => `${stageName} ${share(clusters, "Succeeded")}`);
  const state = findCondition(conditions, "Progressing")?.reason?.replace("UpdateRun", "");
  return { text: [...progress, state].join(", "), good: state === "Succeeded" };
}

/** A member's agent waits for the run to release its binding, then reports. */
async function becomeAvailable(stage: Stage, member: string): Promise<void> {
  const stored = ({ status }: KubeObject): Fields[] => conditionsSchema.parse(status).conditions;
  const released = await stage.read(binding(member), (object) => stored(object).length > 0);
  const reports = ["Overridden", "WorkSynchronized", "Applied", "Available"].map((type) =>
    isTrue(type, released.metadata.generation),
  );
  await stage.setStatus(released, { conditions: [...stored(released), ...reports] });
}

async function waitForRun({ cluster }: Stage, milestone?: string): Promise<void> {
  const awaited = [new Awaited(judgeOf([updateRun], CLUSTER_SCOPE.run) as Judge, run.metadata.name, { milestone })];
  const look = { source: cluster, hub: "demo", nowMs: systemClock.now() };
  const { result, items } = await untilSettled({ ...look, awaited, clock: systemClock, timeoutMs: WAIT_TIMEOUT_MS });
  if (result !== "ready") throw new UserError(`The demo stopped: its run is not ready. ${items[0]?.message ?? ""}`);
}

export const stagedRun: Scene = {
  title: "KubeFleet: a release goes to its canary, and waits for approval",
  async play(stage) {
    const setting = { cluster: stage.cluster, catalog, clock: systemClock };
    await stage.createAll([settings, ...scheduledPlacement()]);

    stage.narrate("$ rollcall release crp/api --strategy canary-first --name api-v2");
    const release = { kind: CLUSTER_SCOPE.placement, name: "api", strategy: "canary-first", runName: "api-v2" };
    const { snapshot } = (await perform(releasing.release, release, setting)).result;
    await stage.show(object("ClusterResourceSnapshot", { name: snapshot.name }, {}), content, "ConfigMap");

    stage.narrate("$ rollcall wait csur/api-v2 --for approval");
    await becomeAvailable(stage, "member-a");
    await waitForRun(stage, "approval");
    await stage.show(run, stages, "Waiting");
    await stage.show(placement, availability, "1/3");

    stage.narrate("$ rollcall approve csur/api-v2");
    await perform(releasing.approve, { kind: CLUSTER_SCOPE.run, name: "api-v2" }, setting);
    await stage.show(run, stages, "Progressing");

    stage.narrate("$ rollcall wait csur/api-v2");
    for (const member of ["member-b", "member-c"]) await becomeAvailable(stage, member);
    await waitForRun(stage);
    await stage.show(run, stages, "Succeeded");
    await stage.show(placement, availability, "3/3");
  },
};
