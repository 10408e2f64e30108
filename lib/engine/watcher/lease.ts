// One item holds the lease and the cursors, so a watcher that has lost the first cannot move the second.
// The lease only saves work: two watchers that both believe they hold it send every event twice, and lose none.
import * as z from "zod";
import type { Clock, Key, Store } from "../ports.ts";

const KEY: Key = { partition: "watcher", id: "lease" };
export const LEASE_MS = 15_000;

const positionSchema = z.object({
  /** The parts, kinds and namespace that were watched. Cursors mean nothing for others. */
  scope: z.string(),
  /** By kind: the queue has accepted everything up to this resourceVersion. */
  cursors: z.record(z.string(), z.string().regex(/^\d+$/)),
  resyncAt: z.number(),
});
export type Position = z.output<typeof positionSchema>;

const leaseSchema = z.object({
  holder: z.string(),
  /** The watcher's heartbeat, in epoch milliseconds. */
  renewedAt: z.number(),
  released: z.boolean(),
  /** By system. */
  positions: z.record(z.string(), positionSchema),
  /** By system: why its events are not getting through. */
  failing: z.record(z.string(), z.string()),
});
export type LeaseRecord = z.output<typeof leaseSchema>;
type Progress = Pick<LeaseRecord, "positions" | "failing">;

export async function readLease(store: Store): Promise<LeaseRecord | undefined> {
  return leaseSchema.safeParse((await store.get(KEY))?.value).data;
}

export interface LeaseOptions {
  readonly store: Store;
  readonly clock: Clock;
  /** Unique to this watcher. */
  readonly holder: string;
  /** Whether a holder is known to be dead, so that its lease need not run out first. */
  isGone?(holder: string): boolean;
}

export class Lease {
  readonly #options: LeaseOptions;
  #revision: string | null = null;
  #seenAt = 0;

  constructor(options: LeaseOptions) {
    this.#options = options;
  }

  /** Takes the lease if it is free, and resolves to the saved positions; else to its holder. */
  async acquire(): Promise<{ positions: Progress["positions"] } | { heldBy: string }> {
    const { store, clock, holder, isGone } = this.#options;
    const item = await store.get(KEY);
    const revision = item?.revision ?? null;
    if (revision !== this.#revision) this.#seenAt = clock.now();
    this.#revision = revision;
    const record = leaseSchema.safeParse(item?.value).data;
    if (record && !record.released && record.holder !== holder && !isGone?.(record.holder)) {
      // The holder's clock may be ahead, so a lease that we have seen stand still has run out too.
      if (clock.now() - Math.min(record.renewedAt, this.#seenAt) < LEASE_MS) return { heldBy: record.holder };
    }
    const positions = record?.positions ?? {};
    return (await this.#put({ positions, failing: {} }, false)) ? { positions } : { heldBy: "another watcher" };
  }

  /** Saves progress. Resolves to false if the lease has been taken, or has vanished with the store. */
  async renew(progress: Progress, released = false): Promise<boolean> {
    if (await this.#put(progress, released)) return true;
    // An earlier renewal may have landed though its answer was lost.
    const item = await this.#options.store.get(KEY);
    if (!item || leaseSchema.safeParse(item.value).data?.holder !== this.#options.holder) return false;
    this.#revision = item.revision;
    return this.#put(progress, released);
  }

  async #put(progress: Progress, released: boolean): Promise<boolean> {
    const { store, clock, holder } = this.#options;
    const record: LeaseRecord = { holder, renewedAt: clock.now(), released, ...progress };
    const revision = await store.put(KEY, record, { expect: this.#revision });
    this.#revision = revision ?? this.#revision;
    return revision !== undefined;
  }
}
