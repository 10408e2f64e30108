import { expect, test, vi } from "vitest";
import { createMetrics } from "../../../../lib/adapters/prometheus/metrics.ts";
import { readEntries } from "../../../../lib/engine/journal/read.ts";
import { censusOf } from "../../../../lib/engine/journal/roll.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { rolloutGate } from "../../../../lib/systems/rollout/index.ts";
import { deployment, edited, kueue, stampedBy } from "../../../support/rollout.ts";
import { createRig, FAILED } from "../../engine/journal/rig.ts";

async function measured() {
  const rig = createRig();
  const metrics = createMetrics({ hub: "hub", systems: ["lighting"], clock: rig.clock });
  const { report, onOutcome, onBacklog, onRoll } = metrics;
  const start = () => rig.start({ report, onOutcome, onBacklog: vi.fn(), journal: { onRoll } });
  const stop = await rig.start({ report, onOutcome, onBacklog, journal: { onRoll } });
  const series = async (name: string) =>
    (await metrics.scrape()).split("\n").filter((line) => line.startsWith(`rollcall_${name}`));
  return { ...rig, metrics, series, start, stop };
}

test("an object has a series for its present health alone, which a restart keeps and its deletion ends", async () => {
  const rig = await measured();
  await rig.set({});
  await rig.set({ ...FAILED, counts: { clusters: 3, clustersReady: 0, clustersFailed: 3 } });
  const labels = 'kind="Lamp",namespace="home",name="desk",group="example.com",object_namespace="home"';
  const since = Date.parse((await rig.entries())[1].time) / 1000;
  const shown = [
    `rollcall_object_health{${labels},health="failed",hub="hub"} 1`,
    `rollcall_object_since_timestamp_seconds{${labels},hub="hub"} ${since}`,
    `rollcall_object_not_ready_since_timestamp_seconds{${labels},hub="hub"} ${since}`,
    `rollcall_object_clusters{${labels},health="failed",hub="hub"} 3`,
    `rollcall_object_clusters{${labels},health="ready",hub="hub"} 0`,
  ];
  const reads = [vi.spyOn(rig.cluster, "get"), vi.spyOn(rig.cluster, "list"), vi.spyOn(rig.store, "query")];
  expect(await rig.series("object")).toEqual(shown);
  for (const read of reads) expect(read).not.toHaveBeenCalled();

  await rig.stop();
  expect(await rig.series("object")).toEqual([]);
  expect(await rig.series("watcher_active")).toEqual(['rollcall_watcher_active{hub="hub"} 0']);
  await rig.start();
  expect(await rig.series("object")).toEqual(shown);

  await rig.remove();
  expect(await rig.series("object")).toEqual([]);
});

test("failing objects are counted until they heal, and a pass that hangs shows as lag", async () => {
  const rig = await measured();
  await rig.set({ throws: "no" });
  expect(await rig.series("failing_objects")).toEqual(['rollcall_failing_objects{system="lighting",hub="hub"} 1']);
  await rig.set({});
  await rig.time.pass(10_000);
  expect(await rig.series("failing_objects")).toEqual(['rollcall_failing_objects{system="lighting",hub="hub"} 0']);
  expect(await rig.series("lag")).toEqual(['rollcall_lag_seconds{hub="hub"} 0']);

  vi.spyOn(rig.cluster, "get").mockReturnValue(new Promise(() => {}));
  await rig.set(FAILED);
  expect(await rig.series("lag")).toEqual(['rollcall_lag_seconds{hub="hub"} 3']);
});

test("a yield shows until it ends, and a Lease until its part is handed back", async () => {
  const { metrics, series, time } = await measured();
  const yielded = [{ until: time.now() + 1_000, manager: 'a "rival"', part: "lamps", object: "Lamp home/desk" }];
  metrics.onOutcome({ system: "lighting", target: { kind: "Lamp", name: "desk" }, actions: [], yielded });
  metrics.report({ level: "debug", event: "takeover", message: "", part: "lamps", expiresAt: 5_000 });
  expect([...(await series("yielded")), ...(await series("takeover"))]).toEqual([
    'rollcall_yielded_objects{part="lamps",manager="a \\"rival\\"",hub="hub"} 1',
    'rollcall_takeover_lease_expiry_timestamp_seconds{part="lamps",hub="hub"} 5',
  ]);

  time.leap(2_000);
  metrics.report({ level: "debug", event: "takeover", message: "", part: "lamps" });
  expect([...(await series("yielded")), ...(await series("takeover"))]).toEqual([]);
});

test("a Kueue, which is only judged, has entries and series", async () => {
  const rig = createRig();
  const { onRoll, scrape } = createMetrics({ hub: "hub", systems: [], clock: rig.clock });
  rig.cluster.apply(kueue());
  await rig.start({ systems: [rolloutGate], selection: select([rolloutGate]), journal: { onRoll } });
  expect(await scrape()).toMatch(/^rollcall_object_health\{kind="Kueue",namespace="",name="cluster".*"waiting"/m);

  rig.cluster.apply(edited(deployment("manager"), stampedBy(kueue())));
  await rig.time.pass(10_000);
  const entries = await readEntries(rig.store, { group: "kueue.openshift.io", kind: "Kueue", name: "cluster" });
  expect(entries.map(({ event }) => event)).toEqual(["changed", "seen"]);
});

test("the census keeps kinds of one name apart", () => {
  const kinds = ["fleet.cattle.io", "cluster.x-k8s.io"].map((group) => ({ group, kind: "Cluster" }));
  const roll = { objects: () => kinds.map((kind) => ({ ...kind, health: "ready" })), unsentEvents: () => 0 };

  expect(censusOf(roll, kinds).objects).toEqual({ Cluster: { ready: 1 }, "Cluster.cluster.x-k8s.io": { ready: 1 } });
});
