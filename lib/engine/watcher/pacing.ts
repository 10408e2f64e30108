// When a target's events go to the queue. One that stands alone goes at once. Those of a burst wait for its end,
// since every pass costs reads and a write.
import type { Clock } from "../ports.ts";

/** A short burst is over once its target has been still for this long. */
const CALM_MS = 1_000;
/** In a burst of this many events, one that follows a pause is unlikely to be the last. */
const STORM_EVENTS = 5;
/** The shortest stretch over which a burst's pace is taken. */
const WINDOW_MS = 100;
/** A hold looks at the pace this many times in each window, so that it sees the end soon after it has come. */
const LOOKS_PER_WINDOW = 4;
/** With this many events of any object in one window, a target's first event is unlikely to stay alone. */
const CROWD_EVENTS = 8;

/** A hold of this many events ends only after the server has shown that it is not stalled. */
const CONFIRMED_EVENTS = 12;
const LONGEST_STALL_MS = 1_000;

export interface Burst {
  events: number;
  readonly firstEventAt: number;
  lastEventAt: number;
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** A long storm has dear passes and a server that stalls, so it gets longer to show that it has ended. */
function windowMs({ events, firstEventAt, lastEventAt }: Burst): number {
  return events <= STORM_EVENTS ? WINDOW_MS : clamp((lastEventAt - firstEventAt) / 24, 160, 1_000);
}

function isOver(burst: Burst, now: number): boolean {
  return now - burst.lastEventAt >= Math.max(CALM_MS, 3 * windowMs(burst));
}

/** A steady trickle shows every second. Only more than ten children a second keep a hold going. */
export function longestHoldMs(changes: number): number {
  return clamp(changes * 100, 1_000, 15_000);
}

export class Pacing {
  /** By target, least recently active first. */
  readonly #bursts = new Map<string, Burst>();
  /** The times of the latest events, whatever their targets. */
  readonly #latest: number[] = [];
  #lastVersion = "";
  #asking: Promise<number> | undefined;

  /** `ping` makes a small request of the API server. */
  constructor(
    private readonly clock: Clock,
    private readonly ping: () => Promise<unknown> = async () => undefined,
  ) {}

  /** Notes an event for a target. Returns the target's burst if the event should wait for that to end. */
  note(target: string, resourceVersion: string): Burst | undefined {
    const now = this.clock.now();
    for (const [other, burst] of this.#bursts) {
      if (!isOver(burst, now)) break;
      this.#bursts.delete(other);
    }
    if (resourceVersion !== this.#lastVersion && this.#latest.push(now) > CROWD_EVENTS) this.#latest.shift();
    this.#lastVersion = resourceVersion;

    const known = this.#bursts.get(target);
    const burst = known && !isOver(known, now) ? known : { events: 0, firstEventAt: now, lastEventAt: -Infinity };
    const isCrowded = this.#latest.length === CROWD_EVENTS && now - (this.#latest[0] ?? 0) < 2 * WINDOW_MS;
    const isClose = burst.events >= STORM_EVENTS || now - burst.lastEventAt < windowMs(burst);
    burst.events += 1;
    burst.lastEventAt = now;
    this.#bursts.delete(target);
    this.#bursts.set(target, burst);
    return isClose || isCrowded ? burst : undefined;
  }

  /**
   * Resolves when the burst has ended, or after `limitMs`. Time is counted in sleeps, so that a step of the wall
   * clock cannot stretch a hold.
   */
  async untilEbb(burst: Burst, limitMs: () => number): Promise<void> {
    const first = { heldMs: 0, events: burst.events };
    const looks = [first];
    for (let heldMs = 0; heldMs < limitMs(); ) {
      const stillMs = clamp(this.clock.now() - burst.lastEventAt, 0, WINDOW_MS);
      const isShort = burst.events <= STORM_EVENTS;
      const before = burst.events;
      heldMs += await this.#pause(isShort ? WINDOW_MS - stillMs : windowMs(burst) / LOOKS_PER_WINDOW);
      if (isShort && burst.events === before) return;

      // A storm need not stop altogether: its own effects trickle in for a while after it.
      const start = looks.findLast((look) => heldMs - look.heldMs >= windowMs(burst));
      looks.push({ heldMs, events: burst.events });
      const pace = (since: typeof first): number => (burst.events - since.events) / (heldMs - since.heldMs);
      const hasEbbed = (): boolean => start !== undefined && pace(start) <= pace(first) / 4;
      if (!hasEbbed()) continue;
      if (burst.events - first.events < CONFIRMED_EVENTS) return;
      const events = burst.events;
      const waitedMs = await this.#untilServerAnswers();
      if (burst.events === events || hasEbbed()) return;
      heldMs += waitedMs;
    }
  }

  async #pause(ms: number): Promise<number> {
    await this.clock.sleep(ms);
    // A process that has been busy runs its timers before it reads the events that came meanwhile.
    await this.clock.sleep(1);
    return ms + 1;
  }

  /** A stalled server is as quiet as a storm's end. It answers late, and gets as long again to send what it has held. */
  #untilServerAnswers(): Promise<number> {
    const ask = async (): Promise<number> => {
      const askedAt = this.clock.now();
      const answered = new AbortController();
      void this.ping()
        .catch(() => undefined)
        .then(() => answered.abort());
      await this.clock.sleep(LONGEST_STALL_MS, answered.signal);
      const tookMs = clamp(this.clock.now() - askedAt, 0, LONGEST_STALL_MS);
      return tookMs + (await this.#pause(Math.min(tookMs, WINDOW_MS)));
    };
    this.#asking ??= ask().finally(() => {
      this.#asking = undefined;
    });
    return this.#asking;
  }
}
