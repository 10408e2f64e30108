import { expect, test, vi } from "vitest";
import { entrySchema } from "../../../../lib/engine/journal/entry.ts";
import { HEADS, keyIn } from "../../../../lib/engine/journal/layout.ts";
import { readSpan } from "../../../../lib/engine/journal/read.ts";
import { ClusterError } from "../../../../lib/engine/ports.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { healthyFleet } from "../../../support/journal.ts";
import { createRig, FAILED, gist, subjectOf } from "./rig.ts";

const at = (revision: string, clustersAtRevision: number) => ({
  revision,
  counts: { clusters: 20, clustersAtRevision },
});

test("a new health, state or revision is an entry, and a new message is none", async () => {
  const rig = createRig();
  await rig.start();
  const cause = { subject: "bulb a", ...FAILED, causes: [{ subject: "wire", ...FAILED, message: "it is cut" }] };
  await rig.set({});
  await rig.set({ message: "it still shines" });
  await rig.set({ ...FAILED, causes: [cause] });
  await rig.set({ ...FAILED, state: "Broken" });
  await rig.set({ ...FAILED, state: "Broken", revision: "v2" });
  await rig.remove();
  await rig.set({});

  const entries = await rig.entries();
  expect(entries.map(gist)).toEqual([
    "seen ready On",
    "changed failed Out",
    "changed failed Broken",
    "changed failed Broken",
    "gone unknown Deleted",
    "seen ready On",
  ]);
  expect(entries.map(({ previous }) => previous?.time)).toEqual([
    undefined,
    ...entries.slice(0, -1).map(({ time }) => time),
  ]);
  expect(entries[1]).toMatchObject({ hub: "hub", ...subjectOf(), cause: "bulb a: wire: it is cut" });
  expect(entries[3]).toMatchObject({ revision: "v2", healthSince: entries[1].time, stateSince: entries[2].time });
  expect(rig.reports.filter(({ event }) => event === "verdict")[0].message).toBe(
    "Lamp home/desk is failed (Out): bulb a: wire: it is cut",
  );
});

test("the first sight takes its age from the verdict, unless that lies in the future", async () => {
  const rig = createRig();
  await rig.start();
  await rig.set({ ...FAILED, since: "2026-05-01T02:00:00+02:00" }, "old");
  await rig.set({ ...FAILED, since: "2030-01-01T00:00:00Z" }, "odd");

  expect(await rig.entries("old")).toMatchObject([{ healthSince: "2026-05-01T00:00:00.000Z" }]);
  const [odd] = await rig.entries("odd");
  expect(odd.healthSince).toBe(odd.time);
});

test("each milestone of a revision is told once, and those reached before the first sight never", async () => {
  const rig = createRig();
  await rig.start();
  const unknown = { health: "unknown" };
  const steps = [
    at("a", 19),
    at("a", 20),
    at("b", 9),
    at("b", 10),
    at("b", 3),
    unknown,
    at("b", 18),
    at("b", 20),
    at("c", 20),
  ];
  for (const spec of steps) await rig.set(spec);

  expect((await rig.entries()).map(({ event, revision, milestones }) => [event, revision, milestones])).toEqual([
    ["seen", "a", undefined],
    ["milestone", "a", [100]],
    ["changed", "b", undefined],
    ["milestone", "b", [50]],
    ["changed", undefined, undefined],
    ["changed", "b", undefined],
    ["milestone", "b", [95, 100]],
    ["changed", "c", [50, 95, 100]],
  ]);
});

test("an entry is bounded whatever the verdict holds", async () => {
  const rig = createRig();
  await rig.start();
  const long = "💡".repeat(50_000);
  const counts = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`count${index}`, index]));
  await rig.set({
    ...FAILED,
    state: long,
    message: long,
    revision: long,
    counts,
    causes: [{ ...FAILED, subject: long }],
  });
  await rig.set({ ...FAILED, state: `${long}!`, revision: long, causes: [{ ...FAILED, subject: long }] });

  const entries = await rig.entries();
  expect(entries).toEqual([entrySchema.parse(entries[0])]);
  expect(JSON.stringify(entries).length).toBeLessThan(4_700);
  expect(JSON.stringify(entries)).not.toContain("\\ud83d");
});

test("order does not rest on the clock", async () => {
  const rig = createRig();
  await rig.start();
  await rig.set({});
  rig.time.leap(-3_600_000);
  await rig.set(FAILED);
  await rig.set({});

  expect(await rig.story()).toEqual(["seen ready On", "changed failed Out", "changed ready On"]);
});

test("a restart and a resync add nothing", async () => {
  const rig = createRig();
  const stop = await rig.start();
  await rig.set(FAILED);
  await stop();
  await rig.start({ resyncMs: 10_000 });
  await rig.time.pass(30_000);

  expect(await rig.story()).toEqual(["seen failed Out"]);
});

test("an unchanged verdict costs no request, of the store or of the cluster", async () => {
  const rig = createRig();
  await rig.start();
  const burnsOutAt = rig.time.now() + 3_600_000;
  await rig.set({ burnsOutAt });
  const [gets, puts, lists] = [vi.spyOn(rig.store, "get"), vi.spyOn(rig.store, "put"), vi.spyOn(rig.cluster, "list")];

  await rig.set({ burnsOutAt: burnsOutAt + 60_000, message: "another" });

  const partitions = [...gets.mock.calls, ...puts.mock.calls].map(([key]) => key.partition);
  expect(partitions.filter((name) => name !== "watcher")).toEqual(
    Array(2).fill("state/lighting/Lamp.example.com home/desk"),
  );
  expect(lists).toHaveBeenCalledOnce();
});

test("a verdict that time alone changes comes from a timer, also when that time has moved on", async () => {
  const rig = createRig();
  await rig.start();
  await rig.set({ burnsOutAt: rig.time.now() + 20_000 });
  await rig.set({ burnsOutAt: rig.time.now() + 60_000 });
  await rig.time.pass(50_000);
  expect(await rig.story()).toEqual(["seen ready On"]);

  await rig.time.pass(10_000);
  expect(await rig.story()).toEqual(["seen ready On", "changed failed Out"]);
});

test("an object that goes or stops being a target gets its last entry, also while Rollcall is down", async () => {
  const rig = createRig();
  const ignored = { labels: { ignored: "yes" } };
  const stop = await rig.start();
  for (const name of ["a", "b", "c"]) await rig.set({}, name);
  await rig.set({}, "a", ignored);
  await stop();
  await rig.set({}, "b", ignored);
  await rig.remove("c");
  await rig.start();

  for (const name of ["a", "b"]) expect(await rig.story(name)).toEqual(["seen ready On", "gone unknown Untracked"]);
  expect(await rig.story("c")).toEqual(["seen ready On", "gone unknown Deleted"]);
  expect([...rig.roll.objects()]).toEqual([]);
});

test("with -n, the objects of other namespaces are neither touched, called gone nor shown", async () => {
  const rig = createRig();
  const stop = await rig.start();
  await rig.set({});
  await rig.set({}, "far", { namespace: "away" });
  await stop();
  rig.put("Bulb", "one", { watts: 5 });
  await rig.start({ namespace: "home", write: true });

  expect(await rig.story("far", "away")).toEqual(["seen ready On"]);
  expect(rig.reports.filter(({ event }) => event === "wrote")).toMatchObject([{ object: "Lamp home/desk" }]);
  expect([...rig.roll.objects()]).toMatchObject([{ name: "desk" }]);
});

/** Of 60 clusters, so many have each message. */
function outage(spread: Record<string, number>, health = "failed") {
  const deliveries = Object.entries(spread).flatMap(([message, count]) =>
    Array.from({ length: count }, (_, i) => ({ health, state: "Out", cluster: `ws/${message}-${i}`, message })),
  );
  const counts = { clusters: 60, clustersReady: 60 - deliveries.length, clustersFailed: deliveries.length };
  return { ...(deliveries.length > 0 && { health, state: "Out" }), counts, deliveries };
}

test("an outage gets an entry when it doubles or halves, and keeps its peak and its present counts", async () => {
  const rig = createRig();
  await rig.start();
  for (let failed = 0; failed <= 40; failed++) await rig.set(outage({ quota: failed }));

  expect((await rig.entries()).at(-1)).toMatchObject({ counts: { clustersFailed: 32 }, peakNotReady: 40 });
  expect([...rig.roll.objects()]).toMatchObject([{ clusters: { clustersReady: 20, clustersFailed: 40 } }]);

  for (const failed of [17, 16, 0, 1]) await rig.set(outage({ quota: failed }));
  const entries = await rig.entries();
  expect(entries.map(({ counts }) => counts.clustersFailed)).toEqual([0, 1, 2, 4, 8, 16, 32, 16, 0, 1]);
  expect(entries.slice(-3).map(({ peakNotReady }) => peakNotReady)).toEqual([40, 40, 1]);
});

test("a new set of causes is an entry, and other numbers or addresses in a message are none", async () => {
  const rig = createRig();
  await rig.start();
  const [first, again] = ["no route to 10.0.0.1 for 5s", "no route to 10.0.0.2 for 9s"];
  for (const spread of [{ [first]: 9 }, { [again]: 9 }, { quota: 9 }, { quota: 9, webhook: 1 }]) {
    await rig.set(outage(spread));
  }

  const causes = (await rig.entries()).map(({ causes }) => causes.map((cause) => [cause.message, cause.clusterCount]));
  expect(causes.map(Object.fromEntries)).toEqual([{ [first]: 9 }, { quota: 9 }, { quota: 9, webhook: 1 }]);
});

test("the time since it was last ready outlasts changes of health", async () => {
  const rig = createRig();
  await rig.start();
  for (const spec of [{}, FAILED, { health: "waiting" }, FAILED, {}]) await rig.set(spec);

  const entries = await rig.entries();
  const { time } = entries[1];
  expect(entries.map(({ notReadySince }) => notReadySince)).toEqual([undefined, time, time, time, undefined]);
});

test("an object that flaps adds an entry a minute, while its metrics stay true, and its last state is not lost", async () => {
  const rig = createRig();
  await rig.start();
  for (let change = 0; change < 400; change++) {
    await rig.set(change % 2 ? {} : FAILED);
    expect([...rig.roll.objects()]).toMatchObject([{ health: change % 2 ? "ready" : "failed" }]);
  }
  await rig.set({ health: "drifted" });
  await rig.time.pass(65_000);

  const entries = await rig.entries();
  expect(entries.length).toBeLessThanOrEqual(60 + 22);
  expect(entries.at(-1).health).toBe("drifted");
  expect(entries.reduce((sum, { skipped = 0 }) => sum + 1 + skipped, 0)).toBe(401);
  expect(entries.slice(1).map(({ previous }) => previous.time)).toEqual(entries.slice(0, -1).map(({ time }) => time));
});

test("after the clock has been 8 hours ahead, old and new failures have a true age", async () => {
  const rig = createRig();
  await rig.start();
  rig.time.leap(8 * 3_600_000);
  await rig.set({});
  await rig.set(FAILED, "hall");
  rig.time.leap(-8 * 3_600_000);
  const correctedAt = rig.time.now();
  await rig.set(FAILED);
  await rig.time.pass(120_000);

  const times = [...rig.roll.objects()].flatMap(({ sinceMs, notReadySinceMs }) => [sinceMs, notReadySinceMs]);
  expect(times.map((ms) => ms >= correctedAt && ms <= correctedAt + 65_000)).toEqual([true, true, true, true]);
  expect(await rig.story("hall")).toEqual(["seen failed Out"]);
  expect(Date.parse((await rig.entries())[1].seenAt)).toBeLessThan(correctedAt + 3_000);
});

test("a malformed child makes its target unknown", async () => {
  const rig = createRig();
  await rig.start();
  await rig.set({});
  rig.put("Bulb", "one", { watts: "many" });
  await rig.time.pass(10_000);

  expect(await rig.entries()).toMatchObject([
    { health: "ready" },
    { health: "unknown", message: expect.stringContaining("Bulb home/one is malformed at spec.watts") },
  ]);
});

test.each([
  ["list", "Forbidden", ["seen ready On", "changed unknown Unknown", "changed failed Out"]],
  ["get", "Forbidden", ["seen ready On", "changed unknown Unknown", "changed failed Out"]],
  ["list", "Unavailable", ["seen ready On", "changed failed Out"]],
] as const)("a %s that is %s for a while", async (verb, reason, story) => {
  const rig = createRig();
  await rig.start();
  await rig.set({});
  const refusing = vi.spyOn(rig.cluster, verb).mockRejectedValue(new ClusterError(reason, "No."));
  await rig.set(FAILED);
  refusing.mockRestore();
  await rig.time.pass(10_000);

  expect(await rig.story()).toEqual(story);
});

test("a status that cannot be written does not stop the journal", async () => {
  const rig = createRig();
  vi.spyOn(rig.cluster, "patch").mockRejectedValue(new ClusterError("Forbidden", "No."));
  rig.put("Bulb", "one", { watts: 5 });
  await rig.start({ write: true });
  await rig.set(FAILED);

  expect(await rig.story()).toEqual(["seen failed Out"]);
});

test("a judge that throws holds back no status, and is reported", async () => {
  const rig = createRig();
  await rig.start({ write: true });
  await rig.set({ throws: "a fault in the judge" });
  for (const name of ["one", "two"]) {
    rig.put("Bulb", name, { watts: 5 });
    await rig.time.pass(500);
  }

  expect(rig.cluster.objects().find(({ kind }) => kind === "Lamp").status).toEqual({ bulbs: 2 });
  expect(rig.reports.find(({ event }) => event === "failed").message).toMatch(/not be journaled: a fault in the judge/);
});

test.each([1, 2, 3].flatMap((write) => [[write, "before"] as const, [write, "after"] as const]))(
  "an entry is there once, in both lists and at the sink, if the store fails at write %i, %s it lands",
  async (failing, when) => {
    const rig = createRig();
    const send = vi.fn(async () => {});
    await rig.start({ journal: { sink: { name: "sink", send } } });
    await rig.set({});
    const put = rig.store.put.bind(rig.store);
    let writes = 0;
    vi.spyOn(rig.store, "put").mockImplementation(async (key, ...rest) => {
      if (!key.partition.startsWith("journal") || ++writes !== failing) return put(key, ...rest);
      if (when === "after") await put(key, ...rest);
      throw new Error("No answer.");
    });
    await rig.set(FAILED);
    await rig.time.pass(60_000);

    const entries = await rig.entries();
    expect(rig.reports).toContainEqual(expect.objectContaining({ message: expect.stringContaining("No answer") }));
    expect(entries.map(gist)).toEqual(["seen ready On", "changed failed Out"]);
    expect((await readSpan(rig.store)).reverse()).toEqual(entries);
    expect(send.mock.calls).toEqual([[entries[1], expect.anything()]]);
  },
);

test("the chain goes on past a damaged head", async () => {
  const rig = createRig();
  await rig.start();
  await rig.set({});
  await rig.store.put(keyIn(HEADS, subjectOf()), "garbage");
  await rig.set(FAILED);

  expect(await rig.story()).toEqual(["seen ready On", "changed failed Out"]);
});

test("an entry names what has drifted, and holds no patch", async () => {
  const rig = createRig();
  const modifiedStatus = [{ apiVersion: "v1", kind: "ConfigMap", name: "settings", patch: '{"data":{"key":"hush"}}' }];
  for (const object of healthyFleet(rig.time.now())) {
    if (object.kind === "BundleDeployment") Object.assign(object.status, { nonModified: false, modifiedStatus });
    rig.cluster.apply(object);
  }
  await rig.start({ systems: [fleetStatus], selection: select([fleetStatus]) });

  const entries = await readSpan(rig.store);
  expect(entries.map(({ health }) => health)).toEqual(Array(6).fill("drifted"));
  expect(entries.find(({ kind }) => kind === "GitRepo").cause).toMatch(/settings: Modified$/);
  expect(JSON.stringify(entries)).not.toContain("hush");
});
