import { expect, test } from "vitest";
import { describe } from "../../../../lib/core/objects.ts";
import { declarationsOf, type System } from "../../../../lib/core/system.ts";
import { type EventType, Router } from "../../../../lib/engine/watcher/router.ts";
import { placementStatus, updateRun } from "../../../../lib/systems/kubefleet/index.ts";
import { condition, envelopeWork, hub, member, stage } from "../../../support/kubefleet.ts";
import { settledHub } from "../../../support/memory-hub.ts";
import type { Json } from "../../../support/sandbox.ts";

const web = hub();
const twin = hub("web", "team");
const [ams, gate] = [web.binding("ams"), web.request("before", "prod")];
const stages = [stage("canary"), stage("prod", { beforeStageTasks: [{ type: "Approval" }] })];
const [RUN, NEW_RUN] = ["ClusterStagedUpdateRun web", "StagedUpdateRun team/web"];

/** A run in flight, a rejected one, and a namespaced one that waits for a snapshot. */
async function routes({ parts }: System, type: EventType, target: Json, change?: Json): Promise<string[]> {
  const world = await settledHub(
    ...[web, twin].flatMap((of) => [...of.scheduled({ ams: "canary" }), of.strategy(...stages), of.run()]),
    twin.snapshot(0, { isLatest: false }),
    web.run({ resourceSnapshotIndex: "9" }, "rejected"),
    envelopeWork("ams", "first", "quota"),
  );
  const router = new Router(declarationsOf(parts), undefined, ({ message }) => expect.fail(message));
  for (const object of world.cluster.objects()) router.learn(object);
  const object = change ? world.patch(target, change) : target;
  return router.route(type, object).map(describe);
}

const reports = (type: string) => ({
  status: { conditions: ["RolloutStarted", type].map((name) => condition(name, "True", 2)) },
});

test.each<[string, EventType, Json, Json, string[]]>([
  ["a binding that becomes available", "MODIFIED", ams, reports("Available"), [RUN]],
  ["a binding on its way there", "MODIFIED", ams, reports("Applied"), []],
  ["a binding that loses RolloutStarted", "MODIFIED", ams, { status: null }, [RUN]],
  ["a binding that loses its label", "MODIFIED", ams, { metadata: { labels: null } }, [RUN]],
  ["a deleted binding", "DELETED", twin.binding("ams"), undefined, [NEW_RUN]],
  ["another placement's binding", "ADDED", hub("shop").binding("ams"), undefined, []],
  ["an edited placement", "MODIFIED", web.placement(), { spec: { revisionHistoryLimit: 2 } }, [RUN]],
  ["a placement's status", "MODIFIED", web.placement(), { status: null }, []],
  ["a policy's status", "MODIFIED", web.policy([]), { status: null }, [RUN]],
  ["a snapshot for a run that has one", "ADDED", web.snapshot(1), undefined, []],
  ["a snapshot for a run that waits", "ADDED", twin.snapshot(1), undefined, [NEW_RUN]],
  ["a deleted request", "DELETED", gate, undefined, [RUN]],
  ["a heartbeat", "MODIFIED", member("ams", {}), { status: { agentStatus: [] } }, []],
  ["a relabelled cluster", "MODIFIED", member("ams", {}), { metadata: { labels: { env: "prod" } } }, [RUN, NEW_RUN]],
])("update-run: %s", async (_, type, target, change, expected) => {
  expect(await routes(updateRun, type, target, change)).toEqual(expected);
});

const mirror = {
  ...web.placement(),
  kind: "ClusterResourcePlacementStatus",
  metadata: { name: "web", namespace: "web" },
};

test.each<[string, EventType, Json, string[]]>([
  ["a binding", "MODIFIED", ams, ["ClusterResourcePlacement web"]],
  ["a namespaced snapshot", "ADDED", twin.snapshot(1), ["ResourcePlacement team/web"]],
  ["a deleted mirror", "DELETED", mirror, ["ClusterResourcePlacement web"]],
  [
    "a second Work",
    "ADDED",
    envelopeWork("ams", "second", "quota"),
    ["Work fleet-member-ams/second", "Work fleet-member-ams/first"],
  ],
])("placement-status: %s", async (_, type, object, expected) => {
  expect(await routes(placementStatus, type, object)).toEqual(expected);
});
