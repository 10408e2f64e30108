// `rollcall run --write` beside Fleet with no policy. Fleet is the stand-in, or what ROLLCALL_OTHER_CONTROLLER starts.
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { COMMIT, CONTENT_NAME } from "../../lib/systems/fleet/kinds.ts";
import { runCli, spawnCli } from "../support/cli.ts";
import { type OtherController, startOtherController } from "../support/other-controller.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { commitOf, type StockHub, stockHub } from "../support/stock-hub.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet") });
let fleet: OtherController;
beforeAll(async () => {
  fleet = await startOtherController(sandbox);
});
afterAll(() => fleet.stop());

const cli = (namespace: string, ...args: string[]) =>
  runCli([...args, "-n", namespace], { kubeconfig: sandbox.kubeconfig });

async function rollcall(namespace: string) {
  const running = spawnCli(["run", "--write", "-n", namespace], { kubeconfig: sandbox.kubeconfig });
  onTestFinished(() => running.stop("SIGKILL").then(() => undefined));
  await running.logged(/watching \d+ targets for bundle/);
  return running;
}

/** Two bundles, ready on two clusters, as Fleet alone has left them. */
async function settledHub(namespace: string): Promise<StockHub> {
  const hub = await stockHub(sandbox, namespace, { c0: "prod", c1: "prod" });
  await Promise.all([hub.rollOut("web", 1), hub.rollOut("db", 1)]);
  await expect.poll(async () => (await cli(namespace, "diff")).code).toBe(0);
  return hub;
}

const stateOf = (hub: StockHub, object: Json) => async () => (await hub.statusOf(object)).display?.state;

test("Fleet's wording is no difference, and gets no write", async () => {
  const hub = await settledHub("calm");
  // One of the GitRepo's two bundles is ready on c0, so Fleet counts the GitRepo as ready there.
  await hub.report("web", "c0", "notReady");
  await expect.poll(stateOf(hub, hub.gitRepo())).toBe("NotReady");
  await hub.untilAtRest();
  const before = await hub.versions();

  const running = await rollcall("calm");
  const [diff, quirks, status, strictStatus] = await Promise.all([
    cli("calm", "diff"),
    cli("calm", "diff", "--quirks"),
    cli("calm", "status"),
    cli("calm", "status", "--quirks"),
  ]);
  await hub.untilAtRest();

  expect(await hub.versions()).toEqual(before);
  expect(running.stderr).not.toMatch(/patched|warning/);
  expect(diff).toMatchObject({ code: 0, stdout: expect.stringContaining("No differences") });
  expect(quirks).toMatchObject({ code: 1, stdout: expect.stringMatching(/resource-key-cleared.*ready-if-any/s) });
  expect(status.stdout).not.toContain("disagrees");
  expect(strictStatus.stdout).toContain("disagrees");
});

test("Fleet leaves a Cluster stale after drift, a missing resource or a failed apply, and Rollcall mends it", async () => {
  const hub = await settledHub("stale");
  const shown = () => Promise.all([hub.cluster("c0"), hub.allClusters].map((object) => stateOf(hub, object)()));
  await hub.report("web", "c0", "drift");
  await expect.poll(stateOf(hub, hub.bundle("web"))).toBe("Modified");
  expect(await shown()).toEqual([undefined, undefined]);
  expect(await cli("stale", "diff", "cluster/c0")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("cluster-lag"),
  });

  const running = await rollcall("stale");
  await expect.poll(shown).toEqual(["Modified", "Modified"]);
  for (const [outcome, state] of [["ready"], ["missing", "Modified"], ["ready"]] as const) {
    await hub.report("web", "c0", outcome);
    await expect.poll(shown).toEqual([state, state]);
  }
  await hub.commit("web", 2);
  await expect.poll(shown).toEqual(["WaitApplied", "WaitApplied"]);
  await hub.report("web", "c0", "failedApply");
  await expect.poll(shown).toEqual(["ErrApplied", "ErrApplied"]);

  await hub.untilAtRest();
  expect(running.stderr).not.toMatch(/warning/);
  expect((await hub.statusOf(hub.bundle("web"))).resourceKey).toBeUndefined();
  expect((await cli("stale", "diff")).code).toBe(0);
});

test("a canary that fails and heals: no gate passes early, and nobody fights over the Bundle", async () => {
  const hub = await stockHub(sandbox, "staged", { a0: "canary", a1: "canary", p0: "prod" });
  const partitions = ["canary", "prod"].map((env) => ({
    name: env,
    maxUnavailable: 1,
    clusterSelector: { matchLabels: { env } },
  }));
  const spec = { rolloutStrategy: { partitions } };
  const wait = (version: number, timeout: string) =>
    cli("staged", "wait", "gitrepo/apps", "--commit", commitOf(version), "-l", "env=prod", "--timeout", timeout);
  await hub.rollOut("web", 1, spec);
  const running = await rollcall("staged");

  await hub.commit("web", 2, spec);
  await hub.given("web", "a0");
  await hub.report("web", "a0", "notReady");
  const [canary, held, prod] = await Promise.all(["a0", "a1", "p0"].map((cluster) => hub.stored("web", cluster)));
  expect(held.spec).toMatchObject({
    stagedDeploymentID: canary.spec.deploymentID,
    deploymentID: prod.spec.deploymentID,
  });
  expect(prod.spec.stagedDeploymentID).toBe(prod.status.appliedDeploymentID);
  expect(prod.metadata.labels).toMatchObject({
    [COMMIT]: commitOf(2),
    [CONTENT_NAME]: canary.spec.deploymentID.split(":")[0],
  });
  expect(await wait(2, "1s")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has not reached partition "prod"'),
  });
  await hub.untilAtRest();
  expect((await hub.statusOf(hub.bundle("web"))).summary).toMatchObject({ ready: 0, notReady: 1, waitApplied: 2 });
  expect((await cli("staged", "diff")).code).toBe(0);

  const gate = wait(3, "60s");
  await hub.rollOut("web", 3, spec);
  expect((await gate).code).toBe(0);
  expect(running.stderr).not.toMatch(/warning/);
});

test("a Rollcall that is late, and then killed, leaves Fleet's gauge and a failure as they are", async () => {
  const hub = await settledHub("late");
  const running = await rollcall("late");
  const ready = async () => [
    (await hub.statusOf(hub.bundle("web"))).summary.ready,
    await fleet.gauge("fleet_bundle_ready", "late", "web"),
  ];

  for (const [outcome, count] of [
    ["notReady", 1],
    ["ready", 2],
  ] as const) {
    running.signal("SIGSTOP");
    await hub.report("web", "c0", outcome);
    await expect.poll(ready).toEqual([count, count]);
    running.signal("SIGCONT");
    await hub.untilAtRest();
    expect(await ready()).toEqual([count, count]);
  }
  await running.stop("SIGKILL");
  await hub.report("web", "c1", "notReady");
  await expect.poll(ready).toEqual([1, 1]);
});
