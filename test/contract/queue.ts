// What the engine needs of a queue. It runs on the one in the process, and in test/aws on SQS.
import { afterEach, expect, test } from "vitest";
import type { Incoming, Outgoing, Queue } from "../../lib/engine/ports.ts";
import type { Worker } from "../../lib/engine/worker.ts";

export const SYSTEM = "fleet-status";

/** Gives an empty queue for `SYSTEM` with at least two consumers, which run until the signal fires. */
export type StartQueue = (worker: Worker, signal: AbortSignal) => Promise<Queue>;

const message = (group: string, body: string): Outgoing => ({ system: SYSTEM, group, body });

export function queueContract(startQueue: StartQueue): void {
  let stop: AbortController;
  afterEach(() => stop.abort());

  /** `failures` names the bodies of a batch that must come again. */
  async function start(failures: (bodies: string[]) => Promise<string[]> | string[] = () => []) {
    const batches: (readonly Incoming[])[] = [];
    stop = new AbortController();
    const queue = await startQueue(async (batch) => {
      batches.push(batch);
      const failed = await failures(batch.map(({ body }) => body));
      return batch.filter(({ body }) => failed.includes(body)).map(({ id }) => id);
    }, stop.signal);
    return { queue, batches, bodies: () => batches.flat().map(({ body }) => body) };
  }

  test("delivers each group in order, ten messages at most at a time", async () => {
    const { queue, batches, bodies } = await start();
    const groups = ["Bundle fleet-default/web", `Bundle é/${"long".repeat(60)}`];
    const sent = Array.from({ length: 46 }, (_, index) => message(groups[index % 2] ?? "", `${index % 2}-${index}`));

    await queue.send(sent);

    await expect.poll(() => bodies().length).toBe(sent.length);
    const byGroup = (all: string[]) => ["0-", "1-"].map((group) => all.filter((body) => body.startsWith(group)));
    expect(byGroup(bodies())).toEqual(byGroup(sent.map(({ body }) => body)));
    expect(Math.max(...batches.map(({ length }) => length))).toBeLessThanOrEqual(10);
  });

  test("delivers equal messages each under its own id", async () => {
    const { queue, batches } = await start();

    await queue.send([message("a", "same"), message("a", "same")]);
    await queue.send([message("a", "same")]);

    await expect.poll(() => new Set(batches.flat().map(({ id }) => id)).size).toBe(3);
  });

  test("holds a group back while one of its messages is in work, and no other group", async () => {
    let finish = (_failed: string[]) => {};
    const { queue, bodies } = await start(([first]) =>
      first === "a1" ? new Promise((resolve) => (finish = resolve)) : [],
    );
    await queue.send([message("a", "a1")]);
    await expect.poll(bodies).toEqual(["a1"]);

    await queue.send([message("a", "a2")]);
    await queue.send([message("b", "b1")]);

    await expect.poll(bodies).toEqual(["a1", "b1"]);
    finish([]);
    await expect.poll(bodies).toEqual(["a1", "b1", "a2"]);
  });

  test("brings a failed message again, ahead of the later ones of its group", async () => {
    let attempts = 0;
    const { queue, batches, bodies } = await start((batch) =>
      batch.includes("flaky") && ++attempts === 1 ? ["flaky"] : [],
    );
    await queue.send([message("a", "done"), message("a", "flaky")]);
    await expect.poll(() => attempts).toBeGreaterThan(0);

    await queue.send([message("a", "later")]);

    await expect.poll(bodies).toEqual(["done", "flaky", "flaky", "later"]);
    expect(batches.flat().map(({ again }) => again === true)).toEqual([false, false, true, false]);
  });
}
