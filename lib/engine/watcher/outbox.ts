// Between the watch and the queue: merges a target's events, and knows how far the cursor may be saved.

import { newerVersion, refTo, targetKey } from "../../core/objects.ts";
import type { Change } from "../../core/reader.ts";
import { upsert } from "../../core/values.ts";
import { backoffMs } from "../clock.ts";
import { type Address, encodeMessage, type Message, newerVersions, type Versions } from "../message.ts";
import type { Outages } from "../outages.ts";
import type { Clock, Queue } from "../ports.ts";
import { Debounce } from "./debounce.ts";
import type { Position } from "./lease.ts";
import type { Pulse } from "./pulse.ts";
import type { Route } from "./router.ts";

/** Past this many names a rebuild is cheaper, and bounds memory while the queue is down. */
const MAX_CHANGES = 20_000;
const TARGETS_PER_SEND = 100;

/** The message that is being put together for one target. */
interface Draft {
  readonly target: Address;
  readonly changed: Map<string, Change>;
  /** The position before its first event. */
  readonly before: Position | undefined;
  rebuild: boolean;
  routine: boolean;
  asOf?: Versions;
  /** The debounce is waiting for its target to be quiet. */
  waiting: boolean;
}

export interface OutboxOptions {
  readonly system: string;
  readonly queue: Queue;
  readonly clock: Clock;
  readonly outages: Outages;
  readonly pulse?: Pulse;
  /** Ends the retries. */
  readonly signal: AbortSignal;
}

export class Outbox {
  /** How far events have been added. Undefined while a rebuild is owed. */
  position: Position | undefined;
  readonly #options: OutboxOptions;
  /** Drafts that can still take events, by target. */
  readonly #open = new Map<string, Draft>();
  readonly #due = new Set<Draft>();
  /** Oldest first. */
  readonly #unaccepted = new Set<Draft>();
  readonly #debounce: Debounce;
  #sending: Promise<void> | undefined;

  constructor(options: OutboxOptions, position: Position | undefined) {
    this.#options = options;
    this.#debounce = new Debounce(options.clock);
    this.position = position;
  }

  /** The latest position before which the queue has accepted everything. */
  get accepted(): Position | undefined {
    const [oldest] = this.#unaccepted;
    return oldest ? oldest.before : this.position;
  }

  /** Without a change it is sent at once. */
  add(route: Address & Omit<Route, "group"> & Pick<Message, "routine">, change?: Change, asOf?: Versions): void {
    const key = targetKey(route);
    const draft = upsert(this.#open, key, () => ({
      target: { group: route.group, ...refTo(route, route) },
      changed: new Map(),
      before: this.position,
      rebuild: false,
      routine: true,
      waiting: false,
    }));
    this.#unaccepted.add(draft);
    draft.routine &&= route.routine === true;
    if (asOf) draft.asOf = newerVersions(draft.asOf, asOf);
    draft.rebuild ||= route.rebuild === true || draft.changed.size >= MAX_CHANGES;
    if (draft.rebuild) draft.changed.clear();
    else if (change) {
      for (const object of [change, ...(route.linked ?? [])]) {
        const known = draft.changed.get(targetKey(object))?.resourceVersion ?? "";
        draft.changed.set(targetKey(object), {
          ...object,
          resourceVersion: newerVersion(change.resourceVersion, known),
        });
      }
    }

    const burst = change && this.#debounce.note(key, change.resourceVersion, route.indirect);
    if (!burst) this.#release(draft);
    else if (!draft.waiting) {
      draft.waiting = true;
      void this.#debounce.untilQuiet(burst, () => draft.changed.size).then(() => this.#release(draft));
    }
  }

  /** Sends all that is held. What the queue refuses now stays behind the cursor. */
  async flush(): Promise<void> {
    for (const draft of this.#open.values()) this.#release(draft);
    await this.#sending;
  }

  #release(draft: Draft): void {
    if (this.#open.get(targetKey(draft.target)) !== draft) return;
    this.#due.add(draft);
    this.#sending ??= Promise.resolve().then(() => this.#sendDue());
  }

  async #sendDue(): Promise<void> {
    while (this.#due.size > 0) {
      const drafts: Draft[] = [];
      for (const draft of this.#due) {
        this.#due.delete(draft);
        this.#open.delete(targetKey(draft.target));
        if (drafts.push(draft) === TARGETS_PER_SEND) break;
      }
      if (!(await this.#send(drafts))) break;
      for (const draft of drafts) this.#unaccepted.delete(draft);
    }
    this.#sending = undefined;
  }

  async #send(drafts: readonly Draft[]): Promise<boolean> {
    const { system, queue, clock, outages, signal } = this.#options;
    const messages = drafts.flatMap((draft) =>
      encodeMessage(system, { ...draft, changed: [...draft.changed.values()] }),
    );
    for (let failures = 1; ; failures++) {
      try {
        await queue.send(messages);
        outages.recovered("queue");
        if (!drafts.every(({ routine }) => routine)) this.#options.pulse?.stir();
        return true;
      } catch (error) {
        outages.failed("queue", error);
        if (signal.aborted) return false;
        await clock.sleep(backoffMs(clock, failures, 200, 10_000), signal);
      }
    }
  }
}
