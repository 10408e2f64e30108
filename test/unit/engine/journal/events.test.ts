import { expect, test, vi } from "vitest";
import type { JournalEntry } from "../../../../lib/engine/journal/entry.ts";
import { forgetSink } from "../../../../lib/engine/journal/unsent.ts";
import { SinkError } from "../../../../lib/engine/ports.ts";
import { checkEvents } from "../../../../lib/views/doctor/journal.ts";
import { createRig, FAILED } from "./rig.ts";

/** `answer` rejects to refuse an event. */
async function withSink(answer: (entry: JournalEntry) => Promise<unknown> = async () => {}) {
  const rig = createRig();
  const [taken, attempts] = [[] as string[], [] as number[]];
  const sink = {
    name: "hooks.example",
    async send(entry: JournalEntry) {
      attempts.push(rig.time.elapsedMs);
      await answer(entry);
      taken.push(`${entry.name} ${entry.health}`);
    },
  };
  const start = () => rig.start({ journal: { sink } });
  const doctor = () => checkEvents(rig.store, rig.time.now());
  return Object.assign(rig, { sink, taken, attempts, doctor, restart: start, stop: await start() });
}

test("every entry is sent, but for the first sight of a ready object", async () => {
  const rig = await withSink();
  await rig.set({});
  await rig.set(FAILED, "hall");
  await rig.remove();
  await rig.set({});

  expect(rig.taken).toEqual(["hall failed", "desk unknown", "desk ready"]);
  expect(await rig.doctor()).toEqual([{ level: "ok", message: "Every event has been sent to hooks.example." }]);
});

test("a sink that is down loses nothing across a restart, is told of once, and is not hammered", async () => {
  let down = true;
  const rig = await withSink(async () => down && Promise.reject(new SinkError("hooks.example answered 503")));
  for (const spec of [FAILED, {}, FAILED]) await rig.set(spec);
  for (let index = 0; index < 200; index++) rig.put("Lamp", `lamp-${index}`, FAILED);
  await rig.time.pass(60_000);

  expect(rig.attempts.length).toBeLessThan(60);
  expect(rig.roll.unsentEvents()).toBe(203);
  expect(rig.reports.filter(({ level }) => level === "warn")).toHaveLength(1);
  expect(await rig.doctor()).toMatchObject([{ level: "problem", message: expect.stringMatching(/203 events.* 503/) }]);

  await rig.stop();
  down = false;
  await rig.restart();
  expect(rig.taken.filter((line) => line.startsWith("desk"))).toEqual(["desk failed", "desk ready", "desk failed"]);
  expect([rig.taken.length, rig.roll.unsentEvents()]).toEqual([203, 0]);
  expect(await rig.doctor()).toMatchObject([{ level: "ok" }]);
});

test("an event that is refused for ever holds up its own object, and no other", async () => {
  const isPoison = ({ name, health }: JournalEntry) => name === "desk" && health === "failed";
  const rig = await withSink(async (entry) => isPoison(entry) && Promise.reject(new SinkError("answered 400")));
  for (const spec of [FAILED, {}]) await rig.set(spec);
  await rig.time.pass(600_000);
  for (const spec of [FAILED, {}]) await rig.set(spec, "hall");
  await rig.time.pass(10_000);

  expect(rig.taken).toEqual(["hall failed", "hall ready"]);
  expect(rig.roll.unsentEvents()).toBe(2);
});

test("Retry-After holds back every event", async () => {
  let asked = 0;
  const rig = await withSink(async () => asked++ === 0 && Promise.reject(new SinkError("answered 429", 45_000)));
  await rig.set(FAILED);
  await rig.set(FAILED, "hall");
  await rig.time.pass(60_000);

  expect(rig.attempts[1] - rig.attempts[0]).toBeGreaterThanOrEqual(45_000);
  expect(rig.taken.sort()).toEqual(["desk failed", "hall failed"]);
  expect(rig.reports.map(({ message }) => message)).toContain("hooks.example takes events again");
});

test("a refusal that follows an outage is warned of too, once", async () => {
  let asked = 0;
  const rig = await withSink(async () => {
    throw asked++ === 0 ? new SinkError("answered 429") : new SinkError(`answered 422: try ${asked}`, undefined, true);
  });
  await rig.set(FAILED);
  await rig.time.pass(60_000);

  expect(asked).toBeGreaterThan(2);
  expect(rig.reports.filter(({ level }) => level === "warn")).toMatchObject([
    { message: expect.stringContaining("answered 429") },
    { message: expect.stringContaining("answered 422") },
  ]);
});

test("a sink that hangs delays neither the journal nor the metrics", async () => {
  const rig = await withSink(() => new Promise(() => {}));
  await rig.set(FAILED);
  await rig.set({ health: "drifted" });

  expect([...rig.roll.objects()]).toMatchObject([{ health: "drifted" }]);
  expect(rig.roll.unsentEvents()).toBe(2);
});

test("a sink that refuses 100 objects' events does not delay another's, and is not hammered", async () => {
  const refusal = new SinkError("answered 400: no lamps", undefined, true);
  const rig = await withSink(async ({ name }) => name !== "desk" && Promise.reject(refusal));
  for (let index = 0; index < 100; index++) rig.put("Lamp", `lamp-${index}`, FAILED);
  await rig.set(FAILED);
  expect(rig.taken).toEqual(["desk failed"]);

  await rig.time.pass(60_000);
  expect(rig.attempts.length).toBeLessThan(101 + 4 * 64);
  expect(await rig.doctor()).toMatchObject([{ message: expect.stringMatching(/100 events.*400: no lamps/) }]);
});

/** One event that the sink did not take, and then a watcher with these settings, which sees one more change. */
async function leftUnsent(journal: object) {
  const state = { down: true };
  const rig = await withSink(async () => state.down && Promise.reject(new SinkError("answered 503")));
  await rig.set(FAILED);
  await rig.stop();
  state.down = false;
  const stop = await rig.start({ journal });
  await rig.set({});
  return { rig, stop };
}

test("a watcher without a sink keeps the unsent events, and its own, for the sink that they are meant for", async () => {
  const { rig, stop } = await leftUnsent({});
  expect(rig.roll.unsentEvents()).toBe(2);
  expect(rig.reports.findLast(({ level }) => level === "warn").message).toMatch(/for hooks.example are kept/);
  await stop();

  await rig.restart();
  expect(rig.taken).toEqual(["desk failed", "desk ready"]);
});

test("another sink is not sent them, unless they are redirected", async () => {
  const taken = [];
  const { rig } = await leftUnsent({ sink: { name: "other", send: async ({ health }) => taken.push(health) } });
  expect(taken).toEqual(["ready"]);
  expect((await rig.doctor()).map(({ level }) => level)).toEqual(["ok", "warning"]);

  await forgetSink(rig.store, "hooks.example", "other");
  await rig.time.pass(61_000);
  expect([taken, rig.roll.unsentEvents()]).toEqual([["ready", "failed"], 0]);
});

test("once a sink is dropped nothing is kept for it, so adding it again brings no flood", async () => {
  const { rig, stop } = await leftUnsent({});
  await forgetSink(rig.store, "hooks.example");
  await rig.set(FAILED);
  await stop();
  expect(await rig.doctor()).toEqual([]);

  await rig.restart();
  await rig.set({ health: "drifted" });
  expect(rig.taken).toEqual(["desk drifted"]);
});

test.each(["journal/marks", "journal/unsent"])(
  "an entry that is added while %s is being cleared is still sent",
  async (partition) => {
    const rig = await withSink();
    const remove = rig.store.delete.bind(rig.store);
    vi.spyOn(rig.store, "delete").mockImplementation(async (key, revision) => {
      if (key.partition === partition && rig.taken.length <= 1) {
        rig.put("Lamp", "desk", {});
        await rig.clock.sleep(1_500);
      }
      return remove(key, revision);
    });
    await rig.set(FAILED);
    await rig.time.pass(9_000);

    expect(rig.taken).toEqual(["desk failed", "desk ready"]);
  },
);
