// Faults of the API server and of the way to it. One process lives through each.
import { expect, test } from "vitest";
import { readiness, seed, untilIdle, untilTrue, untrue } from "../support/live-fleet.ts";
import { crdFiles } from "../support/sandbox.ts";
import { fleet, useRig } from "./rig.ts";

const { sandbox, relay, run, statusOf, changeAndDelete, compact, expectNoWrite } = useRig();

async function settledRun() {
  const running = run();
  await untilTrue(sandbox);
  await untilIdle(sandbox);
  return running;
}

test("the API server restarts", async () => {
  const running = await settledRun();

  await sandbox.apiServer.stop();
  await running.logged(/fleet-status keeps trying: Cannot reach the API server/);
  await sandbox.apiServer.start();
  await changeAndDelete();

  await untilTrue(sandbox);
  await running.logged(/fleet-status has recovered/);
});

test("etcd restarts", async () => {
  await settledRun();

  await sandbox.patch(fleet.deployment("b1", "c1"), readiness(false));
  await sandbox.etcd.restart();
  await expect.poll(async () => (await sandbox.request("GET", "/readyz")).status).toBe(200);
  await changeAndDelete();

  await untilTrue(sandbox);
});

test("history is compacted past the cursor, with deletions in the gap", async () => {
  await settledRun();
  const bundles = "/apis/fleet.cattle.io/v1alpha1/bundles";
  const cursor = (await sandbox.call("GET", bundles)).metadata.resourceVersion;

  relay.cut();
  await changeAndDelete();
  await compact();
  const resumed = () => sandbox.request("GET", `${bundles}?watch=1&timeoutSeconds=1&resourceVersion=${cursor}`);
  await expect.poll(async () => (await resumed()).text).toContain('"code":410');
  relay.restore();

  await untilTrue(sandbox);
});

test("every connection stalls without closing", async () => {
  await settledRun();

  relay.stall();
  await changeAndDelete();
  expect(await untrue(sandbox)).not.toEqual([]);

  await untilTrue(sandbox, 180_000);
});

test("connections that drop with nothing changed cost no write", async () => {
  const running = await settledRun();

  await expectNoWrite(async () => {
    relay.cut();
    await running.logged(/fleet-status keeps trying/);
    relay.restore();
    await running.logged(/fleet-status has recovered/);
  });
});

test("a CRD is removed, the other parts go on, and it is installed again", async () => {
  const running = await settledRun();

  await sandbox.call("DELETE", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clustergroups.fleet.cattle.io");
  await running.logged(/cluster-group off: .*clustergroups\.fleet\.cattle\.io is not installed/);
  await changeAndDelete();
  await expect.poll(() => statusOf(fleet.gitRepo())).toMatchObject({ display: { readyBundleDeployments: "7/8" } });

  await sandbox.installCrds(crdFiles("fleet"));
  await seed(sandbox, [fleet.group()]);
  await untilTrue(sandbox);
});

test("a whole system's CRDs are installed after the start", async () => {
  const running = run();
  await running.logged(/control-plane-version off/);

  await sandbox.installCrds(crdFiles("hypershift"));

  await running.logged(/watching 0 targets for control-plane-version/);
});
