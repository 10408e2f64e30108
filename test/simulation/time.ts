import { setImmediate } from "node:timers/promises";

const EPOCH_MS = Date.parse("2026-06-01T00:00:00Z");

/** Virtual time. One alarm rings at a time, and all that it sets off runs before the next. */
export class Time {
  /** Steady, as timers count it. */
  elapsedMs = 0;
  #leaptMs = 0;
  /** Latest first. */
  readonly #alarms: { at: number; ring: (() => void) | undefined }[] = [];

  now(): number {
    return EPOCH_MS + this.elapsedMs + this.#leaptMs;
  }

  /** Sets every wall clock forward, which passes an idle hour for nothing. */
  leap(ms: number): void {
    this.#leaptMs += ms;
  }

  /** Returns a function that calls the alarm off. */
  after(ms: number, ring: () => void): () => void {
    const alarm = { at: this.elapsedMs + Math.max(0, Math.ceil(ms)), ring: ring as (() => void) | undefined };
    this.#alarms.splice(this.#alarms.findLastIndex(({ at }) => at > alarm.at) + 1, 0, alarm);
    return () => {
      alarm.ring = undefined;
    };
  }

  /** `wake` decides when, and whether, the sleeper runs again. */
  sleep(ms: number, signal?: AbortSignal, wake = (resume: () => void) => resume()): Promise<void> {
    return new Promise((resolve) => {
      if (signal?.aborted) return wake(resolve);
      const end = () => {
        cancel();
        signal?.removeEventListener("abort", end);
        wake(resolve);
      };
      const cancel = this.after(ms, end);
      signal?.addEventListener("abort", end);
    });
  }

  async pass(ms: number): Promise<void> {
    const until = this.elapsedMs + ms;
    await setImmediate();
    for (let next = this.#alarms.at(-1); next && next.at <= until; next = this.#alarms.at(-1)) {
      this.#alarms.pop();
      if (!next.ring) continue;
      this.elapsedMs = next.at;
      next.ring();
      // Ticks wait for every pending promise too, and cost less than a turn of the event loop.
      await new Promise((resolve) => process.nextTick(resolve));
    }
    this.elapsedMs = until;
  }
}
