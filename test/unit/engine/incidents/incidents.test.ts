import { expect, test, vi } from "vitest";
import { timestamp } from "../../../../lib/core/values.ts";
import { ClusterError } from "../../../../lib/engine/ports.ts";
import { createSystems } from "../../../../lib/systems/index.ts";
import { checkIncidents } from "../../../../lib/views/doctor/incidents.ts";
import { BAD, createHub, DENIED, GOOD, MINUTE } from "./rig.ts";

/** Short, since each virtual second costs real time. */
const QUICK = { alertAfterMs: 20_000, stuckAfterMs: MINUTE, resolveAfterMs: 20_000 };

async function started(clusters?: number, bundles?: string[], settings: object = QUICK) {
  const hub = createHub(clusters, bundles);
  return Object.assign(hub, { stop: await hub.start(settings) });
}

test("a commit that breaks 40 of 60 clusters is one message after two minutes, and one when it is over", async () => {
  const hub = await started(60, ["apps-web", "apps-api"], {});
  const began = timestamp(hub.time.now()).slice(11, 16);
  hub.commit(BAD);
  hub.report(hub.prod, DENIED);
  await hub.pass(115_000);
  expect(hub.sink.got).toEqual([]);
  await hub.pass(10_000);
  const [incident] = await hub.incidents();
  expect(incident.message.split("\n")).toEqual([
    `40 of 60 clusters cannot apply apps/web since ${began} UTC, all env=prod, on commit 4be2a1d (last good 9f31c07)`,
    `ErrApplied: ${DENIED}`,
    "Next: rollcall status bundle.fleet.cattle.io/apps-web -n fleet-default",
  ]);
  expect(incident).toMatchObject({
    hub: "prod",
    state: "open",
    labels: { env: "prod" },
    revisions: [BAD],
    lastGoodRevision: GOOD,
  });
  expect(incident.clusters).toEqual(hub.prod.map((name) => `fleet-default/${name}`).sort());

  hub.report(hub.prod.slice(1));
  await hub.pass(MINUTE);
  hub.report(hub.prod);
  await hub.pass(115_000);
  expect(hub.sink.story()).toEqual(["opened critical 40"]);
  await hub.pass(10_000);
  expect(hub.sink.story()).toEqual(["opened critical 40", "resolved critical 40"]);
  expect(hub.sink.got[1][0].incident.summary).toMatch(
    /^Resolved after 3m \ds, at its peak 40 clusters. It was: 40 of 60 /,
  );
  expect(await hub.incidents()).toMatchObject([{ id: incident.id, state: "resolved", peakClusters: 40 }]);
});

test("a blip, and a slow rollout that keeps getting on, send nothing", async () => {
  const hub = await started();
  hub.report(hub.prod, DENIED);
  await hub.pass(10_000);
  hub.commit(BAD);
  hub.lag(hub.clusters);
  for (const name of hub.clusters) {
    await hub.pass(45_000);
    hub.report([name]);
  }
  await hub.pass(MINUTE);
  expect([hub.sink.got, await hub.incidents(), await hub.store.query("incidents/tracks")]).toEqual([[], [], []]);
});

test("a wait without progress is a warning, unless it is for a person", async () => {
  const hub = await started(6, ["apps-web", "apps-api"]);
  hub.lag(hub.prod);
  hub.lag(hub.clusters, "apps-api");
  for (const name of hub.clusters) hub.edit(hub.fleet.deployment("apps-api", name), { spec: { paused: true } });
  await hub.pass(55_000);
  expect(hub.sink.got).toEqual([]);
  await hub.pass(MINUTE);
  expect(hub.sink.story()).toEqual(["opened warning 4"]);
  expect(hub.sink.got[0][0].incident.summary).toMatch(/^4 of 6 clusters are stuck waiting for apps\/web since/);
});

test("going between failed and waiting is one incident, whose time to open adds up", async () => {
  const hub = await started();
  for (let round = 0; round < 8; round++) {
    expect(hub.sink.got).toHaveLength(round < 3 ? 0 : 1);
    hub.report(hub.prod, DENIED);
    await hub.pass(8_000);
    hub.lag(hub.prod);
    await hub.pass(12_000);
  }
  expect(hub.sink.story()).toEqual(["opened critical 4"]);
});

test("a second cause is a second incident, and one that came without a commit is not stamped with one", async () => {
  const hub = await started(30);
  hub.report(["shop-2"], "the disk of shop-2 is full");
  await hub.pass(30_000);
  hub.commit(BAD);
  hub.report(hub.prod, DENIED);
  await hub.pass(30_000);
  expect(hub.sink.story()).toEqual(["opened warning 1", "opened critical 20"]);
  expect(await hub.incidents()).toMatchObject([
    { revisions: [BAD], lastGoodRevision: GOOD },
    {
      revisions: [],
      summary: expect.stringMatching(/^Cluster shop-2 \(1 of 30\) cannot apply apps\/web since \S+ UTC$/),
    },
  ]);
});

test("a commit that looks well for a moment is blamed, is never the last good one, and is cleared by time", async () => {
  const hub = await started();
  const breakWith = async (revision: string, error: string, afterMs = 0) => {
    hub.commit(revision);
    await hub.pass(5_000);
    hub.time.leap(afterMs);
    for (const name of hub.prod) hub.report([name], `${error} on ${name}`);
    await hub.pass(30_000);
    return (await hub.incidents())[0];
  };
  const [worse, fine] = ["d", "f"].map((digit) => digit.repeat(40)) as [string, string];
  const first = await breakWith(BAD, "pods crash");
  expect(first).toMatchObject({ revisions: [BAD], lastGoodRevision: GOOD });
  expect(first.message).toContain("\nErrApplied, for example: pods crash on shop-");
  expect(await breakWith(worse, "no such chart")).toMatchObject({ revisions: [worse], lastGoodRevision: GOOD });
  hub.report(hub.prod);
  expect(await breakWith(fine, "the disk is full", 31 * MINUTE)).toMatchObject({ clusterCount: 4, revisions: [] });
});

test("a commit that broke another bundle of the repo is not the last good one", async () => {
  const hub = await started(6, ["apps-web", "apps-api"]);
  hub.commit(BAD);
  hub.report(hub.prod, "no such chart", "apps-api");
  await hub.pass(5_000);
  hub.commit("d".repeat(40));
  hub.report(hub.prod, undefined, "apps-api");
  hub.report(hub.prod, DENIED);
  await hub.pass(30_000);
  expect(await hub.incidents()).toMatchObject([{ revisions: ["d".repeat(40)], lastGoodRevision: GOOD }]);
});

test("it is told again when its clusters double or its severity rises, at most once in --alert-after", async () => {
  const hub = await started(30);
  const spreadTo = async (count: number, thenMs: number) => {
    hub.report(hub.clusters.slice(0, count), DENIED);
    await hub.pass(thenMs);
  };
  await spreadTo(2, 45_000);
  await spreadTo(3, 5_000);
  await spreadTo(6, 5_000);
  await spreadTo(12, 30_000);
  await spreadTo(23, 30_000);
  expect(hub.sink.story()).toEqual(["opened warning 2", "updated critical 3", "updated critical 12"]);
  expect(await hub.incidents()).toMatchObject([{ clusterCount: 23, peakClusters: 23 }]);
});

test("an object's own failure is critical, and what waits for a failed bundle opens nothing", async () => {
  const hub = await started(6, ["apps-db", "apps-web"]);
  hub.report(hub.prod, DENIED, "apps-db");
  hub.report(hub.prod, "dependent bundle(s) are not ready: [apps-db]", "apps-web");
  const conditions = [
    { type: "GitPolling", status: "False", message: "https://me:hush@git.example/apps: authentication required" },
  ];
  hub.edit(hub.fleet.gitRepo(), { status: { conditions } });
  await hub.pass(2 * MINUTE);
  expect(hub.sink.story().sort()).toEqual(["opened critical 0", "opened critical 4"]);
  const own = (await hub.incidents()).find(({ clusterCount }) => clusterCount === 0);
  expect(own?.message).toMatch(
    /^GitRepo fleet-default\/apps has been failing since \S+ UTC\n.*authentication required/,
  );
  expect(JSON.stringify(hub.sink.got)).not.toContain("hush");
});

test("kinds that are only judged open incidents too, and what depends on them or is paused does not", async () => {
  const hub = createHub(1);
  const kustomization = (name: string, reason: string, spec: object = {}) =>
    hub.edit(
      { apiVersion: "kustomize.toolkit.fluxcd.io/v1", kind: "Kustomization", metadata: { namespace: "flux", name } },
      {
        spec,
        status: {
          observedGeneration: 1,
          conditions: [{ type: "Ready", status: "False", reason, message: `it says ${reason}` }],
        },
      },
    );
  kustomization("base", "BuildFailed");
  kustomization("apps", "DependencyNotReady", { dependsOn: [{ name: "base" }] });
  kustomization("old", "Progressing", { suspend: true });
  await hub.start({ ...QUICK, systems: createSystems() });
  await hub.pass(90_000);
  expect(await hub.incidents()).toMatchObject([
    {
      severity: "critical",
      cause: { state: "BuildFailed" },
      command: "rollcall status kustomization.kustomize.toolkit.fluxcd.io/base -n flux",
    },
  ]);
});

test("a cluster that never joined is one incident, whatever waits on it or in it", async () => {
  const hub = await started();
  hub.lag(["shop-0"]);
  hub.edit(hub.fleet.cluster("shop-0"), { status: { agent: null } });
  await hub.pass(2 * MINUTE);
  expect(await hub.incidents()).toMatchObject([{ cause: { state: "WaitCheckIn" }, objects: [{ kind: "Cluster" }] }]);
});

test("two bundles that wait for each other are told in the end, as no cause of theirs is", async () => {
  const hub = await started(6, ["apps-db", "apps-web"]);
  hub.report(hub.prod, "dependent bundle(s) are not ready: [apps-web]", "apps-db");
  hub.report(hub.prod, "dependent bundle(s) are not ready: [apps-db]", "apps-web");
  await hub.pass(55_000);
  expect(hub.sink.got).toEqual([]);
  await hub.pass(20_000);
  expect(hub.sink.story()).toEqual(["opened warning 4", "opened warning 4"]);
});

test("silent agents are one incident, which keeps open the one that they hide", async () => {
  const hub = await started(6, ["apps-web", "apps-api"]);
  const checkIn = (names: string[], agoMs: number) => {
    for (const name of names)
      hub.edit(hub.fleet.cluster(name), { status: { agent: { lastSeen: timestamp(hub.time.now() - agoMs) } } });
  };
  hub.report(["shop-0"], DENIED);
  await hub.pass(30_000);
  checkIn(["shop-0", "shop-1"], 25 * 60 * MINUTE);
  await hub.pass(2 * MINUTE);
  expect(hub.sink.story()).toEqual(["opened warning 1", "opened critical 2"]);
  expect(hub.sink.got[1][0].incident).toMatchObject({
    summary: expect.stringMatching(/^2 of 6 clusters have been silent since \d{4}-/),
    revisions: [],
  });

  hub.report(["shop-0"]);
  checkIn(["shop-0", "shop-1"], 0);
  await hub.pass(MINUTE);
  expect(await hub.incidents()).toMatchObject([{ state: "resolved" }, { state: "resolved" }]);
});

test.each(["cluster", "bundle", "gitRepo"] as const)(
  "a silenced %s counts through no parent, and opens when the silence ends",
  async (kind) => {
    const hub = await started();
    hub.silence(hub.fleet[kind]({ cluster: "shop-0", bundle: "apps-web", gitRepo: "apps" }[kind]), 90_000);
    hub.report(["shop-0"], DENIED);
    await hub.pass(88_000);
    expect(hub.sink.got).toEqual([]);
    await hub.pass(4_000);
    expect(hub.sink.story()).toEqual(["opened warning 1"]);
  },
);

test("silencing all that an incident has resolves it, and says that nothing was mended", async () => {
  const hub = await started();
  hub.silence(hub.fleet.cluster("shop-0"), 60 * MINUTE);
  hub.report(["shop-0", "shop-1"], DENIED);
  await hub.pass(30_000);
  expect(await hub.incidents()).toMatchObject([{ clusters: ["fleet-default/shop-1"] }]);
  hub.silence(hub.fleet.cluster("shop-1"), 60 * MINUTE);
  await hub.pass(30_000);
  expect(await hub.incidents()).toMatchObject([
    { silenced: true, summary: expect.stringMatching(/^Silenced, not mended, after/) },
  ]);
});

test.each(["tomorrow", "2999-01-01", "2999-01-01T00:00:00", "2999-02-30T00:00:00Z", ""])(
  "the silence %j is reported once, and silences nothing",
  async (text) => {
    const hub = await started();
    hub.silence(hub.fleet.cluster("shop-0"), text);
    hub.report(["shop-0"], DENIED);
    await hub.pass(30_000);
    expect(hub.sink.story()).toEqual(["opened warning 1"]);
    const said = expect.stringContaining(
      `Cluster fleet-default/shop-0 is not silenced: its kube-rollcall/silence-until is "${text}"`,
    );
    expect(hub.reports.filter(({ message }) => message.includes("silenced"))).toMatchObject([
      { level: "warn", message: said },
    ]);
    expect(await checkIncidents(hub.store, hub.time.now())).toContainEqual(
      expect.objectContaining({ level: "warning", message: said }),
    );
  },
);

test("while Rollcall cannot see, nothing resolves, and that is an incident", async () => {
  const hub = await started();
  hub.report(hub.prod, DENIED);
  await hub.pass(30_000);
  hub.report(hub.prod);
  await hub.pass(5_000);
  await hub.stop();
  const down = new ClusterError("Unavailable", "the API server cannot be reached");
  const spies = (["serves", "get", "list", "watch"] as const).map((verb) =>
    vi.spyOn(hub.cluster, verb).mockRejectedValue(down),
  );
  await hub.start(QUICK);
  await hub.pass(6 * MINUTE);
  expect(hub.sink.story()).toEqual(["opened critical 4", "opened critical 0"]);
  expect(hub.sink.got[1][0].incident.message).toMatch(
    /^Rollcall has been unable to see the hub .*\n.*cannot be reached\nNext: rollcall doctor$/,
  );

  for (const spy of spies) spy.mockRestore();
  await hub.pass(2 * MINUTE);
  expect(await hub.incidents()).toMatchObject([{ state: "resolved" }, { state: "resolved" }]);
});

test("a restart opens none twice, forgets none, sends nothing again, and opens nothing for what was mended meanwhile", async () => {
  const hub = await started(6, ["apps-web", "apps-api"]);
  hub.report(hub.prod, DENIED);
  await hub.pass(30_000);
  hub.report(hub.prod, "the chart is missing", "apps-api");
  await hub.pass(5_000);
  await hub.stop();
  hub.report(hub.prod, undefined, "apps-api");
  await hub.pass(5 * MINUTE);
  await hub.start(QUICK);
  await hub.pass(MINUTE);
  expect(hub.sink.story()).toEqual(["opened critical 4"]);
  hub.report(hub.prod);
  await hub.pass(30_000);
  expect(hub.sink.story()).toEqual(["opened critical 4", "resolved critical 4"]);
});

test("an open incident asks nothing of the API server, and writes nothing while it lasts", async () => {
  const hub = await started();
  hub.report(hub.prod, DENIED);
  await hub.pass(30_000);
  const [put, get, list] = [vi.spyOn(hub.store, "put"), vi.spyOn(hub.cluster, "get"), vi.spyOn(hub.cluster, "list")];
  await hub.pass(2 * MINUTE);
  expect(put.mock.calls.filter(([{ partition }]) => partition.startsWith("incidents/"))).toEqual([]);
  // The watcher looks for a takeover's objects in any case.
  expect(
    [...get.mock.calls, ...list.mock.calls].filter(([{ group }]) => !/^(takeover|admissionregistration)\./.test(group)),
  ).toEqual([]);
});

test("resolved incidents expire with the journal, and an open one stays", async () => {
  const hub = await started(6, ["apps-web", "apps-api"]);
  hub.report(hub.prod, DENIED);
  hub.report(hub.prod, "the chart is missing", "apps-api");
  await hub.pass(30_000);
  hub.report(hub.prod);
  await hub.pass(30_000);
  await hub.stop();
  hub.time.leap(120 * MINUTE);
  await hub.start({ ...QUICK, journal: { retainMs: 60 * MINUTE } });
  const left = await hub.incidents();
  expect(left).toMatchObject([{ state: "open" }]);
  expect((await hub.store.query("incidents/cursors")).map(({ id }) => id)).toEqual([`${left[0].id}/sink`]);
});
