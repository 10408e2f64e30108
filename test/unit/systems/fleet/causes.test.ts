import { describe, expect, test } from "vitest";
import { causeLine } from "../../../../lib/engine/journal/causes.ts";
import { readLatest } from "../../../../lib/engine/journal/read.ts";
import { isOutsideRange } from "../../../../lib/systems/fleet/chart.ts";
import { FailureWatch } from "../../../../lib/views/wait/failure-watch.ts";
import { throughGate } from "../../../../lib/views/wait/gate.ts";
import { troubles } from "../../../support/estate.ts";
import { fleetLabels } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";
import { pipeline } from "./pipeline.ts";
import { ago, condition, fleet, NOW_MS, verdictOf } from "./support.ts";

const [OLD, NEW] = ["1".repeat(40), "2".repeat(40)];
const at = (commit) => ({ metadata: { labels: fleetLabels({ commit }) } });
const withStatus = (object, status) => edited(object, { status });
const repo = withStatus(fleet.gitRepo(), { commit: NEW });
const bundle = edited(fleet.bundle("web"), at(NEW));
const on = (cluster, ...patches) => edited(fleet.deployment("web", cluster), at(NEW), ...patches);
const [c0, c1] = [fleet.cluster("c0"), fleet.cluster("c1")];
const unapplied = { spec: { deploymentID: "s-2", stagedDeploymentID: "s-2" } };
const refused = (message, reason = "Error") => ({
  status: { conditions: [{ ...condition("Deployed", "False", message), reason }] },
});
const importFails = { status: { conditions: [condition("Imported", "False", "no route to host")] } };
const inFiles = { lacks: () => false };

test("an announced commit is waited for, a webhook's for ten minutes", async () => {
  const judged = (status) => verdictOf([withStatus(repo, status), bundle, on("c0"), c0]);
  const waiting = { state: "CommitAnnounced", message: expect.stringContaining("1111111") };
  expect(await judged({ pollingCommit: OLD })).toMatchObject(waiting);
  expect(await judged({ webhookCommit: OLD, lastWebhookTime: ago(9) })).toMatchObject({
    ...waiting,
    changesAt: NOW_MS + 60_000,
  });
  expect((await judged({ webhookCommit: OLD, lastWebhookTime: ago(10), pollingCommit: NEW })).health).toBe("ready");
});

test.each([
  ["1.4.3", "2.x", true],
  ["1.4.3", ">= 1.2, < 1.4", true],
  ["1.4.3", ">=1.2, <2, != 1.4.3", true],
  ["2.0.0-rc.1", ">=1", true],
  ["2.0.0-rc.1", ">=1.0.0-0", false],
  ["v1.4.3", "~1.4 || 3.x", false],
  ["104.1.0+up1.2", "104.1.0+up1.2", false],
  ["1.4.3", "", false],
])("version %s is outside of %j: %s", (version, range, expected) => {
  expect(isOutsideRange(version, range)).toBe(expected);
});

test("a HelmOp waits while its Bundle or a cluster has a version outside its range", async () => {
  const ofChart = { metadata: { labels: fleetLabels({ "fleet-helm-name": "chart", commit: null }) } };
  const helm = (version) => ({ helm: { chart: "chart", version } });
  const stateAt = async (resolved, running) => {
    const helmOp = edited(fleet.helmOp("chart"), { spec: helm("2.x") });
    const deployment = on("c0", ofChart, { spec: { options: helm(running) } });
    return (await verdictOf([helmOp, edited(bundle, ofChart, { spec: helm(resolved) }), deployment, c0])).state;
  };
  expect([await stateAt("1.4.3", "1.4.3"), await stateAt("2.0.1", "1.4.3"), await stateAt("2.0.1", "2.0.1")]).toEqual([
    "OldVersion",
    "OldVersion",
    "Ready",
  ]);
});

describe("the last report of a cluster that is gone", () => {
  test("counts for nothing, good or bad", async () => {
    expect(await verdictOf([repo, bundle, on("c0"), c1])).toMatchObject({ state: "NothingDeployed" });
    expect(await verdictOf([repo, bundle, on("c0", troubles.failed()), on("c1"), c1])).toMatchObject({
      health: "ready",
      message: expect.stringContaining("not counting 1 deleted cluster"),
    });
  });

  test("is unknown in files that lack most of the Clusters", async () => {
    expect((await verdictOf([repo, bundle, on("c0"), on("c1"), on("c2"), c1], inFiles)).health).toBe("unknown");
  });

  test("leaves the journal's verdict as soon as the Cluster is deleted", async () => {
    const { remove, told } = await pipeline([repo, bundle, on("c0", troubles.failed()), on("c1"), c0, c1]);
    expect(await told(repo)).toBe("ErrApplied");
    await remove(c0);
    expect(await told(repo)).toBe("Ready");
  });
});

test("a Cluster's failure wakes its Bundles", async () => {
  const { change } = await pipeline([repo, bundle, on("c0", unapplied), c0]);
  expect((await change(c0, importFails)).woken).toEqual(expect.arrayContaining(["Bundle ws/web", "GitRepo ws/apps"]));
});

test("a Cluster is unknown in files that lack some of the deployments that it counts", async () => {
  const objects = [withStatus(c0, { summary: { desiredReady: 2 } }), on("c0")];
  expect([(await verdictOf(objects, inFiles)).health, (await verdictOf(objects)).health]).toEqual(["unknown", "ready"]);
  expect((await verdictOf([fleet.group(), ...objects], inFiles)).health).toBe("unknown");
});

test("a check-in from the future proves nothing, and like silence is of no commit", async () => {
  for (const minutes of [-46, 46]) {
    const verdict = await verdictOf([repo, bundle, on("c0"), withStatus(c0, { agent: { lastSeen: ago(minutes) } })]);
    expect(verdict.deliveries).toMatchObject([{ state: "Offline", revision: undefined }]);
  }
});

test.each([
  ["no route to host", "waiting", [bundle, on("c0", unapplied), edited(c0, importFails)]],
  ["Bundle is paused", "waiting", [edited(bundle, { spec: { paused: true } }), on("c0", troubles.held()), c0]],
  ["is paused", "waiting", [bundle, on("c0", { spec: { paused: true, deploymentID: null }, status: null }), c0]],
  ["clusterGroup europe", "waiting", [edited(bundle, { spec: { targets: [{ clusterGroup: "europe" }] } })]],
  ["held for crds", "waiting", [bundle, on("c0", unapplied, refused("held for crds", "WaitingForDependency")), c0]],
  [
    "bundle-name=crds",
    "waiting",
    [bundle, on("c0", unapplied, refused("list bundledeployments: no bundles matching labels bundle-name=crds")), c0],
  ],
  [
    "targeting error: failed to render",
    "failed",
    [
      withStatus(bundle, {
        conditions: [{ ...condition("Ready", "False", "targeting error: failed to render"), reason: "Error" }],
      }),
      on("c0", at(OLD)),
      c0,
    ],
  ],
])("the one-line cause says %j", async (words, health, objects) => {
  const verdict = await verdictOf([repo, ...objects], { brief: true });
  expect([verdict.health, causeLine(verdict.causes)]).toEqual([health, expect.stringContaining(words)]);
});

describe("--fail-fast", () => {
  const wrote = (section, field, minutes) => ({ time: ago(minutes), fieldsV1: { [section]: { [field]: {} } } });
  const [spec, report] = [(at) => wrote("f:spec", "f:deploymentID", at), (at) => wrote("f:status", "f:conditions", at)];
  const judged = (managedFields, ...patches) =>
    verdictOf([repo, bundle, on("c0", unapplied, { metadata: { generation: 3, managedFields } }, ...patches), c0]);
  const ends = (verdict, gate = {}) => throughGate(verdict, { failFast: true, ...gate }).final === true;

  test.each([
    [true, "after the spec changed", [spec(2), report(1)]],
    [false, "before", [spec(1), report(2)]],
    [false, "before, whatever Fleet displays since", [spec(2), report(3), wrote("f:status", "f:display", 1)]],
    [false, "in the same second", [spec(1), report(1)]],
    [false, "at no known time", undefined],
  ])("ends the wait (%s) at an error that was reported %s", async (expected, _, managedFields) => {
    const verdict = await judged(managedFields, refused("immutable"));
    expect([verdict.health, ends(verdict), ends(verdict, { commit: NEW })]).toEqual(["failed", expected, expected]);
  });

  test("counts an error of the same second if it has seen that arrive", async () => {
    const failed = await judged([spec(1), report(1)], refused("immutable"));
    const [early, late] = [new FailureWatch(), new FailureWatch()];
    early.see(await judged([spec(1)]));
    expect([early, early, late, late].map((watch) => ends(watch.see(failed)))).toEqual([true, true, false, false]);
  });

  test.each([
    [true, 1],
    [false, 3],
  ])(
    "ends the wait (%s) at Fleet's own error of %i minutes ago, on a Bundle changed 2 minutes ago",
    async (expected, age) => {
      const conditions = [{ ...condition("Ready", "False", "targeting error", ago(age)), reason: "Error" }];
      const failed = edited(bundle, { metadata: { managedFields: [spec(2)] }, status: { conditions } });
      expect(ends(await verdictOf([repo, failed, on("c0"), c0]), { commit: NEW })).toBe(expected);
    },
  );

  test("does not count the error of a cluster that the rollout has not reached", async () => {
    const behind = { metadata: { labels: fleetLabels({ "content-name": "s-3" }) } };
    expect(ends(await judged([spec(2), report(1)], refused("immutable"), behind), { commit: NEW })).toBe(false);
  });
});

describe("--fail-fast on a GitRepo", () => {
  const stalled = condition("Stalled", "True", "fleet.yaml is invalid", ago(30));
  const jobFailed = { gitJobStatus: "Failed", conditions: [stalled] };
  const pollFails = (message) => ({ conditions: [condition("GitPolling", "False", message, ago(30))] });
  const editedAt = (minutes) => ({
    generation: 2,
    managedFields: [{ time: ago(minutes), fieldsV1: { "f:spec": {} } }],
  });
  const ends = async (...objects) => throughGate(await verdictOf([...objects, c0]), { failFast: true }).final === true;

  test.each([
    [true, "the job of its commit has failed", jobFailed, {}],
    [false, "a newer commit is announced", { ...jobFailed, pollingCommit: OLD }, {}],
    [false, "the failure is older than the push", { ...jobFailed, webhookCommit: NEW, lastWebhookTime: ago(1) }, {}],
    [false, "an edit follows the failed job", jobFailed, { generation: 2 }],
    [false, "a new job runs beside Stalled", { ...jobFailed, gitJobStatus: "InProgress" }, {}],
    [false, "a failed poll has left Stalled behind", { conditions: [stalled] }, {}],
    [true, "polling fails", pollFails("authentication required"), {}],
    [true, "polling has failed since an edit", pollFails("authentication required"), editedAt(40)],
    [false, "polling failed before an edit", pollFails("authentication required"), editedAt(1)],
    [false, "the branch has yet to be pushed", pollFails("commit not found for branch: next"), {}],
  ])("is %s where %s", async (expected, _, status, metadata) => {
    expect(await ends(edited(repo, { metadata, status }), bundle, on("c0"))).toBe(expected);
  });

  test("passes over a cluster's failure while a newer commit is on its way", async () => {
    const broken = on("c0", { status: { ready: false, conditions: [condition("Installed", "False", "timed out")] } });
    expect(await ends(repo, bundle, broken)).toBe(true);
    expect(await ends(withStatus(repo, { pollingCommit: OLD }), bundle, broken)).toBe(false);
    expect(await ends(repo, edited(bundle, at(OLD)), edited(broken, at(OLD)))).toBe(false);
  });
});

test("the journal tells the failure of a cluster that has no deployment yet, as it comes and goes", async () => {
  const summary = { nonReadyResources: [{ name: "ws/c1", bundleState: "Pending" }] };
  const targeting = withStatus(bundle, { partitions: [{ count: 2, maxUnavailable: 2, summary }] });
  const hub = await pipeline([repo, targeting, on("c0"), c0, c1]);
  const tells = async () =>
    [...(await readLatest(hub.store)).values()]
      .filter(({ kind }) => kind !== "Cluster")
      .map((entry) => JSON.stringify(entry).includes("no route to host"));
  await hub.change(c1, importFails);
  expect(await tells()).toEqual([true, true]);
  await hub.change(c1, { status: { conditions: [] } });
  expect(await tells()).toEqual([false, false]);
});

test("in a dump that was not read whole, a group's failure stands", async () => {
  const judged = (cluster) => verdictOf([fleet.group(), cluster], { ...inFiles, mayLack: () => true });
  expect([(await judged(edited(c0, importFails))).health, (await judged(c0)).health]).toEqual(["failed", "unknown"]);
});

test("a deployment that is being deleted names its finalizers", async () => {
  const held = on("c0", { metadata: { deletionTimestamp: ago(5), finalizers: ["example.com/hold"] } });
  expect((await verdictOf([repo, bundle, held, c0])).deliveries[0].message).toMatch(/held by example.com\/hold$/);
});
