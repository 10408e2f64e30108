// One hub, kept current through one set of watches, and what is known of how current that is.
import { messageOf } from "../../core/errors.ts";
import { groupKindOf, type Kind, resourceOf } from "../../core/objects.ts";
import { systemClock as clock } from "../../engine/clock.ts";
import { failedWith, type Store } from "../../engine/ports.ts";
import { childOf } from "../../engine/signals.ts";
import { retryDelayMs } from "../../engine/watcher/stream.ts";
import { Past } from "../report/past.ts";
import { type Coverage, together } from "../truth/coverage.ts";
import { FollowedCopy } from "../truth/followed-copy.ts";
import { keepLooking } from "../truth/looks.ts";
import { readOnly } from "../truth/question.ts";
import { Bell } from "./bell.ts";
import { type HubQuestion, type Surveyed, Surveyor } from "./surveyor.ts";

const PROBE = { everyMs: 2_000, lateMs: 5_000, timeoutMs: 20_000 };
/** A survey that is this far behind the hub does not pass for current, whatever holds it up. */
const BEHIND_MS = 30_000;
const STEADY_MS = 60_000;
const STORE_POLL_MS = 2_000;
/** Lets the events of one change arrive together, and requests be answered between surveys. */
const REST_MS = 50;
/** While nobody is looking, surveys take a tenth of the time at most. */
const UNSEEN = { afterMs: 10_000, pausePerSurvey: 10, maxPauseMs: 10_000 };

export interface FeedOptions {
  /** The kubeconfig context, or the files. */
  readonly name: string;
  /** Opens the hub for as long as `use` takes. */
  open(use: (question: HubQuestion, given: Coverage) => Promise<void>): Promise<void>;
  /** Absent without a store. Rejects while there is none to open. */
  readonly openStore?: (() => Promise<{ readonly store: Store; close(): Promise<void> }>) | undefined;
  /** Rung when there is something new to show. */
  readonly news: Bell;
  say(level: "info" | "warn", message: string): void;
}

export class Feed {
  readonly name: string;
  /** The latest survey. Its source is the copy that the watches keep. */
  surveyed: Surveyed | undefined;
  past: Past | undefined;
  store: Store | undefined;
  /** Goes up whenever the page may differ. */
  revision = 0;
  /** Every kind that the surveys have read, by `groupKindOf`. */
  readonly kindsRead = new Map<string, Kind>();
  /** Epoch milliseconds at which `surveyed` was last known to be true. */
  confirmedAt = 0;
  #given: Coverage = together();
  #storeProblem: string | undefined;
  readonly #unwatched = new Set<string>();
  #failure: string | undefined = "Reading it has only begun.";
  #answeredAt = 0;
  #viewedAt = 0;
  readonly #changes = new Bell();

  constructor(private readonly options: FeedOptions) {
    this.name = options.name;
  }

  /** Why `surveyed` may not be true any more. */
  get problem(): string | undefined {
    if (this.#failure || this.surveyed?.inMemory) return this.#failure;
    if (clock.now() - this.#answeredAt > PROBE.everyMs + PROBE.lateMs) return "The API server does not answer.";
    return clock.now() - this.confirmedAt > BEHIND_MS ? "Reading it again is taking long." : undefined;
  }

  /** What is missing or doubtful apart from any survey. */
  get coverage(): Coverage {
    const slow = [...this.#unwatched].map((kind) => `${kind} may not be watched, so their changes take up to 30 s.`);
    const store = this.#storeProblem ? [`Timelines and incidents are missing or old. ${this.#storeProblem}`] : [];
    const own = { warnings: [...slow, ...store], complete: true };
    return together(this.#given, own, ...(this.past ? [this.past.coverage] : []));
  }

  noteViewer(): void {
    const wasUnseen = clock.now() - this.#viewedAt > UNSEEN.afterMs;
    this.#viewedAt = clock.now();
    if (wasUnseen) this.#changes.ring();
  }

  /** Runs until the signal fires, through any outage. `onFirst` is told how the first reading went. */
  async run(signal: AbortSignal, onFirst: (error?: unknown) => void): Promise<void> {
    let recalling: Promise<void> | undefined;
    for (let failures = 0; !signal.aborted; ) {
      const [round, startedAt] = [childOf(signal), clock.now()];
      const onSurvey = (surveyed: Surveyed): void => {
        if (round.signal.aborted) return;
        if (failures > 0 && this.#failure) this.options.say("info", `${this.name} answers again.`);
        [this.#failure, this.surveyed, this.confirmedAt] = [undefined, surveyed, surveyed.nowMs];
        this.#publish();
        recalling ??= this.#followStore(surveyed, signal, onFirst);
      };
      try {
        await this.options.open(async (question, given) => {
          this.#given = given;
          await (question.inMemory ? this.#hold : this.#follow).call(this, question, round.signal, onSurvey);
        });
      } catch (error) {
        round.abort();
        if (signal.aborted) break;
        if (!recalling) onFirst(error);
        // Watches that fail as soon as they open must not have everything listed again each second.
        failures = !this.#failure && clock.now() - startedAt > STEADY_MS ? 1 : failures + 1;
        if (!this.#failure) this.options.say("warn", `Lost ${this.name}. ${messageOf(error)}`);
        this.#failure = messageOf(error);
        this.options.news.ring();
        await clock.sleep(retryDelayMs(clock, failures, error), signal);
      }
    }
    await recalling;
  }

  #publish(): void {
    this.revision++;
    this.options.news.ring();
  }

  /** Files do not change, but the store that goes with them may open late. */
  async #hold(question: HubQuestion, signal: AbortSignal, onSurvey: (surveyed: Surveyed) => void): Promise<void> {
    for (let used: Past | undefined | null = null; !signal.aborted; await this.#changes.wait(1_000)) {
      if (used === this.past) continue;
      used = this.past;
      onSurvey(await new Surveyor().survey({ ...question, store: this.store }, this.store, used?.latest));
    }
  }

  /** Rejects at the first sign that the copy may miss a change. Only a fresh reading can be trusted after that. */
  #follow(question: HubQuestion, signal: AbortSignal, onSurvey: (surveyed: Surveyed) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const copy = new FollowedCopy(
        question.source,
        {
          namespace: question.namespace,
          isNarrow: false,
          onRead: (kind) => this.kindsRead.set(groupKindOf(kind), kind),
          onChange: () => clock.now() - this.#viewedAt <= UNSEEN.afterMs && this.#changes.ring(),
          onWatchFailed: (kind, error) =>
            failedWith(error, "Forbidden") ? this.#unwatched.add(resourceOf(kind)) : reject(error),
        },
        clock,
        signal,
      );
      const surveyor = new Surveyor();
      let isPausing = false;
      signal.addEventListener("abort", () => resolve());
      this.#unwatched.clear();
      keepLooking<Surveyed>({
        copy,
        clock,
        signal,
        look: () => {
          const { store, past } = this;
          return surveyor.survey({ ...question, source: copy, store, nowMs: clock.now() }, store, past?.latest);
        },
        isLast: () => false,
        changesAt: ({ changesAt, nowMs }) => Math.min(changesAt, nowMs + 60_000),
        onFinding: (surveyed) => {
          if (this.#failure) this.#answeredAt = clock.now();
          onSurvey(surveyed);
        },
        onOutage: reject,
        pause: async (surveyMs) => {
          isPausing = true;
          await this.#pause(copy, surveyMs);
          isPausing = false;
        },
      }).catch(reject);
      this.#keepProbing(copy, signal, () => isPausing && !copy.hasChanged).catch(reject);
    });
  }

  async #pause(copy: FollowedCopy, surveyMs: number): Promise<void> {
    if (clock.now() - this.#viewedAt > UNSEEN.afterMs) {
      await this.#changes.wait(Math.max(1_000, Math.min(UNSEEN.maxPauseMs, surveyMs * UNSEEN.pausePerSurvey)));
    } else if (!copy.hasChanged) await this.#changes.wait(1_000);
    await clock.sleep(REST_MS);
  }

  async #keepProbing(copy: FollowedCopy, signal: AbortSignal, isUpToDate: () => boolean): Promise<void> {
    for (; !signal.aborted; await clock.sleep(PROBE.everyMs, signal)) {
      const [askedAt, request] = [clock.now(), childOf(signal)];
      void clock.sleep(PROBE.timeoutMs, request.signal).then(() => request.abort());
      await copy.probe(request.signal).finally(() => request.abort());
      this.#answeredAt = clock.now();
      if (!this.#failure && isUpToDate()) this.confirmedAt = Math.max(this.confirmedAt, askedAt);
    }
  }

  /** The store may not exist yet, as when the watcher starts at the same moment. */
  async #followStore({ namespace }: Surveyed, signal: AbortSignal, onRead: () => void): Promise<void> {
    const { openStore } = this.options;
    if (!openStore) return onRead();
    let opened: Awaited<ReturnType<typeof openStore>> | undefined;
    for (; !signal.aborted; await clock.sleep(STORE_POLL_MS, signal)) {
      const before = this.#storeProblem;
      let isNews = false;
      try {
        opened ??= await openStore();
        this.store ??= readOnly(opened.store);
        const past = this.past ?? new Past(this.store, namespace);
        isNews = (await past.refresh(this.confirmedAt)) || !this.past;
        [this.past, this.#storeProblem] = [past, undefined];
      } catch (error) {
        this.#storeProblem = messageOf(error);
        if (before === undefined) this.options.say("warn", this.#storeProblem);
      }
      if (isNews || before !== this.#storeProblem) this.#publish();
      onRead();
      while (!signal.aborted && clock.now() - this.#viewedAt > UNSEEN.afterMs && !this.#storeProblem) {
        await this.#changes.wait(1_000);
      }
    }
    await opened?.close();
  }
}
