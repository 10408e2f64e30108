// The active watcher's work on the journal: it follows what the workers write, sends it on, notices objects that
// went while nobody watched, and deletes what is old.

import { groupKindOf, targetTo } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { sameValue } from "../../core/values.ts";
import type { Observed } from "../incidents/outbreaks.ts";
import { expireIncidents } from "../incidents/record.ts";
import { type IncidentSettings, IncidentTracker } from "../incidents/tracker.ts";
import { Outages } from "../outages.ts";
import type { Sink } from "../ports.ts";
import type { Outbox } from "../watcher/outbox.ts";
import type { Pulse } from "../watcher/pulse.ts";
import type { Router } from "../watcher/router.ts";
import { type Subject, subjectKey } from "./entry.ts";
import { expireEntries, readRetention, settleRetention } from "./expiry.ts";
import { type Head, loadHead, MARKS, saveHead, subjectSchema } from "./layout.ts";
import { CLOCK_TOLERANCE_MS } from "./next.ts";
import { Notifier, type NotifierOptions } from "./notifier.ts";
import { mayAddEntry } from "./rate-limit.ts";
import { readHeads } from "./read.ts";
import { censusOf, type Present, presentOf, type Roll, saveCensus } from "./roll.ts";

const POLL_MS = 1_000;
const DELIVERY_MS = 250;
const UNSENT_RELOAD_MS = 60_000;
/** How long a pass that the keeper has asked for may take before it asks again. */
const ASK_AGAIN_MS = 30_000;
const CENSUS_MS = 60_000;
const HOUSEKEEPING_MS = 10 * 60_000;
const MARKS_AT_ONCE = 25;

export interface KeeperSettings {
  /** Replaces the retention that the store remembers. Infinity keeps every entry. */
  readonly retainMs?: number | undefined;
  readonly sink?: Sink | undefined;
  /** The cluster's name. Without it, no incidents are kept. */
  readonly hub?: string | undefined;
  readonly incidents?: IncidentSettings | undefined;
  /** Given the roll once it is loaded, and undefined when this watcher stops being the active one. */
  onRoll?(roll: Roll | undefined): void;
}

interface KeeperOptions extends KeeperSettings, NotifierOptions {
  readonly namespace?: string | undefined;
  readonly systems: readonly System[];
  readonly pulse: Pulse;
  /** Why a system's changes are not getting through, by its name. */
  problems?(): Readonly<Record<string, string>>;
}

interface Followed {
  readonly system: System;
  readonly router: Pick<Router, "holds">;
  readonly outbox: Outbox;
}

export class JournalKeeper implements Roll {
  readonly incidents: IncidentTracker | undefined;
  readonly #notifier: Notifier;
  readonly #outages: Outages;
  /** By `groupKindOf`. */
  readonly #followed = new Map<string, Followed>();
  #present = new Map<string, Present>();
  /** The heads that hold an entry back, by `subjectKey`. */
  readonly #holding = new Map<string, { head: Head; askedAtPoll: number }>();
  #polls = 0;
  #isRetentionSettled = false;

  constructor(private readonly options: KeeperOptions) {
    this.#notifier = new Notifier(options);
    this.#outages = new Outages("the journal", options.report);
    const { hub } = options;
    this.incidents =
      hub === undefined
        ? undefined
        : new IncidentTracker({
            ...options,
            ...options.incidents,
            hub,
            objects: () => this.#observed(),
            problems: () => options.problems?.() ?? {},
            systemOf: (object) => this.#followed.get(groupKindOf(object))?.system.name,
          });
  }

  *objects(): Iterable<Present> {
    for (const object of this.#present.values()) if (this.#isTarget(object) !== undefined) yield object;
  }

  unsentEvents(): number {
    return this.#notifier.unsent;
  }

  /** Told each time that a system's targets have been listed. */
  follow(followed: Followed): void {
    for (const { kind } of followed.system.kinds) this.#followed.set(groupKindOf(kind), followed);
    this.incidents?.listed(followed.system.name);
    for (const object of this.#present.values()) {
      if (this.#followed.get(groupKindOf(object)) === followed) this.#checkOn(object);
    }
  }

  /** Runs until the signal fires, and resolves once it no longer uses the store. */
  async run(): Promise<void> {
    const { signal } = this.options;
    signal.addEventListener("abort", () => this.options.onRoll?.(undefined));
    const poll = this.options.pulse.paced(() => this.#poll());
    await Promise.all([
      this.#repeat("marks", POLL_MS, async () => {
        await this.#tick();
        await poll();
        await this.incidents?.tick();
      }),
      ...(this.incidents?.outlets ?? []).map((outlet) =>
        this.#repeat(`alerts to ${outlet.id}`, DELIVERY_MS, () => outlet.round(DELIVERY_MS)),
      ),
      this.#repeat("events", DELIVERY_MS, () => this.#notifier.round(DELIVERY_MS)),
      this.#repeat("expiry", HOUSEKEEPING_MS, () => this.#expire()),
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

  async #expire(): Promise<void> {
    const { store, clock, report, signal, retainMs } = this.options;
    if (!this.#isRetentionSettled) await settleRetention(store, retainMs, report);
    this.#isRetentionSettled = true;
    await expireEntries(store, clock.now(), report, signal);
    await expireIncidents(store, clock.now() - ((await readRetention(store)) ?? Infinity), signal);
  }

  async #takeCensus(): Promise<void> {
    // A pass corrects an age that a clock which was ahead has left.
    const latestMs = this.options.clock.now() + CLOCK_TOLERANCE_MS;
    for (const object of this.objects()) if (object.sinceMs > latestMs) this.#askForPass(object);
    const census = censusOf(
      this,
      this.options.systems.flatMap(({ kinds }) => kinds.map(({ kind }) => kind)),
    );
    this.options.report({ level: "debug", event: "census", message: "census", census });
    await saveCensus(this.options.store, census);
  }

  async #tick(): Promise<void> {
    const isDue = (everyMs: number): boolean => this.#polls % (everyMs / POLL_MS) === 0;
    if (isDue(HOUSEKEEPING_MS)) await this.#reload();
    if (isDue(UNSENT_RELOAD_MS)) await this.#notifier.reload();
    this.#polls += 1;
    this.#releaseHeld();
  }

  /** An object that has stopped flapping gets no further event, so its last entry needs a pass of its own. */
  #releaseHeld(): void {
    const nowMs = this.options.clock.now();
    for (const holding of this.#holding.values()) {
      const { head, askedAtPoll } = holding;
      if (!mayAddEntry(head, nowMs) || (this.#polls - askedAtPoll) * POLL_MS < ASK_AGAIN_MS) continue;
      holding.askedAtPoll = this.#polls;
      const object = presentOf(head);
      if (object && this.#isTarget(object)) this.#askForPass(object);
    }
  }

  /** Resolves to whether there was any mark. */
  async #poll(): Promise<boolean> {
    const { store, signal } = this.options;
    const marks = await store.query(MARKS);
    for (let next = 0; next < marks.length && !signal.aborted; next += MARKS_AT_ONCE) {
      const turns = marks.slice(next, next + MARKS_AT_ONCE).map(async ({ id, value, revision }) => {
        const subject = subjectSchema.safeParse(value).data;
        if (subject) {
          this.#learn(id, (await loadHead(store, subject)).head);
          await this.#notifier.assign(subject);
        }
        // A mark that has been set again meanwhile stays for the next poll.
        await store.delete({ partition: MARKS, id }, revision);
      });
      for (const turn of await Promise.allSettled(turns)) if (turn.status === "rejected") throw turn.reason;
    }
    return marks.length > 0;
  }

  /** Also now and then, since a watcher that has lost the lease may still have cleared a mark. */
  async #reload(): Promise<void> {
    const { store, signal, onRoll } = this.options;
    // A damaged head is repaired by its object's next rebuild.
    const heads = await readHeads(store, { onDamaged: () => undefined });
    for (const { entry } of heads.filter(({ filed }) => !filed)) {
      const loaded = await loadHead(store, entry);
      if (loaded.head) await saveHead(store, loaded, loaded.head);
    }
    this.#present = new Map();
    this.#holding.clear();
    this.incidents?.forget();
    for (const head of heads) this.#learn(subjectKey(head.entry), head);
    if (!signal.aborted) onRoll?.(this);
  }

  *#observed(): Iterable<Observed> {
    for (const { group, kind, namespace, name, facts } of this.objects()) {
      if (facts) yield { subject: { group, kind, namespace, name }, facts };
    }
  }

  #learn(key: string, head: Head | undefined): void {
    if (!sameValue(head?.facts, this.#present.get(key)?.facts)) this.incidents?.touch();
    if (head?.held) this.#holding.set(key, { head, askedAtPoll: -Infinity });
    else this.#holding.delete(key);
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
    if (this.#isTarget(object) === false) this.#askForPass(object);
  }

  #askForPass(object: Subject): void {
    this.#followed.get(groupKindOf(object))?.outbox.add({ ...targetTo(object, object), rebuild: true });
  }
}
