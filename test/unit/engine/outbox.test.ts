import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { decodeMessage } from "../../../lib/engine/message.ts";
import { Outages } from "../../../lib/engine/outages.ts";
import { Outbox } from "../../../lib/engine/watcher/outbox.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const target = { kind: "Bundle", namespace: "shop", name: "web" };
const at = (version: number) => ({ scope: "", cursors: { Child: String(version) }, resyncAt: 0 });

function watching(ping?: () => Promise<unknown>) {
  const sent: { at: number; changes: number }[] = [];
  const queue = {
    down: false,
    async send(messages: readonly { body: string }[]) {
      if (queue.down) throw new Error("down");
      sent.push({ at: Date.now(), changes: messages.flatMap(({ body }) => decodeMessage(body).changed).length });
    },
  };
  const clock = {
    now: Date.now,
    random: () => 0,
    sleep: (ms: number, signal?: AbortSignal) =>
      new Promise<void>((resolve) => {
        setTimeout(resolve, ms);
        signal?.addEventListener("abort", () => resolve());
      }),
  };
  const outages = new Outages("test", () => {});
  const outbox = new Outbox(
    { system: "test", queue, clock, outages, ping, signal: new AbortController().signal },
    at(0),
  );
  let version = 0;
  async function events(count: number, gapMs: number) {
    for (let index = 0; index < count; index++) {
      outbox.add(target, { kind: "Child", name: `c${++version}`, resourceVersion: String(version) });
      outbox.position = at(version);
      await vi.advanceTimersByTimeAsync(gapMs);
    }
  }
  return { outbox, queue, sent, events };
}

test("events that stand alone go at once", async () => {
  const { sent, events } = watching();
  await events(3, 500);
  expect(sent).toEqual([0, 500, 1000].map((time) => ({ at: time, changes: 1 })));
});

test("a minute's storm costs a few messages, loses no change, and its end follows within a second", async () => {
  const { sent, events } = watching();
  await events(3000, 20);
  await vi.advanceTimersByTimeAsync(1000);
  expect(sent.length).toBeLessThan(10);
  expect(sent.reduce((sum, { changes }) => sum + changes, 0)).toBe(3000);
});

test.each([
  ["a stalled server is not taken for a storm's end", 700, 0],
  ["the same pause ends a storm if the server answers", 0, 1],
])("%s", async (_, answerMs, messages) => {
  const { sent, events } = watching(() => new Promise((resolve) => setTimeout(resolve, answerMs)));
  await events(100, 10);
  const before = sent.length;
  await vi.advanceTimersByTimeAsync(700);
  await events(50, 10);
  expect(sent.length - before).toBe(messages);
});

test("a trickle that never ends still shows every two seconds", async () => {
  const { sent, events } = watching();
  await events(3000, 200);
  const gaps = sent.slice(1).map((message, index) => message.at - sent[index].at);
  expect(Math.max(...gaps, Date.now() - (sent.at(-1)?.at ?? 0))).toBeLessThan(2000);
});

test("the cursor stays behind an event until the queue has accepted it", async () => {
  const { outbox, queue, events } = watching();
  await events(2, 2000);
  queue.down = true;
  await events(3, 2000);
  expect(outbox.accepted).toEqual(at(2));
  queue.down = false;
  await vi.advanceTimersByTimeAsync(20_000);
  expect(outbox.accepted).toEqual(at(5));
});

test("an event that concerns only the verdict waits, and goes at once with one that concerns status", async () => {
  const { outbox, sent, events } = watching();
  const forVerdict = (name: string) =>
    outbox.add({ ...target, verdictOnly: true }, { kind: "Grandchild", name, resourceVersion: "1" });
  forVerdict("a");
  await vi.advanceTimersByTimeAsync(30);
  await events(1, 2000);
  forVerdict("b");
  await vi.advanceTimersByTimeAsync(2000);
  expect(sent).toEqual([
    { at: 30, changes: 2 },
    { at: 2530, changes: 1 },
  ]);
});

test("in a storm over many targets, each gets one message for its few events", async () => {
  const { outbox, sent } = watching();
  for (let event = 0; event < 500; event++) {
    outbox.add(
      { ...target, name: `t${Math.floor(event / 5)}` },
      { kind: "Child", name: `c${event}`, resourceVersion: String(event) },
    );
    await vi.advanceTimersByTimeAsync(10);
  }
  await vi.advanceTimersByTimeAsync(1000);
  expect(sent.reduce((sum, { changes }) => sum + changes, 0)).toBe(500);
  expect(sent.length).toBeLessThanOrEqual(102);
});
