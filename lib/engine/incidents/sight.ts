// Whether what the journal says of an object is current. After a start or an outage it is not, until passes have caught up.
import type { Subject } from "../journal/entry.ts";

/** For the passes that follow a list or an outage. */
const CATCH_UP_MS = 10_000;
/** A kind that is still not followed after this long is no longer meant to be. */
const LISTING_MS = 5 * 60_000;

export interface SightOptions {
  /** Why a system's changes are not getting through, by its name. */
  problems(): Readonly<Record<string, string>>;
  /** The name of the system that follows an object's kind, once it has listed its targets. */
  systemOf(object: Subject): string | undefined;
}

export class Sight {
  #problems: Readonly<Record<string, string>> = {};
  /** By system: since when it has been followed without a break. */
  readonly #clearSince = new Map<string, number>();
  #lastTroubleMs: number | undefined;
  #nowMs = 0;

  constructor(private readonly options: SightOptions) {}

  /** Returns what keeps Rollcall from seeing the hub, if anything does. */
  look(nowMs: number): string | undefined {
    this.#nowMs = nowMs;
    this.#problems = this.options.problems();
    const failing = Object.keys(this.#problems).sort();
    for (const system of failing) this.#clearSince.set(system, nowMs);
    if (failing.length > 0 || this.#lastTroubleMs === undefined) this.#lastTroubleMs = nowMs;
    return failing[0] && `${failing.join(", ")}: ${this.#problems[failing[0]]}`;
  }

  listed(system: string, nowMs: number): void {
    if (!this.#clearSince.has(system)) this.#clearSince.set(system, nowMs);
  }

  /** What the journal has learned since the break, at `seenMs`, is current at once. */
  sees(object: Subject, seenMs = -Infinity): boolean {
    const system = this.options.systemOf(object);
    if (system === undefined) return Math.abs(this.#nowMs - (this.#lastTroubleMs ?? this.#nowMs)) >= LISTING_MS;
    const sinceMs = this.#clearSince.get(system) ?? this.#nowMs;
    return (
      !Object.hasOwn(this.#problems, system) && (seenMs >= sinceMs || Math.abs(this.#nowMs - sinceMs) >= CATCH_UP_MS)
    );
  }
}
