import { expect, test, vi } from "vitest";
import { hostedClusterJudge } from "../../../../lib/systems/hypershift/verdict.ts";
import {
  component,
  controlPlane,
  entry,
  hostedCluster,
  release,
  releases,
  tagOf,
} from "../../../support/hypershift.ts";
import { verdictOn } from "../../../support/passes.ts";
import { edited, TERMINATING } from "../../../support/rollout.ts";

const judges = [hostedClusterJudge({ releases: releases("4.20.0", "4.21.0") })];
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
  expect(await verdictOn(judges, objects)).toMatchObject({ reason, settled: reason === "Completed" });
});

test("the message names the first components that hold the upgrade back", async () => {
  const old = ["d", "c", "b"].map((name) => component("dune.eu", name, "4.20.0"));
  const rolling = component("dune.eu", "a", "4.21.0", { complete: false });
  expect((await verdictOn(judges, [cluster, plane, ...old, rolling, etcd("4.21.0")])).message).toBe(
    "4.21.0: 1 of 5 components done; a is rolling out (WaitingForRolloutComplete), b is at 4.20.0, c is at 4.20.0, and 1 more",
  );
});

test("the registry is asked only if the status does not name the release", async () => {
  const registry = vi.fn().mockRejectedValue(new Error("it is down"));
  const asking = [hostedClusterJudge({ registry })];
  expect((await verdictOn(asking, [cluster, completedAt("4.21.0", 2)])).settled).toBe(true);
  expect(registry).not.toHaveBeenCalled();
  expect((await verdictOn(asking, [cluster, plane, etcd("4.21.0")])).reason).toBe("ReleaseUnresolved");
});
