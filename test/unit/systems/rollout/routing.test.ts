import { expect, test } from "vitest";
import { declarationsOf } from "../../../../lib/core/system.ts";
import { Router } from "../../../../lib/engine/watcher/router.ts";
import { rolloutGate } from "../../../../lib/systems/rollout/index.ts";
import {
  controllerRevision,
  daemonSet,
  deployment,
  edited,
  endpointSlice,
  kueue,
  pod,
  replicaSet,
  stampedBy,
  statefulSet,
} from "../../../support/rollout.ts";

const web = edited(deployment("web"), { metadata: { annotations: { "kube-rollcall/service": "front" } } });
const manager = edited(deployment("manager"), stampedBy(kueue()));
const ungated = edited(deployment("batch"), { metadata: { labels: null } });
const [db, agent] = [statefulSet("db"), daemonSet("agent")];
const adopted = edited(replicaSet(web), { metadata: { name: "legacy" } });
const disowned = (object) => edited(object, { metadata: { ownerReferences: null } });
const stale = edited(ungated, { metadata: { name: "stale" }, status: { conditions: [{ type: "RolloutSettled" }] } });

test.each([
  ["a Deployment's pod", "MODIFIED", pod(replicaSet(web)), ["web"]],
  ["a pod whose ReplicaSet is gone", "DELETED", pod(replicaSet(web, 7)), ["web"]],
  ["a pod of an adopted ReplicaSet", "ADDED", pod(adopted), ["web"]],
  ["a pod that has just been released", "MODIFIED", disowned(pod(replicaSet(web))), ["web"]],
  ["a StatefulSet's pod", "ADDED", pod(db), ["db"]],
  ["a DaemonSet's revision", "ADDED", controllerRevision(agent), ["agent"]],
  ["a slice of its Service", "MODIFIED", endpointSlice("front", []), ["web"]],
  ["the Kueue object", "MODIFIED", kueue(2), ["cluster", "manager"]],
  ["a condition left behind by a removed label", "ADDED", stale, ["stale"]],
  ["a pod of Kueue's manager", "MODIFIED", pod(replicaSet(manager)), ["manager", "cluster"]],
  ["a pod of another workload", "MODIFIED", pod(replicaSet(ungated)), []],
  ["a pod of a namesake in another namespace", "ADDED", edited(pod(db), { metadata: { namespace: "other" } }), []],
  ["another workload", "MODIFIED", ungated, []],
  ["a slice of another Service", "MODIFIED", endpointSlice("back", []), []],
])("%s", (_, type, object, targets) => {
  const router = new Router(declarationsOf(rolloutGate.parts), undefined, expect.fail);
  for (const known of [web, manager, ungated, db, agent, adopted, kueue(), pod(replicaSet(web))]) router.learn(known);
  expect([...new Set(router.route(type, object).map(({ name }) => name))]).toEqual(targets);
});
