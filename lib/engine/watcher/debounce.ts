// The one debounce. An event that stands alone is sent at once. The events of a burst wait until their target has been
// quiet, or for the longest wait, since every pass costs reads and a write.
import type { Clock } from "../ports.ts";

const SHORTEST_QUIET_MS = 100;
const LONGEST_QUIET_MS = 1_000;
/** A burst ends after this long without an event, and after twice as long if it was a long one. */
const BURST_END_MS = 1_000;
/** After this many events of a burst, the next is not taken to stand alone even if it follows a pause. */
const BURST_EVENTS = 5;
/** With this many events for any targets within `STORM_MS`, none is taken to stand alone, and no target counts as quiet. */
const STORM_EVENTS = 8;
const STORM_MS = 200;

/** One target's recent events. */
export interface Burst {
  readonly startedAt: number;
  /** Of any event. */
  lastAt: number;
  /** Of the events of the target itself and of its own children. */
  direct: number;
  lastDirectAt: number;
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** Longer after a long burst: a pass is then expensive, and a pause may only be a slow API server. */
function quietMs({ startedAt, lastAt }: Burst): number {
  return Math.min(LONGEST_QUIET_MS, SHORTEST_QUIET_MS + Math.abs(lastAt - startedAt) / 30);
}

function hasEnded(burst: Burst, now: number): boolean {
  return Math.abs(now - burst.lastAt) >= Math.max(BURST_END_MS, 2 * quietMs(burst));
}

/** A steady trickle shows every second. Only more than ten changed children a second extend the wait. */
function longestWaitMs(changes: number): number {
  return clamp(changes * 100, 1_000, 15_000);
}

export class Debounce {
  /** By target, least recently active first. */
  readonly #bursts = new Map<string, Burst>();
  /** The times of the latest events, whatever their targets. */
  readonly #latest: number[] = [];
  #lastVersion = "";
  /** The time of the latest event that was part of a storm. */
  #stormAt = -Infinity;

  constructor(private readonly clock: Clock) {}

  /**
   * Notes an event for a target. Returns the burst to wait for, or undefined if the event stands alone. An indirect
   * event, that of a grandchild, always waits: the child in between usually changes next, and one pass serves both.
   */
  note(target: string, resourceVersion: string, indirect = false): Burst | undefined {
    const now = this.clock.now();
    const burst = this.#burstOf(target, now);
    burst.lastAt = now;
    if (indirect) return burst;

    // An event that concerns several targets counts once.
    if (resourceVersion !== this.#lastVersion && this.#latest.push(now) > STORM_EVENTS) this.#latest.shift();
    this.#lastVersion = resourceVersion;
    const isStorm = this.#latest.length === STORM_EVENTS && now - (this.#latest[0] ?? 0) < STORM_MS;
    if (isStorm) this.#stormAt = now;
    const isAlone = !isStorm && burst.direct < BURST_EVENTS && now - burst.lastDirectAt >= SHORTEST_QUIET_MS;
    burst.direct += 1;
    burst.lastDirectAt = now;
    return isAlone ? undefined : burst;
  }

  /** The wait is counted in sleeps, so that a step of the wall clock cannot stretch it. */
  async untilQuiet(burst: Burst, changes: () => number): Promise<void> {
    // In a storm a target's events are spread among the others', so a gap between its own does not mean the end.
    const latest = (): number => Math.max(burst.lastAt, this.#stormAt);
    for (let waitedMs = 0; waitedMs < longestWaitMs(changes()); ) {
      const lastAt = latest();
      const ms = Math.ceil(clamp(lastAt + quietMs(burst) - this.clock.now(), 0, quietMs(burst)));
      await this.clock.sleep(ms);
      // A process that has been busy runs its timers before it reads the events that came meanwhile.
      await this.clock.sleep(1);
      if (latest() === lastAt) return;
      waitedMs += ms + 1;
    }
  }

  #burstOf(target: string, now: number): Burst {
    const known = this.#bursts.get(target);
    this.#bursts.delete(target);
    for (const [other, burst] of this.#bursts) {
      if (!hasEnded(burst, now)) break;
      this.#bursts.delete(other);
    }
    const burst =
      known && !hasEnded(known, now) ? known : { startedAt: now, lastAt: now, direct: 0, lastDirectAt: -Infinity };
    this.#bursts.set(target, burst);
    return burst;
  }
}
