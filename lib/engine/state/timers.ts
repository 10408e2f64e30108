// FIFO queues cannot delay one message, so wake-up times are items that the watcher sweeps.
import * as z from "zod";
import { digestOf } from "../../core/digest.ts";
import { targetKey } from "../../core/objects.ts";
import { type Address, encodeMessage, refSchema } from "../message.ts";
import type { Queue, Range, Store } from "../ports.ts";

const PARTITION = "timers";
/** Nearly every object has such a timer, so they are kept by time and a sweep reads only those that are due. */
const RECHECKS = "timers/by-time";

const timerSchema = z.object({ system: z.string(), target: refSchema, at: z.number(), rebuild: z.boolean() });

export interface Timer {
  readonly system: string;
  readonly target: Address;
  /** Epoch milliseconds. */
  readonly at: number;
  readonly rebuild: boolean;
}

/** Replaces the target's timer of the same sort. A wake-up never displaces the rebuild that a failure asked for. */
export async function setTimer(store: Store, timer: Timer): Promise<void> {
  const id = `${timer.system}/${targetKey(timer.target)}/${timer.rebuild ? "retry" : "wake"}`;
  await store.put({ partition: PARTITION, id }, timer);
}

function sortable(epochMs: number): string {
  return String(Math.ceil(epochMs)).padStart(16, "0");
}

/** Adds a wake-up for a verdict that time alone changes. It replaces no other. */
export async function setRecheck(store: Store, timer: Timer): Promise<void> {
  const id = `${sortable(timer.at)}/${digestOf(`${timer.system}/${targetKey(timer.target)}`)}`;
  await store.put({ partition: RECHECKS, id }, timer);
}

/**
 * Sends what is due for `systems`, then removes it, unless it has been set again meanwhile.
 * Resolves to whether it has seen any timer.
 */
export async function sweepTimers(
  store: Store,
  queue: Queue,
  systems: readonly string[],
  nowMs: number,
): Promise<boolean> {
  const read = async (partition: string, range?: Range) =>
    (await store.query(partition, "", range)).map((item) => ({
      partition,
      item,
      timer: timerSchema.safeParse(item.value).data,
    }));
  const items = [...(await read(PARTITION)), ...(await read(RECHECKS, { before: sortable(nowMs + 1) }))];
  const due = items.filter(({ timer }) => !timer || (timer.at <= nowMs && systems.includes(timer.system)));
  const messages = due.flatMap(({ timer }) => (timer ? encodeMessage(timer.system, { ...timer, changed: [] }) : []));
  if (messages.length > 0) await queue.send(messages);
  for (const { partition, item } of due) await store.delete({ partition, id: item.id }, item.revision);
  return items.length > 0;
}
