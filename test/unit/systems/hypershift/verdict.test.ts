import { describe, expect, test, vi } from "vitest";
import { declarationsOf, judgesOf } from "../../../../lib/core/system.ts";
import { Router } from "../../../../lib/engine/watcher/router.ts";
import { controlPlaneVersion } from "../../../../lib/systems/hypershift/index.ts";
import {
  component,
  controlPlane,
  entry,
  hostedCluster,
  release,
  releases,
  tagOf,
} from "../../../support/hypershift.ts";
import { asDump, judged } from "../../../support/judged.ts";
import { edited, TERMINATING } from "../../../support/rollout.ts";

const judges = judgesOf(controlPlaneVersion({ releases: releases("4.20.0", "4.21.0") }));
const TIME = "2026-03-01T00:00:00Z";
const cluster = hostedCluster("dune.eu", tagOf("4.21.0"));
const plane = controlPlane("dune.eu", tagOf("4.21.0"), { metadata: { generation: 2 } });
const etcd = (version, seen = 2) => component("dune.eu", "etcd", version, { seen });

function completedAt(version, observedGeneration) {
  const history = [entry(version, "Completed", TIME, TIME)];
  return edited(plane, { status: { controlPlaneVersion: { desired: release(version), history, observedGeneration } } });
}

test.each([
  ["no control plane", [cluster], "ControlPlaneMissing"],
  ["a control plane at the old image", [cluster, controlPlane("dune.eu", tagOf("4.20.0"))], "ReleaseNotPropagated"],
  ["no components", [cluster, plane], "ComponentsPending"],
  ["the last release's Completed entry", [cluster, completedAt("4.20.0", 1), etcd("4.20.0")], "ComponentsPending"],
  ["an entry from an earlier generation", [cluster, completedAt("4.21.0", 1), etcd("4.21.0", 1)], "ComponentsPending"],
  ["all components done, and no stored field", [cluster, plane, etcd("4.21.0")], "Completed"],
  ["a current Completed entry", [cluster, completedAt("4.21.0", 2)], "Completed"],
  [
    "controlPlaneRelease before release",
    [edited(cluster, { spec: { controlPlaneRelease: { image: tagOf("4.20.0") } } }), plane, etcd("4.21.0")],
    "ReleaseNotPropagated",
  ],
  ["deletion", [edited(cluster, TERMINATING), plane], "Deleting"],
])("%s", async (_, objects, reason) => {
  expect(await judged(judges, objects)).toMatchObject({
    state: reason,
    health: reason === "Completed" ? "ready" : "waiting",
  });
});

test("the message names the first components that hold the upgrade back", async () => {
  const old = ["d", "c", "b"].map((name) => component("dune.eu", name, "4.20.0"));
  const rolling = component("dune.eu", "a", "4.21.0", { complete: false });
  expect((await judged(judges, [cluster, plane, ...old, rolling, etcd("4.21.0")])).message).toBe(
    "4.21.0: 1 of 5 components done; a is rolling out (WaitingForRolloutComplete), b is at 4.20.0, c is at 4.20.0, and 1 more",
  );
});

test("the registry is asked only if the status does not name the release", async () => {
  const registry = vi.fn().mockRejectedValue(new Error("it is down"));
  const asking = judgesOf(controlPlaneVersion({ registry }));
  expect((await judged(asking, [cluster, completedAt("4.21.0", 2)])).health).toBe("ready");
  expect(registry).not.toHaveBeenCalled();
  expect(await judged(asking, [cluster, plane, etcd("4.21.0")])).toMatchObject({
    health: "unknown",
    state: "ReleaseUnresolved",
    changesAt: 60_000,
  });
});

const condition = (type, status) => ({ type, status, reason: "Why", message: "in detail", lastTransitionTime: TIME });
const having = (object, ...conditions) => edited(object, { status: { conditions } });
const finished = [completedAt("4.21.0", 2), etcd("4.21.0")];
const reported = (state, image = tagOf("4.21.0")) => ({
  desired: { version: "4.21.0", image },
  history: [{ state, version: "4.21.0", image, startedTime: TIME, completionTime: null }],
});

describe("conditions", () => {
  test.each([
    ["Available", "False", "failed", "Unavailable"],
    ["Degraded", "True", "failed", "Degraded"],
    ["ValidConfiguration", "False", "failed", "ConditionFailed"],
    ["ValidReleaseImage", "False", "failed", "ConditionFailed"],
    ["EtcdAvailable", "False", "failed", "ConditionFailed"],
    ["EtcdRecoveryActive", "True", "failed", "ConditionFailed"],
    ["ReconciliationSucceeded", "False", "failed", "ConditionFailed"],
    ["Available", "Unknown", "unknown", "AvailabilityUnknown"],
  ])("%s=%s is %s, on either object and told once", async (type, status, health, state) => {
    const fault = condition(type, status);
    const unwell = having(finished[0], fault);
    for (const objects of [
      [having(cluster, fault), ...finished],
      [having(cluster, fault), unwell, finished[1]],
      [cluster, unwell, finished[1]],
      [unwell, finished[1]],
    ]) {
      const message = `condition ${type}: Why: in detail`;
      expect(await judged(judges, objects)).toMatchObject({ health, state, message, since: TIME, causes: [{ state }] });
    }
  });

  test.each([
    ["ValidAWSKMSConfig", "Unknown"],
    ["ExternalDNSReachable", "Unknown"],
    ["ValidKubeVirtInfraNetworkMTU", "False"],
    ["ClusterVersionUpgradeable", "False"],
    ["ClusterVersionProgressing", "True"],
    ["ReconciliationActive", "False"],
  ])("%s=%s is no fault", async (type, status) => {
    const objects = [having(cluster, condition(type, status)), ...finished];
    expect(await judged(judges, objects)).toMatchObject({ health: "ready", causes: [] });
  });

  test("the data plane's count once it has been up", async () => {
    const failing = having(cluster, condition("ClusterVersionSucceeding", "False"));
    const healthAt = async (state) =>
      (await judged(judges, [edited(failing, { status: { version: reported(state) } }), ...finished])).health;
    expect([await healthAt("Partial"), await healthAt("Completed")]).toEqual(["ready", "failed"]);
  });

  test("an edit that HyperShift has not seen is waited for", async () => {
    const seen = having(cluster, { ...condition("ReconciliationSucceeded", "True"), observedGeneration: 1 });
    const objects = [edited(seen, { metadata: { generation: 2 } }), ...finished];
    expect(await judged(judges, objects)).toMatchObject({ health: "waiting", state: "GenerationNotObserved" });
  });

  test("a component that is down fails a finished release", async () => {
    const down = having(etcd("4.21.0"), condition("Available", "False"));
    expect(await judged(judges, [cluster, finished[0], down])).toMatchObject({
      health: "failed",
      message: "component etcd: in detail",
      counts: { components: 1, componentsFailed: 1 },
    });
  });
});

describe("a release without components", () => {
  test.each([
    ["Completed", tagOf("4.21.0"), "ready"],
    ["Partial", tagOf("4.21.0"), "waiting"],
    ["Completed", tagOf("4.20.0"), "unknown"],
  ])("status.version %s at %s is %s", async (state, image, health) => {
    const own = edited(cluster, { status: { version: reported(state, image) } });
    const itsPlane = edited(plane, { status: { version: "4.21.0", versionStatus: reported(state, image) } });
    for (const objects of [[own, itsPlane], [itsPlane]]) {
      expect((await judged(judgesOf(controlPlaneVersion({})), objects, asDump(objects))).health).toBe(health);
    }
  });

  test("is not what a dump without components shows", async () => {
    const objects = [finished[0]];
    expect((await judged(judges, objects, asDump(objects))).message).toContain("no ControlPlaneComponent");
  });
});

test("an upgrade tells since when it has run only if that is recorded", async () => {
  const history = [entry("4.21.0", "Partial", TIME)];
  const begun = edited(plane, { status: { controlPlaneVersion: { history } } });
  const told = { revision: "4.21.0", counts: { components: 1, componentsReady: 0 }, versions: [{ state: "Partial" }] };
  expect(await judged(judges, [cluster, begun, etcd("4.20.0")])).toMatchObject({ ...told, since: TIME });
  expect(await judged(judges, [cluster, plane, etcd("4.20.0")])).toMatchObject({ ...told, since: undefined });
});

test("a component's event reaches the cluster as well as the control plane", () => {
  const { parts } = controlPlaneVersion({});
  const router = new Router(declarationsOf(parts), undefined, expect.fail);
  for (const object of [cluster, plane]) router.learn(object);
  const routes = router.route("MODIFIED", etcd("4.21.0"));
  expect(routes.map(({ kind }) => kind)).toEqual(["HostedControlPlane", "HostedCluster"]);
});
