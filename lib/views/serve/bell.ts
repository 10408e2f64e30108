import { EventEmitter } from "node:events";

/** Wakes those who wait for news. */
export class Bell {
  readonly #events = new EventEmitter().setMaxListeners(0);
  /** How often it has rung. */
  rings = 0;

  ring(): void {
    this.rings++;
    this.#events.emit("ring");
  }

  /** Resolves at the next ring, or after this long. */
  wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#events.off("ring", wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#events.on("ring", wake);
    });
  }
}
