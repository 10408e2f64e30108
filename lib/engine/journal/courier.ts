// Hands new entries to the sink: at least once, and in order for each object.
import { messageOf } from "../../core/errors.ts";
import { describe } from "../../core/objects.ts";
import { backoffMs } from "../clock.ts";
import { type Clock, type Reporter, type Sink, SinkError, type Store } from "../ports.ts";
import { type JournalEntry, type Subject, subjectKey } from "./entry.ts";
import { keyIn, MARKS } from "./layout.ts";
import { loadCursor, moveCursor, readAfter, readSinkRecord, saveSinkRecord } from "./unsent.ts";

const OBJECTS_AT_ONCE = 4;
const ENTRIES_A_TURN = 50;
/** After a failure everything waits a little, since the sink may be down. Its object waits longer, as it may be the cause. */
const SINK_PAUSE_MS = [200, 10_000] as const;
const OBJECT_PAUSE_MS = [1_000, 30_000] as const;
const MAX_RETRY_AFTER_MS = 10 * 60_000;

export interface CourierOptions {
  readonly store: Store;
  readonly clock: Clock;
  readonly report: Reporter;
  /** Without one, entries are passed over, so that a sink which is added later is not sent the past. */
  readonly sink?: Sink | undefined;
  readonly signal: AbortSignal;
}

/** An object whose mark stays until the sink has had its events. */
interface Debt {
  readonly subject: Subject;
  markRevision: string;
  /** The times of its unsent events. */
  unsent: string[];
  /** The time of the last entry that has been looked at for `unsent`. */
  countedUpTo: string | undefined;
  failures: number;
  /** Being failed, it sits out until `Courier.#waitedMs` has come this far. */
  dueAfterMs: number;
}

export class Courier {
  readonly #debts = new Map<string, Debt>();
  #failuresInARow = 0;
  /** Counted in sleeps, so that a step of the wall clock cannot stretch a pause. */
  #waitedMs = 0;
  #pausedUntilMs = 0;
  #problem: string | undefined;
  /** The sink's record as this watcher has last saved it. */
  #recorded: { problem: string | undefined } | undefined;

  constructor(private readonly options: CourierOptions) {}

  get unsent(): number {
    let count = 0;
    for (const { unsent } of this.#debts.values()) count += unsent.length;
    return count;
  }

  /** Takes over an object's mark, and clears it at once if there is nothing to send. */
  async take(subject: Subject, markRevision: string): Promise<void> {
    const { store, sink } = this.options;
    const key = subjectKey(subject);
    const owed = this.#debts.get(key);
    if (owed) {
      const { events, upTo = owed.countedUpTo } = await readAfter(store, subject, owed.countedUpTo);
      const unsent = owed.unsent.concat(events.map(({ time }) => time));
      // Set again, since it may have been settled during the read.
      this.#debts.set(key, Object.assign(owed, { markRevision, unsent, countedUpTo: upTo }));
      return;
    }
    const cursor = await loadCursor(store, subject);
    const { events, upTo } = await readAfter(store, subject, cursor.time);
    if (sink && events.length > 0) {
      const unsent = events.map(({ time }) => time);
      this.#debts.set(key, { subject, markRevision, unsent, countedUpTo: upTo, failures: 0, dueAfterMs: 0 });
      return;
    }
    if (upTo) await moveCursor(store, subject, cursor, upTo);
    await store.delete(keyIn(MARKS, subject), markRevision);
  }

  /** Sends what is due, `waitedMs` after the last round. It rejects only if the store fails. */
  async round(waitedMs: number): Promise<void> {
    const { sink, signal } = this.options;
    this.#waitedMs += waitedMs;
    // Fresh events go first, so that those which the sink refuses do not keep them waiting.
    const due = [...this.#debts.values()]
      .filter(({ dueAfterMs }) => dueAfterMs <= this.#waitedMs)
      .sort((a, b) => a.failures - b.failures);
    for (let next = 0; sink && next < due.length; next += OBJECTS_AT_ONCE) {
      if (signal.aborted || this.#pausedUntilMs > this.#waitedMs) break;
      const turns = due.slice(next, next + OBJECTS_AT_ONCE).map((debt) => this.#deliver(sink, debt));
      for (const turn of await Promise.allSettled(turns)) if (turn.status === "rejected") throw turn.reason;
    }
    await this.#record();
  }

  async #deliver(sink: Sink, debt: Debt): Promise<void> {
    const { store, signal } = this.options;
    const { subject, markRevision } = debt;
    let cursor = await loadCursor(store, subject);
    const advanceTo = async (time: string): Promise<boolean> => {
      const moved = await moveCursor(store, subject, cursor, time);
      cursor = moved ?? cursor;
      return moved !== undefined;
    };
    for (;;) {
      debt.unsent = debt.unsent.filter((time) => time > (cursor.time ?? ""));
      const { events, upTo } = await readAfter(store, subject, cursor.time, ENTRIES_A_TURN);
      if (!upTo) break;
      for (const entry of events) {
        if (signal.aborted || !(await this.#send(sink, debt, entry))) return;
        if (!(await advanceTo(entry.time))) return;
        if (debt.unsent[0] === entry.time) debt.unsent.shift();
      }
      if (cursor.time !== upTo && !(await advanceTo(upTo))) return;
    }
    await store.delete(keyIn(MARKS, subject), markRevision);
    if (debt.markRevision !== markRevision) return;
    // What is left has expired unsent.
    debt.unsent = [];
    this.#debts.delete(subjectKey(subject));
  }

  async #send(sink: Sink, debt: Debt, entry: JournalEntry): Promise<boolean> {
    const { clock, report, signal } = this.options;
    const object = describe(entry);
    try {
      await sink.send(entry, signal);
      this.#failuresInARow = debt.failures = 0;
      report({ level: "debug", event: "notified", object, message: `${sink.name} has taken event ${entry.id}` });
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      const askedMs = Math.min(MAX_RETRY_AFTER_MS, (error instanceof SinkError && error.retryAfterMs) || 0);
      const pauseMs = Math.max(askedMs, backoffMs(clock, ++this.#failuresInARow, ...SINK_PAUSE_MS));
      this.#pausedUntilMs = Math.max(this.#pausedUntilMs, this.#waitedMs + pauseMs);
      debt.dueAfterMs = this.#waitedMs + backoffMs(clock, ++debt.failures, ...OBJECT_PAUSE_MS);
      const level = messageOf(error) === this.#problem ? "debug" : "warn";
      this.#problem = messageOf(error);
      const message = `An event of ${object} is kept and will be sent again: ${this.#problem}`;
      report({ level, event: "notify-failed", object, message });
      return false;
    }
  }

  /** Keeps the sink's name and its problem in the store, for `doctor`. */
  async #record(): Promise<void> {
    const { store, sink, report } = this.options;
    if (this.#problem && ![...this.#debts.values()].some(({ failures }) => failures > 0)) {
      this.#problem = undefined;
      report({ level: "info", event: "watching", message: `${sink?.name} takes events again` });
    }
    const problem = this.#problem;
    if (this.#recorded && this.#recorded.problem === problem) return;
    const former = sink ? undefined : await readSinkRecord(store);
    if (former) {
      const message = `Events used to go to ${former.name}. This watcher has no sink, so it sends none, and drops those that were unsent.`;
      report({ level: "warn", event: "finding", message });
    }
    if (sink || former) await saveSinkRecord(store, sink && { name: sink.name, problem });
    this.#recorded = { problem };
  }
}
