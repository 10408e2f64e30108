// One sink's share of the incidents: its cursors, and what the courier hands it next.
import { sameValue, sortBy } from "../../core/values.ts";
import { counted } from "../../core/words.ts";
import { Courier, type Feed } from "../journal/courier.ts";
import { entryTime } from "../journal/entry.ts";
import { type Clock, type Reporter, type Sink, SinkError, type Store } from "../ports.ts";
import { noticeOf } from "./fold.ts";
import type { Notice, Notices } from "./incident.ts";
import { cursorKey, type Dispatch, SINKS, type SinkRecord, sinkRecordSchema } from "./layout.ts";
import { type Cursor, loadCursor } from "./read.ts";

/** A chat gets no more separate messages at once. */
const DIGEST_ABOVE = 5;
/** One mishap's causes come a few seconds apart, so a chat's digest waits this long for those that are nearly due. */
export const GATHER_MS = 10_000;
/** All notices go in one stream, since a digest spans incidents and none that is refused stays in the way. */
const STREAM = "incidents";

/** Which notices a kind of sink wants, and how often. */
export interface Appetite {
  /** It takes many notices in one request. */
  readonly digests?: true | undefined;
  readonly criticalOnly?: true | undefined;
  /** The least time between two requests. */
  readonly gapMs?: number | undefined;
  /** It forgets what it is not told again, so open incidents are repeated this often. */
  readonly repeatMs?: number | undefined;
}

export interface AlertSink extends Sink<Notices>, Appetite {
  /** `slack`, then `slack-2`. Cursors are stored under it, so a URL that is replaced gets what the old one missed. */
  readonly id: string;
}

export interface OutletOptions {
  readonly sink: AlertSink;
  readonly store: Store;
  readonly clock: Clock;
  readonly report: Reporter;
  readonly signal: AbortSignal;
  /** By the incident's id. */
  readonly dispatches: ReadonlyMap<string, Dispatch>;
  /** How many incidents will open or resolve within `GATHER_MS`, if nothing changes. */
  imminent(): number;
}

function stepCount({ incident }: Notice): number {
  return incident.steps.length;
}

export class Outlet implements Feed<Notices> {
  readonly #courier: Courier<Notices>;
  /** By the incident's id. */
  readonly #cursors = new Map<string, Cursor & { readonly sentMs: number }>();
  #lastSentMs = -Infinity;
  #record: SinkRecord | undefined;
  #refusal: SinkRecord["refusal"];

  constructor(private readonly options: OutletOptions) {
    const sink: Sink<Notices> = { name: options.sink.name, send: (notices) => this.#send(notices) };
    // The courier speaks of events, which are counted apart from alerts. `#send` tells of those that get through.
    const report: Reporter = (line) => {
      if (line.event === "notify-failed") options.report({ ...line, event: "alert-failed", sink: this.id });
      else if (line.event !== "notified") options.report(line);
    };
    this.#courier = new Courier({ ...options, sink, report, feed: this });
  }

  get id(): string {
    return this.options.sink.id;
  }

  get unsent(): number {
    let count = 0;
    for (const dispatch of this.#mine()) {
      const cursor = this.#cursors.get(dispatch.incident.id);
      if (cursor) count += Math.max(0, dispatch.incident.steps.length - cursor.steps);
    }
    return count;
  }

  hasHadAllOf({ incident }: Dispatch): boolean {
    return (this.#cursors.get(incident.id)?.steps ?? 0) >= incident.steps.length;
  }

  /** Sends what is due, `waitedMs` after the last round. It rejects only if the store fails. */
  async round(waitedMs: number): Promise<void> {
    await this.#loadCursors();
    this.#courier.wake(STREAM);
    await this.#courier.round(waitedMs);
    await this.#keepRecord();
  }

  async next(): Promise<Notices | undefined> {
    const { sink, clock, signal, imminent } = this.options;
    if ((await this.#due()).length === 0) return this.#reminder();
    const gapMs = sink.gapMs ?? 0;
    await clock.sleep(Math.max(0, Math.min(gapMs, this.#lastSentMs + gapMs - clock.now())), signal);
    const [first, ...others] = await this.#due();
    if (!first || !sink.digests) return first && [first];
    const isFresh = Math.abs(clock.now() - Date.parse(first.time)) < GATHER_MS;
    if (isFresh && imminent() > 0 && 1 + others.length + imminent() > DIGEST_ABOVE) return undefined;
    return 1 + others.length > DIGEST_ABOVE ? [first, ...others] : [first];
  }

  async acknowledge(_: string, notices: Notices): Promise<void> {
    const latest = new Map(notices.map((notice) => [notice.incident.id, stepCount(notice)]));
    for (const [id, steps] of latest) await this.#advance(id, steps);
  }

  describe(notices: Notices): string {
    return notices.length === 1
      ? `incident ${notices[0].incident.id}`
      : `a digest of ${counted(notices.length, "alert")}`;
  }

  #mine(): Dispatch[] {
    return [...this.options.dispatches.values()].filter(({ sinks }) => sinks.includes(this.id));
  }

  async #loadCursors(): Promise<void> {
    const { store, dispatches } = this.options;
    for (const id of this.#cursors.keys()) if (!dispatches.has(id)) this.#cursors.delete(id);
    for (const dispatch of this.#mine()) {
      if (this.#cursors.has(dispatch.incident.id)) continue;
      this.#cursors.set(dispatch.incident.id, { ...(await loadCursor(store, dispatch, this.id)), sentMs: -Infinity });
    }
  }

  /** Oldest first. What the sink does not want is passed over on the way. */
  async #due(): Promise<Notice[]> {
    await this.#loadCursors();
    const due: Notice[] = [];
    for (const { incident } of this.#mine()) {
      const had = this.#cursors.get(incident.id)?.steps ?? Infinity;
      if (had >= incident.steps.length) continue;
      const unsent = incident.steps.map((_, index) => noticeOf(incident, index)).slice(had);
      const wanted = unsent.filter(
        (notice) => !this.options.sink.criticalOnly || notice.incident.severity === "critical",
      );
      if (wanted.length === 0) await this.#advance(incident.id, incident.steps.length);
      due.push(...wanted);
    }
    return sortBy(due, ({ time }) => time);
  }

  /** An open incident as it stands now, for a sink that must hear of it again. */
  #reminder(): Notices | undefined {
    const { sink, clock } = this.options;
    const { repeatMs } = sink;
    if (!repeatMs) return undefined;
    const isDue = ({ incident }: Dispatch): boolean => {
      const sentMs = this.#cursors.get(incident.id)?.sentMs ?? clock.now();
      return !incident.resolved && Math.abs(clock.now() - sentMs) >= repeatMs;
    };
    const { incident } = this.#mine().find(isDue) ?? {};
    if (!incident) return undefined;
    const last = noticeOf(incident, incident.steps.length - 1);
    return [{ ...last, incident: { ...incident, severity: last.incident.severity } }];
  }

  async #advance(id: string, steps: number): Promise<void> {
    const { store, clock } = this.options;
    const cursor = this.#cursors.get(id);
    if (!cursor) return;
    if (steps <= cursor.steps) return void this.#cursors.set(id, { ...cursor, sentMs: clock.now() });
    // After a write that has failed or lost a race, the cursor is read again.
    const revision = await store.put(cursorKey(id, this.id), steps, { expect: cursor.revision }).catch((error) => {
      this.#cursors.delete(id);
      throw error;
    });
    if (revision) this.#cursors.set(id, { steps, revision, sentMs: clock.now() });
    else this.#cursors.delete(id);
  }

  /** Sending a refused message again would not help, and would keep every later one from the people who need it. */
  async #send(notices: Notices): Promise<void> {
    const { sink, clock, report, signal } = this.options;
    const about = this.describe(notices);
    try {
      await sink.send(notices, signal);
      report({
        level: "debug",
        event: "alerted",
        sink: this.id,
        message: `${sink.name} has taken the alert of ${about}`,
      });
    } catch (error) {
      if (!(error instanceof SinkError && error.refused)) throw error;
      this.#refusal = { time: entryTime(clock.now()), about, answer: error.message };
      const message = `The alert of ${about} is refused, and will not be sent again: ${error.message}`;
      report({ level: "error", event: "alert-refused", sink: this.id, message });
    } finally {
      this.#lastSentMs = clock.now();
    }
  }

  async #keepRecord(): Promise<void> {
    const { store, sink } = this.options;
    const key = { partition: SINKS, id: this.id };
    this.#record ??= sinkRecordSchema.safeParse((await store.get(key))?.value).data;
    const record = { name: sink.name, problem: this.#courier.problem, refusal: this.#refusal ?? this.#record?.refusal };
    if (sameValue(record, this.#record)) return;
    await store.put(key, record);
    this.#record = record;
  }
}
