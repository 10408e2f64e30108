// The store of local mode. Any number of processes may have one folder open, and come and go in any order.
import { systemClock } from "../../engine/clock.ts";
import type { Store } from "../../engine/ports.ts";
import { StateDatabase } from "./database.ts";
import { countItems, createDiskStore, hubsIn } from "./disk-store.ts";
import { layoutOf } from "./layout.ts";
import { partitionsOf } from "./rows.ts";
import { createRunStore } from "./run-store.ts";
import { connectForReading, connectForWriting, type Warn } from "./sessions.ts";
import { Space } from "./space.ts";

/** `read` changes and creates nothing. `write` is for one command, and `run` keeps the cache in memory. */
export type StoreUse = "read" | "write" | "run";

export interface StateFolder {
  readonly path: string;
  /** Those that had items when it was opened. */
  readonly hubs: readonly string[];
  storeOf(hub: string): Store;
  /** Checks every item of every hub, and resolves to their number. */
  verify(): Promise<number>;
  /** A write has failed for lack of space, and none has been freed since. */
  isFull(): boolean;
  close(): Promise<void>;
}

export async function openStateFolder(dir: string, use: StoreUse, warn: Warn): Promise<StateFolder> {
  const layout = layoutOf(dir);
  const space = new Space(layout);
  let opened = false;
  const database = new StateDatabase(layout.database, space, async () => {
    if (use === "read") return connectForReading(layout, warn);
    const session = await connectForWriting(layout, warn);
    if (opened) warn(`${layout.database} was removed or replaced while in use. Going on with what is there now.`);
    opened = true;
    space.holdReserve();
    return session;
  });
  const closing = new AbortController();
  const close = (): Promise<void> => {
    closing.abort();
    return database.close();
  };
  try {
    const hubs = await database.read(hubsIn);
    // What `run` cannot do without is small, and checked at once. The rest is checked while it runs.
    const essential = hubs.flatMap((hub) => [partitionsOf(hub, "archive/"), partitionsOf(hub, "watcher")]);
    for (const range of use === "run" ? essential : []) await countItems(database, range);
    return {
      path: layout.folder,
      hubs,
      storeOf: (hub) =>
        use === "run"
          ? createRunStore(database, hub, { clock: systemClock, signal: closing.signal, warn })
          : createDiskStore(database, hub),
      verify: () => countItems(database),
      isFull: () => space.isFull,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
