import type { Clock, Store } from "../engine/ports.ts";
import { LEASE_MS, readLease } from "../engine/watcher/lease.ts";

/** One that stands by for a live watcher is ready, or a rolling update could never replace the active one. */
export async function watcherIsReady(store: Store, holder: string, clock: Pick<Clock, "now">): Promise<boolean> {
  const lease = await readLease(store);
  // A lease that is free, and that this watcher has not taken, shows that it cannot write to the store.
  if (!lease || lease.released || clock.now() - lease.renewedAt >= LEASE_MS) return false;
  return lease.holder !== holder || Object.keys(lease.failing).length === 0;
}
