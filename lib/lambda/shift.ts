// When a scheduled watcher runs. It is invoked every minute, but each start costs a list of every watched kind, so
// the active one stays for a whole shift. Shifts end at fixed times, which lets a successor be waiting without any
// agreement between invocations.
import { LEASE_MS } from "../engine/watcher/lease.ts";

const SHIFT_MS = 12 * 60_000;
/** Longer than the schedule's minute, so that some invocation always falls within it. */
const RELIEF_MS = 90_000;

export interface Shift {
  /** The active watcher is about to stop, so it is worth standing by. */
  readonly relieves: boolean;
  /** When to leave if another watcher is still active. */
  readonly giveUpAt: number;
  readonly endsAt: number;
}

export function shiftAt(nowMs: number): Shift {
  const change = (Math.floor(nowMs / SHIFT_MS) + 1) * SHIFT_MS;
  const relieves = change - nowMs <= RELIEF_MS;
  return {
    relieves,
    giveUpAt: (relieves ? change : nowMs) + LEASE_MS + 5_000,
    endsAt: relieves ? change + SHIFT_MS : change,
  };
}
