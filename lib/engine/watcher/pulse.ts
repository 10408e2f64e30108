// Timers and the journal's marks are found by asking the store. Passes make them, so after a long time without a
// message there is little to find, and the watcher asks less often.
import type { Clock } from "../ports.ts";

/** Longer than a function may take over a message. */
const BUSY_MS = 120_000;
/** For what a predecessor has left, or its last messages. */
const BUSY_AT_START_MS = 15_000;
const IDLE_TICKS = 10;

export class Pulse {
  #stirredAt: number;

  constructor(private readonly clock: Pick<Clock, "now">) {
    this.#stirredAt = clock.now() - BUSY_MS + BUSY_AT_START_MS;
  }

  /** Something has happened that may leave a timer or a mark. */
  stir(): void {
    this.#stirredAt = this.clock.now();
  }

  /** A step that is left out at nine calls of ten while nothing stirs. It resolves to whether it has found anything. */
  paced(step: () => Promise<boolean>): () => Promise<void> {
    let skipped = 0;
    return async () => {
      if (Math.abs(this.clock.now() - this.#stirredAt) > BUSY_MS && ++skipped < IDLE_TICKS) return;
      // After a failure it is due again at once.
      if (await step()) this.stir();
      skipped = 0;
    };
  }
}
