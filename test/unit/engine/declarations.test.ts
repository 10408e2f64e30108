// What follows from a declaration alone: watches, routing, and the journal of a kind that is only judged.
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../lib/adapters/memory/store.ts";
import { judge } from "../../../lib/core/judge.ts";
import { byLabel, byOwner, byReference, type Child, readChildren } from "../../../lib/core/links.ts";
import { type Kind, targetKey } from "../../../lib/core/objects.ts";
import { declareKind, type System } from "../../../lib/core/system.ts";
import { plainVerdict } from "../../../lib/core/verdict.ts";
import { watchesOf } from "../../../lib/core/watches.ts";
import { systemClock } from "../../../lib/engine/clock.ts";
import { readLatest } from "../../../lib/engine/journal/read.ts";
import { select } from "../../../lib/engine/selection.ts";
import { readTrouble } from "../../../lib/engine/state/trouble.ts";
import { Router } from "../../../lib/engine/watcher/router.ts";
import { createWorker } from "../../../lib/engine/worker.ts";
import { runPipeline } from "../../../lib/process/pipeline.ts";
import { Time } from "../../simulation/time.ts";
import type { Json } from "../../support/sandbox.ts";

function kindOf(group: string, kind: string): Kind {
  return { group, version: "v1", kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
}

const [RED, BLUE, PLAYER] = [kindOf("red.io", "Team"), kindOf("blue.io", "Team"), kindOf("red.io", "Player")];
const STEP = kindOf("red.io", "Step");

function object({ group, kind }: Kind, name: string, metadata = {}, spec = {}): Json {
  return { apiVersion: `${group}/v1`, kind, metadata: { namespace: "a", name, ...metadata }, spec };
}

function counting(kind: Kind, child: Child) {
  const rules = judge({
    schema: z.object({}),
    gather: ({ raw }, reader) => readChildren(reader, child, raw, z.object({})),
    verdict: ({ length }) => plainVerdict("ready", `Has${length}`, "counted"),
  });
  return declareKind({ kind, children: [child], judge: rules });
}

const prerequisites: Child = {
  kind: STEP,
  link: byReference(({ spec }: Json) => (spec.after ?? []).map((name) => ({ namespace: "a", name }))),
  get children() {
    return [prerequisites];
  },
};
const kinds = [
  counting(RED, { kind: PLAYER, link: byLabel("team") }),
  counting(BLUE, { kind: PLAYER, link: byOwner(BLUE) }),
  counting(STEP, prerequisites),
];
const system: System = {
  name: "games",
  kinds,
  parts: [{ name: "games", kinds, owns: [], handOver: { by: "nothing", why: "it writes nothing" } }],
};
const selection = select([system], { write: true });

test("a kind is watched once, and whole only if a link reads more than its metadata", () => {
  expect(watchesOf(system.parts).map(({ kind, full }) => [kind.plural, kind.group, full])).toEqual([
    ["teams", "red.io", false],
    ["players", "red.io", false],
    ["teams", "blue.io", false],
    ["steps", "red.io", true],
  ]);
});

function routesOf(known: Json[], changed: Json): string[] {
  const router = new Router(kinds, undefined, expect.fail);
  for (const one of known) router.learn(one);
  return router.route("MODIFIED", changed).map((route) => `${targetKey(route)}${route.rebuild ? " anew" : ""}`);
}

test("a child that moves reaches both parents, and no namesake of another group", () => {
  const player = (team: string) => object(PLAYER, "kim", { labels: { team } });
  const teams = [object(RED, "x"), object(RED, "y"), object(BLUE, "x")];
  expect(routesOf([...teams, player("x")], player("y"))).toEqual(["Team.red.io a/x", "Team.red.io a/y"]);
});

test("an event climbs a chain of references, also one that runs in a circle", () => {
  const steps = Object.entries({ a: ["c"], b: ["a"], c: ["b"], other: [] }).map(([name, after]) =>
    object(STEP, name, {}, { after }),
  );
  expect(routesOf(steps, steps[0])).toEqual(["a", "b", "c"].map((name) => `Step.red.io a/${name}`));
  expect(routesOf(steps, object(STEP, "other", {}, { after: ["a"] }))).toEqual(["Step.red.io a/other anew"]);
});

test("kinds that are only judged are journaled by group and kind, and nothing is written", async () => {
  const time = new Time();
  const clock = { now: () => time.now(), sleep: (ms, signal) => time.sleep(ms, signal), random: () => 0.5 };
  const [cluster, store, stop] = [new MemoryCluster(clock), new MemoryStore(), new AbortController()];
  onTestFinished(() => stop.abort());
  const patches = vi.spyOn(cluster, "patch");
  for (const kind of [RED, BLUE]) cluster.apply(object(kind, "x"));
  const options = { systems: [system], selection, cluster, store, clock, report() {}, resyncMs: Infinity };
  void runPipeline({ ...options, journal: { hub: "hub" }, holder: "test", signal: stop.signal });
  const states = async () => {
    await time.pass(2_000);
    return Object.fromEntries([...(await readLatest(store)).values()].map(({ group, state }) => [group, state]));
  };
  expect(await states()).toEqual({ "red.io": "Has0", "blue.io": "Has0" });

  cluster.apply(object(PLAYER, "kim", { ownerReferences: [{ apiVersion: "blue.io/v1", kind: "Team", name: "x" }] }));

  expect(await states()).toEqual({ "red.io": "Has0", "blue.io": "Has1" });
  expect(patches).not.toHaveBeenCalled();
});

test.each([
  ["is not JSON", "{"],
  ["lacks the group of an ambiguous kind", '{"format":1,"target":{"kind":"Team","namespace":"a","name":"x"}}'],
])("a message that %s goes to the dead letters, or without those is dropped with a warning", async (_, body) => {
  for (const [dropsMalformed, again, level] of [
    [false, ["1"], "error"],
    [true, [], "warn"],
  ] as const) {
    const report = vi.fn();
    const world = { cluster: new MemoryCluster(), store: new MemoryStore(), clock: systemClock };
    const worker = createWorker({ ...world, system, selection, report, dropsMalformed });
    expect(await worker([{ id: "1", group: "", body }])).toEqual(again);
    expect(report.mock.calls).toMatchObject([[{ event: "malformed-message", level }]]);
  }
});

test("trouble that was stored without a group is not reported, since no pass would ever clear it", async () => {
  const store = new MemoryStore();
  const target = { kind: "Team", namespace: "a", name: "x" };
  const item = { system: "games", at: 0, yielded: [], leftAlone: true };
  await store.put({ partition: "trouble", id: "old" }, { ...item, target });
  await store.put({ partition: "trouble", id: "new" }, { ...item, target: { group: "red.io", ...target } });

  expect(await readTrouble(store, 0)).toMatchObject([{ target: { group: "red.io" } }]);
});

test("a message that comes again after a crash between journal and state corrects the journal", async () => {
  const [cluster, store] = [new MemoryCluster(), new MemoryStore()];
  const world = { cluster, store, clock: systemClock, journal: { hub: "hub" }, report() {} };
  const worker = createWorker({ ...world, system, selection });
  const body = JSON.stringify({ format: 1, target: { group: "red.io", kind: "Team", namespace: "a", name: "x" } });
  const deliver = (again: boolean) => worker([{ id: "1", group: "", body, again }]);
  const key = { partition: "state/games/Team.red.io a/x", id: "head" };
  cluster.apply(object(RED, "x"));
  await deliver(false);
  const beforeCrash = (await store.get(key))?.value;
  const player = cluster.apply(object(PLAYER, "kim", { labels: { team: "x" } }));
  await deliver(false);
  await store.put(key, beforeCrash);
  await cluster.delete(PLAYER, player);

  await deliver(true);

  expect([...(await readLatest(store)).values()]).toMatchObject([{ state: "Has0", previous: { state: "Has1" } }]);
});
