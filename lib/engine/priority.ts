// The one priority: news before resyncs, and small targets before large. A FIFO queue has no priorities, so what ranks
// lower starts later.
import type { TargetState } from "./state/state.ts";

/** A resync allows this long for each rebuild, so that real changes do not queue behind it. */
const RESYNC_MS_PER_TARGET = 50;
/** This many rebuilds share one request to the queue, one invocation and their lists. */
export const RESYNC_BATCH = 10;

const LARGE_BYTES = 100_000;
/** About as long as the passes of a small target and of its parent take. */
const LONGEST_DELAY_MS = 40;
/** A smaller target holds others up less, and its delay must stay short beside its own write. */
const BYTES_PER_DELAY_MS = 12_000;

/** The pause after each batch of a resync, which takes at most half of its period. */
export function resyncPauseMs(targets: number, resyncMs: number): number {
  return RESYNC_BATCH * Math.min(RESYNC_MS_PER_TARGET, resyncMs / 2 / targets);
}

/** How long a large target's pass waits, so that the small parents of the same child are written first. */
export function startDelayMs({ bytes = 0 }: TargetState): number {
  return bytes > LARGE_BYTES ? Math.min(LONGEST_DELAY_MS, Math.round(bytes / BYTES_PER_DELAY_MS)) : 0;
}
