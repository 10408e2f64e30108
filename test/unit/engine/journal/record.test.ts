import { expect, test, vi } from "vitest";
import { entryTime } from "../../../../lib/engine/journal/entry.ts";
import { HEADS, keyIn, placesOf } from "../../../../lib/engine/journal/layout.ts";
import { readEntries, readHeads, readLatest, readSpan } from "../../../../lib/engine/journal/read.ts";
import { importJournal } from "../../../../lib/engine/journal/transfer.ts";
import { exportedEntries } from "../../../support/history.ts";
import { createRig, FAILED, gist, subjectOf } from "./rig.ts";

const DAY_MS = 86_400_000;

/** Lamp desk fails and heals, and lamp hall is deleted. */
async function lived() {
  const rig = createRig();
  const stop = await rig.start();
  await rig.set({}, "hall");
  for (const spec of [{}, FAILED, {}]) await rig.set(spec);
  await rig.remove("hall");
  await stop();
  return rig;
}

test("a span includes its start and leaves out its end, and no more is read than returned", async () => {
  const { store, entries } = await lived();
  const [, failed, healed] = await entries();
  const span = { sinceMs: Date.parse(failed.time), untilMs: Date.parse(healed.time) };
  const query = vi.spyOn(store, "query");

  expect(await readSpan(store, span)).toEqual([failed]);
  expect(await readEntries(store, subjectOf(), span)).toEqual([failed]);
  expect(await readEntries(store, subjectOf(), { limit: 1 })).toEqual([healed]);
  expect(query.mock.settledResults.map(({ value }) => value.length)).toEqual([1, 1, 1]);
});

test("a damaged entry is an error, or is told and left out", async () => {
  const { store, entries } = await lived();
  await store.put(placesOf((await entries())[1])[0], "garbage");
  const onDamaged = vi.fn();

  await expect(readSpan(store)).rejects.toThrow(/of the journal is corrupt/);
  expect(await readSpan(store, { onDamaged })).toHaveLength(4);
  expect(onDamaged).toHaveBeenCalledOnce();
});

test("old entries expire, but for the latest of an object that exists", async () => {
  const rig = await lived();
  rig.time.leap(89 * DAY_MS);
  await (await rig.start())();
  expect(await exportedEntries(rig.store)).toHaveLength(5);

  rig.time.leap(2 * DAY_MS);
  await (await rig.start({ journal: { retainMs: Infinity } }))();
  expect(await exportedEntries(rig.store)).toHaveLength(5);

  await (await rig.start())();
  expect(await exportedEntries(rig.store), "the store remembers its retention").toHaveLength(5);

  await rig.start({ journal: { retainMs: 90 * DAY_MS } });
  expect(rig.reports.map(({ message }) => message)).toContainEqual(expect.stringMatching(/^deleted 5 journal entries/));
  expect((await exportedEntries(rig.store)).map(gist)).toEqual(["changed ready On"]);
  expect(await rig.story()).toEqual(["changed ready On"]);
  expect([...(await readLatest(rig.store)).keys()]).toEqual(["Lamp.example.com home/desk"]);
  expect(await rig.store.query("journal/cursors")).toHaveLength(1);
});

test("a new store keeps entries for 90 days, and one that began with an import for ever", async () => {
  const [own, inherited] = [await lived(), createRig()];
  await importJournal(inherited.store, await exportedEntries(own.store));
  for (const rig of [own, inherited]) {
    rig.time.leap(91 * DAY_MS);
    rig.put("Lamp", "desk", {});
    await rig.start();
  }

  expect([(await readSpan(own.store)).length, (await readSpan(inherited.store)).length]).toEqual([0, 5]);
});

test("credentials that an earlier release stored are cleaned in every read, and in events", async () => {
  const rig = await lived();
  const head = (await readHeads(rig.store)).find(({ entry }) => entry.name === "desk");
  const message = "cannot fetch https://bot:hush@git.example/apps";
  const entry = {
    ...head.entry,
    id: "old",
    time: entryTime(rig.time.now()),
    causes: undefined,
    message,
    cause: message,
  };
  // As that release left a head when it was killed before it had filed the entry.
  await rig.store.put(keyIn(HEADS, entry), { entry, filed: false, clusters: {} });
  const sent = [];
  await rig.start({ journal: { sink: { name: "sink", send: async (event) => sent.push(event) } } });

  const { store } = rig;
  const reads = [
    sent,
    await readSpan(store),
    await rig.entries(),
    [...(await readLatest(store))],
    await exportedEntries(store),
  ];
  for (const text of reads.map((read) => JSON.stringify(read))) {
    expect([text.includes("git.example/apps"), text.includes("hush")]).toEqual([true, false]);
  }
});

test("an import is idempotent, sends nothing, and is carried on by the next change", async () => {
  const exported = await exportedEntries((await lived()).store);
  const rig = createRig();
  rig.time.leap(DAY_MS);

  expect([await importJournal(rig.store, exported), await importJournal(rig.store, exported)]).toEqual([5, 0]);
  expect(await exportedEntries(rig.store)).toEqual(exported);

  const sent = [];
  rig.put("Lamp", "desk", FAILED);
  await rig.start({ journal: { sink: { name: "sink", send: async (entry) => sent.push(entry) } } });
  expect(sent).toMatchObject([{ event: "changed", health: "failed", previous: { time: exported[3].time } }]);
});

test("older entries are imported behind a journal that has begun", async () => {
  const exported = await exportedEntries((await lived()).store);
  const rig = createRig();
  rig.time.leap(DAY_MS);
  await rig.start();
  await rig.set(FAILED);
  await importJournal(rig.store, exported);
  await rig.set({});

  expect((await rig.story()).slice(2)).toEqual(["changed ready On", "seen failed Out", "changed ready On"]);
});
