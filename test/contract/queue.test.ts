import { describe, expect, test } from "vitest";
import { LocalQueue } from "../../lib/adapters/memory/queue.ts";
import { systemClock } from "../../lib/engine/clock.ts";
import { queueContract, SYSTEM } from "./queue.ts";

describe("the queue in the process", () => {
  queueContract(async (worker, signal) => {
    const queue = new LocalQueue(new Map([[SYSTEM, worker]]), { clock: systemClock, redeliverMs: 500 });
    signal.addEventListener("abort", () => void queue.close());
    return queue;
  });

  test("many waiting targets of one kind do not hold back one of another", async () => {
    const handled: string[] = [];
    const worker = async ([{ group }]) => {
      handled.push(group);
      return [];
    };
    const queue = new LocalQueue(new Map([[SYSTEM, worker]]), { clock: systemClock, concurrency: 1 });
    const clusters = Array.from({ length: 100 }, (_, index) => `Cluster ws/c${index}`);
    await queue.send([...clusters, "Bundle ws/web"].map((group) => ({ system: SYSTEM, group, body: "" })));

    await expect.poll(() => handled).toEqual([clusters[0], "Bundle ws/web", ...clusters.slice(1)]);
  });
});
