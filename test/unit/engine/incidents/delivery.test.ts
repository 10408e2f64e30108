import { expect, test } from "vitest";
import { SinkError } from "../../../../lib/engine/ports.ts";
import { checkIncidents } from "../../../../lib/views/doctor/incidents.ts";
import { createHub, DENIED, MINUTE, recorder } from "./rig.ts";

const QUICK = { alertAfterMs: 20_000, resolveAfterMs: 20_000 };
const failing =
  (message: string, refused = false) =>
  () =>
    Promise.reject(new SinkError(message, undefined, refused));
const WORDS = ["one", "two", "three", "four", "five", "six", "seven"];

test("a sink that is down delays no other, loses nothing over a start without it, and shows in doctor", async () => {
  const [hub, down] = [createHub(), recorder("down")];
  down.before = failing("hooks.example answered 503");
  const stop = await hub.start({ ...QUICK, sinks: [down, hub.sink] });
  hub.report(hub.prod, DENIED);
  await hub.pass(25_000);
  expect(hub.sink.story()).toEqual(["opened critical 4"]);
  expect(hub.roll?.incidents?.unsent).toEqual(new Map(Object.entries({ down: 1, sink: 0 })));
  expect(await checkIncidents(hub.store, hub.time.now())).toMatchObject([
    { level: "note", message: expect.stringMatching(/^Open, critical: 4 of 6 clusters cannot apply/) },
    { level: "problem", message: expect.stringMatching(/^Not yet sent to down: 1 alert, .* answered 503$/) },
    { level: "ok", message: "No alert waits for sink." },
  ]);
  await stop();

  const stopBare = await hub.start({ ...QUICK, sinks: [] });
  hub.report(hub.prod);
  await hub.pass(MINUTE);
  await stopBare();
  down.before = () => undefined;
  const added = recorder("added");
  await hub.start({ ...QUICK, sinks: [down, hub.sink, added] });
  const whole = ["opened critical 4", "resolved critical 4"];
  expect([down.story(), hub.sink.story(), added.story()]).toEqual([whole, whole, []]);
  expect(down.got[0][0].incident).toMatchObject({ state: "open", summary: hub.sink.got[0][0].incident.summary });
  expect(await hub.store.query("incidents/unsent")).toEqual([]);
});

test("a refusal that cannot heal is logged with its words, shown by doctor, and passed over", async () => {
  const hub = createHub();
  hub.sink.before = failing("hooks.example answered 400: invalid_blocks", true);
  await hub.start(QUICK);
  hub.report(hub.prod, DENIED);
  await hub.pass(30_000);
  hub.sink.before = () => undefined;
  hub.report(hub.prod);
  await hub.pass(30_000);
  expect(hub.sink.story()).toEqual(["resolved critical 4"]);
  const message = expect.stringContaining("400: invalid_blocks");
  expect(hub.reports.filter(({ level }) => level === "error")).toMatchObject([{ message }]);
  expect(await checkIncidents(hub.store, hub.time.now())).toContainEqual(
    expect.objectContaining({ level: "warning", message }),
  );
});

test.each([
  [5, [1, 1, 1, 1, 1]],
  [7, [7]],
])(
  "%i causes within seconds reach a chat as %j, and a pager not at all while they are warnings",
  async (count, sizes) => {
    const [hub, chat, pager] = [
      createHub(8),
      recorder("chat", { digests: true, gapMs: 1_000 }),
      recorder("pager", { criticalOnly: true }),
    ];
    await hub.start({ ...QUICK, sinks: [chat, pager, hub.sink] });
    for (const [index, word] of WORDS.slice(0, count).entries()) {
      hub.report([`shop-${index}`], `fault ${word}`);
      await hub.pass(1_000);
    }
    await hub.pass(30_000);
    expect([chat.got.map(({ length }) => length), pager.got, hub.sink.got.length]).toEqual([sizes, [], count]);
    expect([...(hub.roll?.incidents?.unsent.values() ?? [])]).toEqual([0, 0, 0]);
  },
);

test("a pager hears of an incident from when it is critical to its end, and a sink that forgets is told again", async () => {
  const [hub, pager, forgetful] = [
    createHub(),
    recorder("pager", { criticalOnly: true }),
    recorder("am", { repeatMs: MINUTE }),
  ];
  await hub.start({ ...QUICK, sinks: [pager, forgetful] });
  hub.report(["shop-0"], DENIED);
  await hub.pass(90_000);
  hub.report(hub.prod, DENIED);
  await hub.pass(10_000);
  hub.report(hub.prod);
  await hub.pass(3 * MINUTE);
  expect(pager.story()).toEqual(["updated critical 4", "resolved critical 4"]);
  expect(forgetful.story()).toEqual([
    "opened warning 1",
    "opened warning 1",
    "updated critical 4",
    "resolved critical 4",
  ]);
});

test("a watcher that loses the race for a cause takes up the other's incident", async () => {
  const [other, hub] = [createHub(), createHub()];
  for (const one of [other, hub]) {
    await one.start({ ...QUICK, alertAfterMs: one === other ? 5_000 : 20_000 });
    one.report(one.prod, DENIED);
    await one.pass(15_000);
  }
  const [{ id, value }] = await other.store.query("incidents/tracks");
  await hub.store.put({ partition: "incidents/tracks", id }, value);
  await hub.pass(15_000);
  const [{ id: theirs }] = await other.incidents();
  expect([(await hub.incidents()).map(({ id }) => id), hub.sink.got.map(([{ incident }]) => incident.id)]).toEqual([
    [theirs],
    [theirs],
  ]);
});
