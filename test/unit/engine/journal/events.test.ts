import { expect, test, vi } from "vitest";
import type { JournalEntry } from "../../../../lib/engine/journal/entry.ts";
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
  return Object.assign(rig, { taken, attempts, doctor, restart: start, stop: await start() });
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

test("a sink that hangs delays neither the journal nor the metrics", async () => {
  const rig = await withSink(() => new Promise(() => {}));
  await rig.set(FAILED);
  await rig.set({ health: "drifted" });

  expect([...rig.roll.objects()]).toMatchObject([{ health: "drifted" }]);
  expect(rig.roll.unsentEvents()).toBe(2);
});

test("a sink that is added later is not sent the past, and one that is taken away is missed", async () => {
  const rig = await withSink();
  await rig.stop();
  const stop = await rig.start();
  await rig.set(FAILED);
  await stop();
  expect(rig.reports.find(({ level }) => level === "warn").message).toMatch(/used to go to hooks.example/);
  expect(await rig.doctor()).toEqual([]);

  await rig.restart();
  await rig.set({});
  expect(rig.taken).toEqual(["desk ready"]);
});

test("an entry that is added while its object's mark is being cleared is still sent", async () => {
  const rig = await withSink();
  const remove = rig.store.delete.bind(rig.store);
  vi.spyOn(rig.store, "delete").mockImplementation(async (key, revision) => {
    if (key.partition === "journal/marks" && rig.taken.length === 1) {
      rig.put("Lamp", "desk", {});
      await rig.clock.sleep(200);
    }
    return remove(key, revision);
  });
  await rig.set(FAILED);
  await rig.time.pass(3_000);

  expect(rig.taken).toEqual(["desk failed", "desk ready"]);
});
