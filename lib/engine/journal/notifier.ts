// Sends the journal's entries to the sink of `--notify`, and keeps them for it while this watcher has none.
import { describe } from "../../core/objects.ts";
import { upsert } from "../../core/values.ts";
import type { Clock, Reporter, Sink, Store } from "../ports.ts";
import { Courier, type Feed } from "./courier.ts";
import type { JournalEntry, Subject } from "./entry.ts";
import { CURSORS, keyIn } from "./layout.ts";
import {
  advanceCursor,
  cursorId,
  extendCursor,
  loadCursor,
  readCursors,
  readEvents,
  readSinkRecord,
  readUnassigned,
  type SinkCursor,
  saveSinkRecord,
} from "./unsent.ts";

export interface NotifierOptions {
  readonly store: Store;
  readonly clock: Clock;
  readonly report: Reporter;
  readonly sink?: Sink | undefined;
  readonly signal: AbortSignal;
}

export class Notifier implements Feed<JournalEntry> {
  readonly #courier: Courier<JournalEntry> | undefined;
  /** The times of the events that wait, by their cursor's id. */
  readonly #unsent = new Map<string, Set<string>>();
  /** The sinks, other than this watcher's, that have been warned of. */
  readonly #absent = new Set<string>();
  #savedProblem: string | undefined;

  constructor(private readonly options: NotifierOptions) {
    const { sink } = options;
    this.#courier = sink && new Courier({ ...options, sink, feed: this });
  }

  get unsent(): number {
    let count = 0;
    for (const times of this.#unsent.values()) count += times.size;
    return count;
  }

  /** Takes up what other watchers, and `history unsent`, have left in the store. */
  async reload(): Promise<void> {
    const { store, sink } = this.options;
    const current = (await readSinkRecord(store))?.name;
    if (sink && current !== sink.name) await saveSinkRecord(store, { name: sink.name, problem: this.#savedProblem });
    if (!sink && current) this.#warnOfAbsent(current);
    const settled = new Set(this.#unsent.keys());
    for (const cursor of await readCursors(store)) {
      if (!settled.delete(cursorId(cursor))) this.#expect(cursor, (await readEvents(store, cursor)).events);
    }
    for (const id of settled) this.#unsent.delete(id);
  }

  /** Assigns the object's new entries to the sink that they are meant for. With none, they are never sent. */
  async assign(subject: Subject): Promise<void> {
    const { store, sink } = this.options;
    const { events, after, upTo, revision } = await readUnassigned(store, subject);
    if (!upTo) return;
    const name = events.length > 0 && (sink ?? (await readSinkRecord(store)))?.name;
    const span = name && { sink: name, subject, after, upTo };
    if (span) await extendCursor(store, span);
    await store.put(keyIn(CURSORS, subject), upTo, { expect: revision });
    if (span) this.#expect(span, events);
  }

  /** Sends what is due, and keeps the sink's problem in the store for `doctor`. */
  async round(waitedMs: number): Promise<void> {
    const { store, sink } = this.options;
    await this.#courier?.round(waitedMs);
    const problem = this.#courier?.problem;
    if (!sink || problem === this.#savedProblem) return;
    await saveSinkRecord(store, { name: sink.name, problem });
    this.#savedProblem = problem;
  }

  async next(id: string): Promise<JournalEntry | undefined> {
    const { store } = this.options;
    for (let cursor = await loadCursor(store, id); cursor; cursor = await loadCursor(store, id)) {
      this.#settle(id, cursor.after);
      const { events, upTo = cursor.upTo } = await readEvents(store, cursor, 1);
      if (events[0]) return events[0];
      // The entry is no news, or what was owed has expired.
      await advanceCursor(store, id, upTo);
      this.#settle(id, upTo);
    }
    return undefined;
  }

  async acknowledge(id: string, { time }: JournalEntry): Promise<void> {
    await advanceCursor(this.options.store, id, time);
    this.#settle(id, time);
  }

  describe(entry: JournalEntry): string {
    return describe(entry);
  }

  #expect(cursor: SinkCursor, events: readonly JournalEntry[]): void {
    const times = upsert(this.#unsent, cursorId(cursor), () => new Set<string>());
    for (const { time } of events) times.add(time);
    if (cursor.sink === this.options.sink?.name) this.#courier?.wake(cursorId(cursor));
    else if (events.length > 0) this.#warnOfAbsent(cursor.sink);
  }

  #settle(id: string, upTo: string): void {
    const times = this.#unsent.get(id) ?? new Set();
    for (const time of times) if (time <= upTo) times.delete(time);
    if (times.size === 0) this.#unsent.delete(id);
  }

  #warnOfAbsent(name: string): void {
    if (this.#absent.has(name)) return;
    this.#absent.add(name);
    const message = `Events for ${name} are kept until a watcher with that sink leads. "rollcall history unsent" shows them, and can drop or redirect them.`;
    this.options.report({ level: "warn", event: "finding", message });
  }
}
