// Delivers events to one sink: at least once, and in order within each stream. A stream is one object's events, say.
import { messageOf } from "../../core/errors.ts";
import { backoffMs } from "../clock.ts";
import { type Clock, type Reporter, type Sink, SinkError } from "../ports.ts";

const STREAMS_AT_ONCE = 4;
/** After this many events a stream lets the others have their turn. */
const EVENTS_A_TURN = 50;
/** A sink that is down pauses everything. A stream backs off on its own as well, since its event may be the cause. */
const SINK_BACKOFF_MS = [200, 10_000] as const;
const STREAM_BACKOFF_MS = [1_000, 30_000] as const;
/** After a refusal no refused event is retried for this long, so that thousands of them do not hammer the sink. */
const RETRY_GAP_MS = 1_000;
const MAX_RETRY_AFTER_MS = 10 * 60_000;

/** What one sink has yet to get. It keeps that sink's cursors. */
export interface Feed<Event> {
  /** The stream's oldest event that has not been acknowledged. */
  next(stream: string): Promise<Event | undefined>;
  acknowledge(stream: string, event: Event): Promise<void>;
  /** What logs say that the event is about. */
  describe(event: Event): string;
}

export interface CourierOptions<Event> {
  readonly sink: Sink<Event>;
  readonly feed: Feed<Event>;
  readonly clock: Clock;
  readonly report: Reporter;
  readonly signal: AbortSignal;
}

interface Stream {
  readonly key: string;
  failures: number;
  dueMs: number;
  /** Set by `wake`, so that an event which comes while the stream is being found empty is not missed. */
  isWoken: boolean;
}

export class Courier<Event> {
  readonly #streams = new Map<string, Stream>();
  /** The sum of the pauses between rounds. It stands in for the time, which may jump. */
  #elapsedMs = 0;
  #pausedUntilMs = 0;
  #retriesPausedUntilMs = 0;
  #outagesInARow = 0;
  #problem: string | undefined;
  /** The sorts of failure that have been warned of since the sink last took everything. */
  readonly #warned = new Set<"refusal" | "outage">();

  constructor(private readonly options: CourierOptions<Event>) {}

  /** The sink's last failure, for as long as any event that has failed is unsent. */
  get problem(): string | undefined {
    return this.#problem;
  }

  /** Says that the feed may have an event in this stream. */
  wake(key: string): void {
    const stream = this.#streams.get(key) ?? { key, failures: 0, dueMs: 0, isWoken: true };
    this.#streams.set(key, Object.assign(stream, { isWoken: true }));
  }

  /** Sends what is due, `waitedMs` after the last round. It rejects only if the feed does. */
  async round(waitedMs: number): Promise<void> {
    const { sink, signal, report } = this.options;
    this.#elapsedMs += waitedMs;
    // Events that have never failed go first, then those that have waited longest.
    const due = [...this.#streams.values()]
      .filter(({ dueMs }) => dueMs <= this.#elapsedMs)
      .sort((a, b) => a.dueMs - b.dueMs);
    for (let next = 0; next < due.length && !signal.aborted; next += STREAMS_AT_ONCE) {
      if (this.#pausedUntilMs > this.#elapsedMs) break;
      const mayRetry = this.#retriesPausedUntilMs <= this.#elapsedMs;
      const batch = due.slice(next, next + STREAMS_AT_ONCE).filter(({ failures }) => mayRetry || failures === 0);
      const turns = await Promise.allSettled(batch.map((stream) => this.#deliver(stream)));
      for (const turn of turns) if (turn.status === "rejected") throw turn.reason;
    }
    if (this.#problem && ![...this.#streams.values()].some(({ failures }) => failures > 0)) {
      this.#problem = undefined;
      this.#warned.clear();
      report({ level: "info", event: "watching", message: `${sink.name} takes events again` });
    }
  }

  async #deliver(stream: Stream): Promise<void> {
    const { feed, signal } = this.options;
    for (let sent = 0; sent < EVENTS_A_TURN && !signal.aborted; sent++) {
      stream.isWoken = false;
      const event = await feed.next(stream.key);
      if (event === undefined) {
        if (!stream.isWoken) this.#streams.delete(stream.key);
        return;
      }
      if (!(await this.#send(stream, event))) return;
      await feed.acknowledge(stream.key, event);
    }
  }

  async #send(stream: Stream, event: Event): Promise<boolean> {
    const { sink, feed, report, signal } = this.options;
    const object = feed.describe(event);
    try {
      await sink.send(event, signal);
      this.#outagesInARow = stream.failures = stream.dueMs = 0;
      report({ level: "debug", event: "notified", object, message: `${sink.name} has taken an event of ${object}` });
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      this.#backOff(stream, error);
      // An answer may quote the event, so failures are told apart by their sort rather than their text.
      const sort = error instanceof SinkError && error.refused ? "refusal" : "outage";
      const level = this.#warned.has(sort) ? "debug" : "warn";
      this.#warned.add(sort);
      this.#problem = messageOf(error);
      const message = `An event of ${object} is kept and will be sent again: ${this.#problem}`;
      report({ level, event: "notify-failed", object, message });
      return false;
    }
  }

  #backOff(stream: Stream, error: unknown): void {
    const { clock } = this.options;
    const { refused = false, retryAfterMs = 0 } = error instanceof SinkError ? error : {};
    stream.dueMs = this.#elapsedMs + backoffMs(clock, ++stream.failures, ...STREAM_BACKOFF_MS);
    if (refused) this.#retriesPausedUntilMs = this.#elapsedMs + RETRY_GAP_MS;
    const outageMs = refused ? 0 : backoffMs(clock, ++this.#outagesInARow, ...SINK_BACKOFF_MS);
    const pauseMs = Math.max(Math.min(retryAfterMs, MAX_RETRY_AFTER_MS), outageMs);
    this.#pausedUntilMs = Math.max(this.#pausedUntilMs, this.#elapsedMs + pauseMs);
  }
}
