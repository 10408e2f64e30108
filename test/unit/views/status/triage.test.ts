// What `status` makes of a fleet with four faults, and of the inputs around it.
import { describe, expect, test, vi } from "vitest";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { SnapshotCluster } from "../../../../lib/adapters/memory/snapshot-cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { parseKindName } from "../../../../lib/core/names.ts";
import { metadataOnly } from "../../../../lib/core/schema.ts";
import { parseSelector } from "../../../../lib/core/selector.ts";
import { plainVerdict } from "../../../../lib/core/verdict.ts";
import { importJournal } from "../../../../lib/engine/journal/transfer.ts";
import { status } from "../../../../lib/index.ts";
import { CLUSTER } from "../../../../lib/systems/fleet/kinds.ts";
import { createSystems } from "../../../../lib/systems/index.ts";
import { DEPLOYMENT } from "../../../../lib/systems/rollout/kinds.ts";
import { groupByCause } from "../../../../lib/views/status/by-cause.ts";
import { recent, selected } from "../../../../lib/views/status/narrow.ts";
import { survey } from "../../../../lib/views/status/survey.ts";
import { kindsOf } from "../../../../lib/views/truth/kinds.ts";
import { newestTime } from "../../../../lib/views/truth/newest-time.ts";
import { NOW } from "../../../support/estate.ts";
import { nowMs, patched, statusOf } from "../../../support/inspect.ts";
import { names, workspace } from "../../../support/live-fleet.ts";
import { deployment, edited, pod, replicaSet } from "../../../support/rollout.ts";
import { COMMIT, minutesAgo, triageFleet } from "../../../support/triage.ts";

const objects = triageFleet();
const items = await statusOf(objects);
const repo = items.find(({ kind }) => kind === "GitRepo");
const ask = async (given, more) =>
  (await survey({ source: new SnapshotCluster(given), systems: createSystems(), nowMs, ...more }, "hub")).assessments;

describe("by cause", () => {
  test("four faults are four entries, whichever objects report them", () => {
    expect(groupByCause(items)).toMatchObject([
      {
        health: "failed",
        message: expect.stringMatching(/^failed calling webhook "policy": dial tcp 10\.43\.\d+\.\d:443/),
        clusters: [11, 19, 27, 3, 35].map((index) => `ws/edge-${index}`),
        bundles: ["ws/cart", "ws/web"],
        since: minutesAgo(22),
        commits: [COMMIT],
      },
      { clusters: ["ws/edge-0", "ws/edge-1"], bundles: ["ws/db"] },
      { health: "drifted", message: 'deployment.apps shop/web: {"spec":{"replicas":3}}' },
      { health: "waiting", clusters: ["ws/edge-4"] },
    ]);
  });

  test("a label is named if all the clusters share it and no ready one has it", () => {
    expect(
      groupByCause(items)
        .slice(0, 2)
        .map(({ labels }) => labels),
    ).toEqual([{ region: "r3" }, {}]);
  });

  test("silent agents are one cause, though repo, group and cluster all report them", async () => {
    const silent = (all, name, minutes) =>
      patched(all, `Cluster/${name}`, { status: { agent: { lastSeen: minutesAgo(minutes) } } });
    const found = groupByCause(await statusOf(silent(silent(workspace("ws", nowMs).all(3, 2), "c0", 50), "c1", 500)));
    expect(found).toMatchObject([{ state: "Offline", clusters: ["ws/c0", "ws/c1"], bundles: ["ws/b0", "ws/b1"] }]);
  });

  test("clusters of one name on two hubs stay apart", () => {
    const twice = [...items, ...items.map((item) => ({ ...item, hub: "other" }))];
    expect(groupByCause(twice)).toHaveLength(8);
  });
});

test("--since keeps the causes that began in that time, and the object's true health", () => {
  const kept = recent(repo, nowMs - 10 * 60_000);
  expect([kept.health, groupByCause([kept]).map(({ state }) => state)]).toEqual(["failed", ["NotReady"]]);
  expect(recent(repo, nowMs - 60_000)).toBeUndefined();
});

test("-l narrows a repo to the clusters that match, or goes by its own labels", () => {
  const pick = (query, item = repo) => selected(item, parseSelector(query));
  expect(pick("region=r5")).toMatchObject({ health: "ready", message: "5 of 5 clusters ready", causes: [] });
  expect(pick("region=r6")).toMatchObject({ health: "drifted", counts: { clusters: 5, clustersDrifted: 1 } });
  expect(pick("region=r9")).toBeUndefined();
  expect(pick("team=shop")).toBeUndefined();
  expect(pick("team=shop", { ...repo, labels: { team: "shop" } }).message).toBe(repo.message);
});

test("a cluster is found by its display name", async () => {
  expect(await ask(objects, { named: { kind: CLUSTER, name: "shop-4" } })).toMatchObject([
    { name: "edge-4", displayName: "shop-4" },
  ]);
});

test("a kind is listed whole, with the workloads that are not gated", async () => {
  const given = [deployment("gated"), edited(deployment("plain"), { metadata: { labels: null } })];
  expect((await ask(given, {})).map(({ name }) => name)).toEqual(["gated"]);
  expect((await ask(given, { named: { kind: DEPLOYMENT } })).map(({ name }) => name)).toEqual(["gated", "plain"]);
});

test("another system's Cluster is a kind of its own", async () => {
  const kind = { ...CLUSTER, group: "db.example.com" };
  const judge = {
    kind,
    schema: metadataOnly,
    gather: async () => 0,
    verdict: () => plainVerdict("waiting", "Provisioning", ""),
  };
  const systems = [...createSystems(), { name: "databases", parts: [], kinds: [{ kind: judge.kind, judge }] }];
  const given = [
    ...workspace("ws", nowMs).all(1, 1),
    { apiVersion: `${kind.group}/v1`, kind: "Cluster", metadata: { namespace: "ws", name: "c0" } },
  ];
  const kinds = systems.flatMap(kindsOf);
  const statesOf = async (target) =>
    (await ask(given, { systems, named: target && parseKindName(target, kinds) })).flatMap((item) =>
      item.kind === "Cluster" ? item.state : [],
    );
  expect(await statesOf(undefined)).toEqual(["Provisioning", "Ready"]);
  expect(await statesOf("clusters.db.example.com/c0")).toEqual(["Provisioning"]);
  expect(await statesOf("cluster.fleet/c0")).toEqual(["Ready"]);
  await expect(statesOf("cluster/c0")).rejects.toThrow(
    /ambiguous. Use one of: clusters.fleet.cattle.io, .*clusters.db.example.com/,
  );
});

test.each([
  ["the same state", "ErrApplied", minutesAgo(600)],
  ["another state", "Stalled", minutesAgo(180)],
])("the age comes from the journal's entry of %s, or not", async (_, state, expected) => {
  const time = new Date(minutesAgo(600)).toISOString();
  const subject = { hub: "hub", group: "fleet.cattle.io", kind: "GitRepo", namespace: "ws", name: "apps" };
  const standing = { health: "failed", state, message: "", counts: {}, healthSince: time, stateSince: time };
  const store = new MemoryStore();
  await importJournal(store, [{ id: "1", time, event: "seen", ...subject, ...standing }]);
  expect((await ask(objects, { store })).find(({ kind }) => kind === "GitRepo").since).toBe(expected);
});

test("a dump's time is its newest, but not one that was still to come", () => {
  const later = minutesAgo(-600);
  const metadata = { creationTimestamp: minutesAgo(9), deletionTimestamp: later, annotations: { freeze: later } };
  const object = {
    metadata,
    spec: { until: later },
    status: { notAfter: later, list: [{ at: "2026-03-06T13:55:00+02:00" }] },
  };
  expect(newestTime([object])?.nowMs).toBe(Date.parse(minutesAgo(5)));
  expect(newestTime([{ metadata: { managedFields: [{ time: NOW }] } }, object])?.nowMs).toBe(nowMs);
  expect(newestTime([{ metadata: {} }])).toBeUndefined();
});

test("ten times the workloads take no more requests", async () => {
  async function requests(count) {
    const source = new MemoryCluster();
    for (const one of names("w", count).map((name) => deployment(name))) {
      const set = replicaSet(one);
      for (const object of [one, set, pod(set)]) source.apply(object);
    }
    const spies = [vi.spyOn(source, "list"), vi.spyOn(source, "get")];
    expect((await ask([], { source })).filter(({ health }) => health === "ready")).toHaveLength(count);
    return spies.map(({ mock }) => mock.calls.length);
  }
  expect(await requests(100)).toEqual(await requests(10));
});

test("the library gives what the command prints, with no ready delivery in it", async () => {
  const { time, causes, items: all, complete } = await status(objects);
  expect([time, causes.length, complete]).toEqual([NOW, 4, true]);
  expect(all[0]).toMatchObject({
    kind: "GitRepo",
    revision: COMMIT,
    since: minutesAgo(180),
    counts: { clusters: 40, clustersReady: 30, clustersFailed: 7 },
    references: { bundles: ["ws/cart", "ws/db", "ws/web"], unreadyClusters: expect.arrayContaining(["ws/edge-4"]) },
  });
  expect(JSON.stringify(all[0])).not.toContain("edge-5");
});
