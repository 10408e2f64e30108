// Tells new failures from old ones by having seen them arrive, where an object's own timestamps are too coarse.
import type { Delivery, Verdict } from "../../core/verdict.ts";

interface Seen {
  /** Undefined if it had not failed. */
  readonly failure: string | undefined;
  readonly revision: string | undefined;
  readonly hasArrived: boolean;
}

export class FailureWatch {
  /** By cluster and bundle, as of the last look. */
  #seen = new Map<string, Seen>();

  /** The verdict, with no doubt left about the failures that have appeared since an earlier one. */
  see(verdict: Verdict): Verdict {
    if (!verdict.deliveries) return verdict;
    const seen = new Map<string, Seen>();
    const deliveries = verdict.deliveries.map((delivery): Delivery => {
      const { cluster, bundle, health, message, revision, reported } = delivery;
      const key = `${cluster}\n${bundle}`;
      const before = this.#seen.get(key);
      const failure = health === "failed" ? (message ?? "") : undefined;
      const isSame = before?.failure === failure;
      const hasArrived =
        reported === "unsure" &&
        before !== undefined &&
        (!isSame || (before.hasArrived && before.revision === revision));
      seen.set(key, { failure, revision, hasArrived });
      return hasArrived ? { ...delivery, reported: undefined } : delivery;
    });
    this.#seen = seen;
    return { ...verdict, deliveries };
  }
}
