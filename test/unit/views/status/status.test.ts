import { describe, expect, test } from "vitest";
import { estate, gateEstate, hostedEstate, runEstate, troubles } from "../../../support/estate.ts";
import { computed, nowMs, patched, statusOf, truthOf } from "../../../support/inspect.ts";
import { condition, hub, stage } from "../../../support/kubefleet.ts";
import { names, workspace } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";

const fleet = workspace("ws", nowMs);
const find = async (objects, kind, options?) => (await statusOf(objects, options)).find((item) => item.kind === kind);

describe("Fleet", () => {
  const clusters = names("c", 30);
  const troubleOf = (index) => (index < 25 ? troubles.drifted() : index === 29 ? troubles.failed() : {});
  const objects = [
    fleet.gitRepo(),
    fleet.bundle("web"),
    ...clusters.map((name) => fleet.cluster(name)),
    ...clusters.map((name, index) => edited(fleet.deployment("web", name), troubleOf(index))),
  ];

  test("a GitRepo leads from bundle to cluster to resource, worst first, past the stored cap of 10", async () => {
    expect(await find(objects, "GitRepo")).toMatchObject({
      health: "failed",
      state: "ErrApplied",
      message: "4 of 30 clusters ready, 4 of 30 deployments ready",
      causes: [
        {
          subject: "bundle web",
          causes: [
            { subject: "cluster ws/c29", message: 'no matches for kind "ServiceMonitor"' },
            {
              subject: "25 clusters",
              members: names("ws/c", 25).sort(),
              causes: [{ subject: "deployment.apps shop/web", state: "Modified", message: '{"spec":{"replicas":3}}' }],
            },
          ],
        },
      ],
    });
  });

  test.each(["c29", "ws/c29"])("the view of cluster %s leaves out the others", async (cluster) => {
    const items = await statusOf([...objects, ...gateEstate()], { cluster });
    expect(items.map(({ kind, name, state }) => `${kind} ${name} ${state}`)).toEqual([
      "GitRepo apps ErrApplied",
      "Bundle web ErrApplied",
      "Cluster c29 ErrApplied",
    ]);
    expect(JSON.stringify(items)).not.toContain("Modified");
  });

  test("a bundle that no repo tells of stands alone", async () => {
    expect((await find(objects, "Bundle")).toldBy).toEqual(["GitRepo ws/apps"]);
    expect((await find(objects.slice(1), "Bundle")).toldBy).toBeUndefined();
  });

  test("targets without a deployment are pending, named or not", async () => {
    const summary = { nonReadyResources: [{ name: "ws/c1", bundleState: "Pending" }] };
    const bundle = edited(fleet.bundle("web"), { status: { partitions: [{ count: 4, summary }] } });
    expect(await find([bundle, fleet.cluster("c0"), fleet.deployment("web", "c0")], "Bundle")).toMatchObject({
      message: "1 of 4 clusters ready",
      causes: [{ subject: "cluster ws/c1", state: "Pending" }, { subject: "2 unnamed clusters" }],
    });
  });

  test("Fleet's own failures show although every deployment is ready", async () => {
    const stalled = { type: "Stalled", status: "True", message: "authentication required" };
    const refused = { type: "Ready", status: "False", reason: "Error", message: "targeting error" };
    let broken = patched(fleet.all(1, 1), "GitRepo/apps", {
      status: { gitJobStatus: "Failed", conditions: [stalled] },
    });
    broken = patched(broken, "Bundle/b0", { status: { conditions: [refused] } });
    broken = patched(broken, "Cluster/c0", { status: { agent: null } });
    expect((await find(broken, "GitRepo")).causes).toMatchObject([
      { subject: "git job", health: "failed", message: "authentication required" },
      { subject: "bundle b0", health: "failed", message: "targeting error" },
    ]);
    const { state, toldBy } = await find(broken, "Cluster");
    expect([state, toldBy]).toEqual(["WaitCheckIn", undefined]);
  });

  test("a malformed child makes its parents unknown, and no other", async () => {
    const items = await statusOf(patched(fleet.all(1, 2), "BundleDeployment/b0", { status: { ready: "yes" } }));
    expect(items.find(({ name }) => name === "b0")).toMatchObject({
      health: "unknown",
      message: expect.stringContaining("BundleDeployment ws-c0/b0 is malformed at status.ready"),
    });
    expect(items.find(({ name }) => name === "b1").health).toBe("ready");
  });
});

test("a hosted cluster names the components that hold it back", async () => {
  expect(await find(hostedEstate(), "HostedCluster")).toMatchObject({
    name: "oak",
    message: expect.stringContaining("4.21.0: 1 of 3 components done"),
    causes: [
      { subject: "component kube-apiserver", message: "rolling out (WaitingForRolloutComplete)" },
      { subject: "component oauth-openshift", message: "at 4.20.3" },
    ],
  });
});

describe("a run", () => {
  const web = hub();
  const runOf = (objects, options?) => find(objects, "ClusterStagedUpdateRun", options);

  test("names its stage and the approval that it waits for", async () => {
    expect(await runOf(await computed(runEstate()))).toMatchObject({
      message: expect.stringContaining("stage canary: waiting for approval of storefront-after-canary"),
      stages: [
        { subject: "canary", state: "Waiting", message: "1 of 1 cluster done" },
        { subject: "prod", state: "NotStarted", begun: false },
      ],
    });
  });

  test("says when a timed wait ends", async () => {
    const stages = [stage("canary", { afterStageTasks: [{ type: "TimedWait", waitTime: "1h" }] }), stage("prod")];
    const run = await runOf(
      await computed(patched(runEstate(), "ClusterStagedUpdateStrategy/storefront", { spec: { stages } })),
    );
    expect(run.stages[0].causes).toMatchObject([{ message: "until 2026-03-06T13:00:00Z" }]);
  });

  test("names a timed wait that has elapsed only once a stop has started it again", async () => {
    const afterStageTasks = [{ type: "TimedWait", waitTime: "1h" }, { type: "Approval" }];
    const stages = [stage("canary", { afterStageTasks }), stage("prod")];
    const at = nowMs + 2 * 3_600_000;
    const waitsFor = async (objects) =>
      (await runOf(objects, { at })).stages[0].causes.map(({ message, state }) => message ?? state);
    const turned = (objects, state) =>
      computed(patched(objects, "ClusterStagedUpdateRun/storefront", { spec: { state } }), at);
    const waiting = await computed(
      patched(runEstate(), "ClusterStagedUpdateStrategy/storefront", { spec: { stages } }),
    );
    const elapsed = await computed(waiting, at);
    expect(await waitsFor(elapsed)).toEqual(["NotApproved"]);
    expect(await waitsFor(await turned(await turned(elapsed, "Stop"), "Run"))).toEqual([
      "until 2026-03-06T15:00:00Z",
      "NotApproved",
    ]);
  });

  test("says why a cluster is stuck", async () => {
    const started = await computed([
      ...web.scheduled({ a: "prod", b: "prod" }),
      web.strategy(stage("prod")),
      web.run(),
    ]);
    const failure = { ...condition("Applied", "False"), reason: "ApplyFailed", message: "quota exceeded" };
    const status = {
      conditions: [...["RolloutStarted", "Overridden", "WorkSynchronized"].map((type) => condition(type)), failure],
    };
    const run = await runOf(patched(started, "ClusterResourceBinding/web-a", { status }), { at: nowMs + 600_000 });
    expect(run).toMatchObject({ health: "failed", state: "Stuck", message: expect.stringContaining("quota exceeded") });
    expect(run.stages[0].causes).toMatchObject([
      { subject: "cluster a", message: "ApplyFailed: quota exceeded" },
      { subject: "cluster b", state: "Queued" },
    ]);
  });

  test("is not recomputed with the last release's Available as the next one's", async () => {
    const available = { status: { conditions: [condition("RolloutStarted"), condition("Available")] } };
    const objects = [...web.scheduled({ a: "prod" }), web.strategy(stage("prod")), web.run()];
    const { subjects } = await truthOf(patched(objects, "ClusterResourceBinding/web-a", available));
    const { status } = subjects.find(({ kind }) => kind.kind === "ClusterStagedUpdateRun").actual;
    expect(status.conditions.map(({ type }) => type)).toEqual(["Initialized", "Progressing"]);
  });
});

test("a gate names the pods that are in its way", async () => {
  expect(await find(gateEstate(), "Deployment")).toMatchObject({
    state: "OldPodsTerminating",
    causes: [{ subject: "pod webhook-r1-0", state: "Terminating" }],
  });
});

test("it says which stored fields disagree", async () => {
  const objects = patched(await computed(estate()), "GitRepo/shop", { status: { readyClusters: 8 } });
  const stale = (await statusOf(objects)).filter(({ staleFields }) => staleFields.length > 0);
  expect(stale).toMatchObject([{ name: "shop", staleFields: ["readyClusters"] }]);
});
