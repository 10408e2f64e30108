// Between the watch and the queue: merges a target's events, and knows how far the cursor may be saved.

import { keyOf, newerVersion, type Ref, refTo } from "../../core/objects.ts";
import type { Change, Route } from "../../core/system.ts";
import { upsert } from "../../core/values.ts";
import { backoffMs } from "../clock.ts";
import { encodeMessage, type Message } from "../message.ts";
import type { Outages } from "../outages.ts";
import type { Clock, Queue } from "../ports.ts";
import { newerVersions, type Versions } from "../read/indexed-lists.ts";
import type { Position } from "./lease.ts";
import { longestHoldMs, Pacing } from "./pacing.ts";
import type { Pulse } from "./pulse.ts";

/** Past this many names a rebuild is cheaper, and bounds memory while the queue is down. */
const MAX_CHANGES = 20_000;
const TARGETS_PER_SEND = 100;
/** What changes only a verdict waits this long for an event that changes status, so that one pass serves both. */
const VERDICT_HOLD_MS = 500;

interface Draft {
  readonly target: Ref;
  readonly changed: Map<string, Change>;
  /** The position before its first event. */
  readonly before: Position | undefined;
  rebuild: boolean;
  routine: boolean;
  asOf?: Versions;
  /** None of its events can change status. */
  verdictOnly: boolean;
}

export interface OutboxOptions {
  readonly system: string;
  readonly queue: Queue;
  readonly clock: Clock;
  readonly outages: Outages;
  /** Makes a small request of the API server. */
  readonly ping?: () => Promise<unknown>;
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
  readonly #pacing: Pacing;
  #sending: Promise<void> | undefined;

  constructor(options: OutboxOptions, position: Position | undefined) {
    this.#options = options;
    this.#pacing = new Pacing(options.clock, options.ping);
    this.position = position;
  }

  /** The latest position before which the queue has accepted everything. */
  get accepted(): Position | undefined {
    const [oldest] = this.#unaccepted;
    return oldest ? oldest.before : this.position;
  }

  add(route: Route & Pick<Message, "routine">, change?: Change, asOf?: Versions): void {
    const key = keyOf(route);
    const isFirst = !this.#open.has(key);
    const draft = upsert(this.#open, key, () => ({
      target: refTo(route, route),
      changed: new Map(),
      before: this.position,
      rebuild: false,
      routine: true,
      verdictOnly: true,
    }));
    this.#unaccepted.add(draft);
    draft.routine &&= route.routine === true;
    if (asOf) draft.asOf = newerVersions(draft.asOf, asOf);
    draft.rebuild ||= route.rebuild === true || draft.changed.size >= MAX_CHANGES;
    if (draft.rebuild) draft.changed.clear();
    else if (change) {
      const resourceVersion = newerVersion(
        change.resourceVersion,
        draft.changed.get(keyOf(change))?.resourceVersion ?? "",
      );
      draft.changed.set(keyOf(change), { ...change, resourceVersion });
    }
    if (route.verdictOnly) {
      if (isFirst) void this.#holdForVerdict(draft);
      return;
    }
    const burst = change && this.#pacing.note(key, change.resourceVersion);
    if (!draft.verdictOnly) return;
    draft.verdictOnly = false;
    if (!burst) this.#release(draft);
    else void this.#pacing.untilEbb(burst, () => longestHoldMs(draft.changed.size)).then(() => this.#release(draft));
  }

  /** Sends all that is held. What the queue refuses now stays behind the cursor. */
  async flush(): Promise<void> {
    for (const draft of this.#open.values()) this.#release(draft);
    await this.#sending;
  }

  /** An ordinary event releases the draft sooner. */
  async #holdForVerdict(draft: Draft): Promise<void> {
    for (
      let heldMs = 0, size = -1;
      draft.verdictOnly && draft.changed.size > size && heldMs < longestHoldMs(size);
      heldMs += VERDICT_HOLD_MS
    ) {
      size = draft.changed.size;
      await this.#options.clock.sleep(VERDICT_HOLD_MS);
    }
    if (draft.verdictOnly) this.#release(draft);
  }

  #release(draft: Draft): void {
    if (this.#open.get(keyOf(draft.target)) !== draft) return;
    this.#due.add(draft);
    this.#sending ??= Promise.resolve().then(() => this.#sendDue());
  }

  async #sendDue(): Promise<void> {
    while (this.#due.size > 0) {
      const drafts: Draft[] = [];
      for (const draft of this.#due) {
        this.#due.delete(draft);
        this.#open.delete(keyOf(draft.target));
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
