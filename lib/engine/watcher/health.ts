import { messageOf } from "../../core/errors.ts";
import type { Reporter } from "../ports.ts";

/** What is failing in one area of the watcher. An outage is reported when it starts and ends, not at each retry. */
export class Health {
  readonly #failing = new Map<string, string>();

  constructor(
    private readonly area: string,
    private readonly report: Reporter,
  ) {}

  get problem(): string | undefined {
    const [first] = this.#failing.values();
    return first;
  }

  failed(activity: string, error: unknown): void {
    if (this.#failing.size === 0) {
      this.report({
        level: "warn",
        event: "watch-failed",
        system: this.area,
        message: `${this.area} keeps trying: ${messageOf(error)}`,
      });
    }
    this.#failing.set(activity, messageOf(error));
  }

  recovered(...activities: string[]): void {
    const wasFailing = this.#failing.size > 0;
    for (const activity of activities) this.#failing.delete(activity);
    if (wasFailing && this.#failing.size === 0) {
      this.report({ level: "info", event: "watching", system: this.area, message: `${this.area} has recovered` });
    }
  }
}
