import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { decodeMessage } from "../../../lib/engine/message.ts";
import { Outages } from "../../../lib/engine/outages.ts";
import { Outbox } from "../../../lib/engine/watcher/outbox.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const target = { kind: "Bundle", namespace: "shop", name: "web" };
const at = (version: number) => ({ scope: "", cursors: { Child: String(version) }, resyncAt: 0 });

function watching() {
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
  const outbox = new Outbox({ system: "test", queue, clock, outages, signal: new AbortController().signal }, at(0));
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

test("a short pause does not end a long storm", async () => {
  const { sent, events } = watching();
  await events(1000, 10);
  const before = sent.length;
  await vi.advanceTimersByTimeAsync(300);
  await events(50, 10);
  expect(sent.length).toBe(before);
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

test("a grandchild's event waits, and goes at once with a child's", async () => {
  const { outbox, sent, events } = watching();
  const fromGrandchild = (name: string) =>
    outbox.add({ ...target, indirect: true }, { kind: "Grandchild", name, resourceVersion: "1" });
  fromGrandchild("a");
  await vi.advanceTimersByTimeAsync(30);
  await events(1, 2000);
  fromGrandchild("b");
  await vi.advanceTimersByTimeAsync(2000);
  expect(sent).toEqual([
    { at: 30, changes: 2 },
    { at: 2131, changes: 1 },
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

test("in a storm a gap between one target's events sends nothing, and its events wait about a second", async () => {
  const { outbox, sent } = watching();
  const add = (name: string, event: number) =>
    outbox.add({ ...target, name }, { kind: "Child", name: `c${event}`, resourceVersion: String(event) });
  for (let event = 0; event < 300; event++) {
    // The rare target's events are 500 ms apart, which is longer than it takes to count as quiet.
    add(event % 50 === 25 ? "rare" : "busy", event);
    await vi.advanceTimersByTimeAsync(10);
  }
  const inStorm = sent.filter(({ at }) => at > 100);
  expect(inStorm.map(({ changes }) => changes)).toEqual([3, 3]);
  expect(inStorm[0].at).toBeLessThan(250 + 1200);
});
