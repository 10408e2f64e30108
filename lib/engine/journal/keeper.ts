// The active watcher's work on the journal: it follows what the workers write, sends it on, notices objects that
// went while nobody watched, and deletes what is old.

import { groupKindOf, refTo } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { Outages } from "../outages.ts";
import type { Sink } from "../ports.ts";
import type { Outbox } from "../watcher/outbox.ts";
import type { Pulse } from "../watcher/pulse.ts";
import type { Router } from "../watcher/router.ts";
import { fileAbandoned } from "./append.ts";
import { Courier, type CourierOptions } from "./courier.ts";
import { subjectKey } from "./entry.ts";
import { DEFAULT_RETAIN_MS, expireEntries } from "./expiry.ts";
import { type Head, loadHead, MARKS, subjectSchema } from "./layout.ts";
import { readHeads } from "./read.ts";
import { censusOf, type Present, presentOf, type Roll, saveCensus } from "./roll.ts";

const POLL_MS = 1_000;
const DELIVERY_MS = 250;
const CENSUS_MS = 60_000;
const HOUSEKEEPING_MS = 10 * 60_000;
const MARKS_AT_ONCE = 25;

export interface KeeperSettings {
  /** Infinity keeps every entry. */
  readonly retainMs?: number | undefined;
  readonly sink?: Sink | undefined;
  /** Given the roll once it is loaded, and undefined when this watcher stops being the active one. */
  onRoll?(roll: Roll | undefined): void;
}

interface KeeperOptions extends KeeperSettings, CourierOptions {
  readonly namespace?: string | undefined;
  readonly pulse: Pulse;
}

interface Followed {
  readonly system: System;
  readonly router: Pick<Router, "holds">;
  readonly outbox: Outbox;
}

export class JournalKeeper implements Roll {
  readonly #courier: Courier;
  readonly #outages: Outages;
  /** By `groupKindOf`. */
  readonly #followed = new Map<string, Followed>();
  #present = new Map<string, Present>();
  /** The revision of each mark that has been dealt with and is still there. */
  #marks = new Map<string, string>();
  #pollsUntilReload = 0;

  constructor(private readonly options: KeeperOptions) {
    this.#courier = new Courier(options);
    this.#outages = new Outages("the journal", options.report);
  }

  *objects(): Iterable<Present> {
    for (const object of this.#present.values()) if (this.#isTarget(object) !== undefined) yield object;
  }

  unsentEvents(): number {
    return this.#courier.unsent;
  }

  /** Told each time that a system's targets have been listed. */
  follow(followed: Followed): void {
    for (const { kind } of followed.system.judges) this.#followed.set(groupKindOf(kind), followed);
    for (const object of this.#present.values()) {
      if (this.#followed.get(groupKindOf(object)) === followed) this.#checkOn(object);
    }
  }

  /** Runs until the signal fires, and resolves once it no longer uses the store. */
  async run(): Promise<void> {
    const { store, clock, signal, retainMs = DEFAULT_RETAIN_MS } = this.options;
    signal.addEventListener("abort", () => this.options.onRoll?.(undefined));
    const poll = this.options.pulse.paced(() => this.#poll());
    await Promise.all([
      this.#repeat("marks", POLL_MS, () => this.#reloadIfDue().then(poll)),
      this.#repeat("events", DELIVERY_MS, () => this.#courier.round(DELIVERY_MS)),
      this.#repeat("expiry", HOUSEKEEPING_MS, () => expireEntries(store, clock.now() - retainMs, signal)),
      // The first waits until the targets have been listed.
      this.#repeat("census", CENSUS_MS, () => this.#takeCensus(), CENSUS_MS / 4),
    ]);
  }

  async #repeat(activity: string, everyMs: number, step: () => Promise<void>, firstAfterMs = 0): Promise<void> {
    const { clock, signal } = this.options;
    for (await clock.sleep(firstAfterMs, signal); !signal.aborted; await clock.sleep(everyMs, signal)) {
      await step().then(
        () => this.#outages.recovered(activity),
        (error) => this.#outages.failed(activity, error),
      );
    }
  }

  async #takeCensus(): Promise<void> {
    const census = censusOf(this);
    this.options.report({ level: "debug", event: "census", message: "census", census });
    await saveCensus(this.options.store, census);
  }

  async #reloadIfDue(): Promise<void> {
    if (this.#pollsUntilReload === 0) await this.#reload();
    this.#pollsUntilReload -= 1;
  }

  /** Resolves to whether there was any new mark. */
  async #poll(): Promise<boolean> {
    const { store, signal } = this.options;
    const marks = await store.query(MARKS);
    const fresh = marks.filter(({ id, revision }) => this.#marks.get(id) !== revision);
    this.#marks = new Map(
      marks.flatMap(({ id, revision }) => (this.#marks.get(id) === revision ? [[id, revision]] : [])),
    );
    for (let next = 0; next < fresh.length && !signal.aborted; next += MARKS_AT_ONCE) {
      const turns = fresh.slice(next, next + MARKS_AT_ONCE).map(async ({ id, value, revision }) => {
        const subject = subjectSchema.safeParse(value).data;
        if (!subject) return store.delete({ partition: MARKS, id }, revision);
        this.#learn(id, (await loadHead(store, subject)).head);
        await this.#courier.take(subject, revision);
        this.#marks.set(id, revision);
      });
      for (const turn of await Promise.allSettled(turns)) if (turn.status === "rejected") throw turn.reason;
    }
    return fresh.length > 0;
  }

  /** Also now and then, for a change of counts whose writer died before it could leave a mark. */
  async #reload(): Promise<void> {
    const { store, signal, onRoll } = this.options;
    // A damaged head is repaired by its object's next rebuild.
    const heads = await readHeads(store, { onDamaged: () => undefined });
    for (const { entry, filed } of heads) if (!filed && entry.event === "gone") await fileAbandoned(store, entry);
    this.#present = new Map();
    for (const head of heads) this.#learn(subjectKey(head.entry), head);
    this.#pollsUntilReload = HOUSEKEEPING_MS / POLL_MS;
    if (!signal.aborted) onRoll?.(this);
  }

  #learn(key: string, head: Head | undefined): void {
    const object = head && presentOf(head);
    if (!object) return void this.#present.delete(key);
    this.#present.set(key, object);
    this.#checkOn(object);
  }

  /** Undefined if the object is outside what this watcher follows. */
  #isTarget(object: Present): boolean | undefined {
    const { namespace } = this.options;
    if (namespace && object.home !== namespace) return undefined;
    return this.#followed.get(groupKindOf(object))?.router.holds(object);
  }

  /** No event will come for an object that has gone unseen, so it is given the pass that makes its last entry. */
  #checkOn(object: Present): void {
    if (this.#isTarget(object) !== false) return;
    this.#followed.get(groupKindOf(object))?.outbox.add({ ...refTo(object, object), rebuild: true });
  }
}
