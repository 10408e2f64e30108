// The active watcher's work on incidents: it folds what the journal's heads say, stores the outcome, and hands it to the sinks.
import { describe } from "../../core/objects.ts";
import { sameValue } from "../../core/values.ts";
import { subjectKey } from "../journal/entry.ts";
import type { Clock, Reporter, Store } from "../ports.ts";
import { type Moment, nextTrack, noticeOf, opensAt } from "./fold.ts";
import { DEFAULT_HOLDS, type Holds, type Incident } from "./incident.ts";
import {
  type Dispatch,
  filing,
  placeOf,
  SINKS,
  type StoredTrack,
  storedTrackSchema,
  TRACKS,
  UNSENT,
} from "./layout.ts";
import { BLINDNESS, blindness, type Observed, type Outbreak, type Survey, survey } from "./outbreaks.ts";
import { type AlertSink, GATHER_MS, Outlet } from "./outlet.ts";
import { readUnsentEndings } from "./read.ts";
import { Sight, type SightOptions } from "./sight.ts";
import { badSilence, silenceEnd } from "./silence.ts";
import { errorOf, leadOf } from "./wording.ts";

export interface IncidentSettings extends Partial<Record<keyof Holds, number | undefined>> {
  readonly sinks?: readonly AlertSink[];
}

interface TrackerOptions extends IncidentSettings, SightOptions {
  /** The cluster's name, as messages give it. */
  readonly hub: string;
  readonly store: Store;
  readonly clock: Clock;
  readonly report: Reporter;
  readonly signal: AbortSignal;
  /** Every object that this watcher follows. */
  objects(): Iterable<Observed>;
}

interface Saved {
  /** Undefined if the item is damaged. It is then replaced. */
  readonly track: StoredTrack | undefined;
  readonly revision: string;
}

export class IncidentTracker {
  readonly outlets: readonly Outlet[];
  readonly #holds: Holds;
  readonly #sight: Sight;
  /** By the cause's key. */
  #tracks = new Map<string, Saved>();
  readonly #dispatches = new Map<string, Dispatch>();
  #isLoaded = false;
  #survey: Survey | undefined;
  #imminent = 0;
  #badSilences = new Set<string>();

  constructor(private readonly options: TrackerOptions) {
    const {
      alertAfterMs = DEFAULT_HOLDS.alertAfterMs,
      stuckAfterMs = DEFAULT_HOLDS.stuckAfterMs,
      resolveAfterMs = DEFAULT_HOLDS.resolveAfterMs,
      sinks = [],
    } = options;
    this.#holds = { alertAfterMs, stuckAfterMs, resolveAfterMs };
    this.#sight = new Sight(options);
    const shared = { ...options, dispatches: this.#dispatches, imminent: () => this.#imminent };
    this.outlets = sinks.map((sink) => new Outlet({ ...shared, sink }));
  }

  get open(): Incident[] {
    return [...this.#dispatches.values()].flatMap(({ incident }) => (incident.resolved ? [] : incident));
  }

  /** How many messages wait for each sink, by its id. */
  get unsent(): Map<string, number> {
    return new Map(this.outlets.map(({ id, unsent }) => [id, unsent]));
  }

  /** A system has listed its targets, so its objects count from now on. */
  listed(system: string): void {
    this.#sight.listed(system, this.options.clock.now());
    this.touch();
  }

  /** Some object is not as it was. */
  touch(): void {
    this.#survey = undefined;
  }

  /** Has the next tick read the store again, which an import or the expiry may have changed. */
  forget(): void {
    this.#isLoaded = false;
    this.touch();
  }

  /** Brings every incident up to the present. It asks nothing of the store unless one changes. */
  async tick(): Promise<void> {
    if (!this.#isLoaded) await this.#load();
    const { hub, clock, signal } = this.options;
    const sight = this.#sight;
    const nowMs = clock.now();
    const problem = sight.look(nowMs);
    const survey = this.#surveyAt(nowMs);
    const moment: Moment = { ...this.#holds, hub, nowMs, survey, sees: sight.sees.bind(sight) };
    const outbreaks = new Map(survey.outbreaks);
    if (problem) outbreaks.set(BLINDNESS, blindness(problem));
    const keys = [...new Set([...this.#tracks.keys(), ...outbreaks.keys()])];
    // Counted before and after, so that a digest also waits for what this very tick has yet to store.
    const countImminent = (): number => keys.filter((key) => this.#isImminent(key, outbreaks.get(key), nowMs)).length;
    this.#imminent = countImminent();
    const announced: Dispatch[] = [];
    try {
      for (const key of keys) {
        if (signal.aborted || !this.#isLoaded) break;
        announced.push(...(await this.#fold(key, outbreaks.get(key), moment)));
      }
    } catch (error) {
      // The write may have held all the same.
      this.forget();
      throw error;
    } finally {
      for (const dispatch of announced) this.#dispatches.set(dispatch.incident.id, dispatch);
      this.#imminent = countImminent();
    }
    await this.#clearDelivered();
  }

  #surveyAt(nowMs: number): Survey {
    if (this.#survey && nowMs < this.#survey.validUntilMs) return this.#survey;
    const objects = [...this.options.objects()];
    const bad = objects.filter(({ facts }) => facts.silence !== undefined && silenceEnd(facts.silence) === undefined);
    const idOf = ({ subject, facts }: Observed): string => `${subjectKey(subject)} ${facts.silence}`;
    for (const { subject, facts } of bad.filter((object) => !this.#badSilences.has(idOf(object)))) {
      const object = describe(subject);
      this.options.report({
        level: "warn",
        event: "finding",
        object,
        message: badSilence(object, facts.silence ?? ""),
      });
    }
    this.#badSilences = new Set(bad.map(idOf));
    this.#survey = survey(objects, nowMs);
    return this.#survey;
  }

  #isImminent(key: string, outbreak: Outbreak | undefined, nowMs: number): boolean {
    const track = this.#tracks.get(key)?.track;
    const soon = nowMs + GATHER_MS;
    if (track?.incident) return (track.goneMs ?? Infinity) + this.#holds.resolveAfterMs <= soon;
    const fresh = { beganMs: nowMs, spentMs: 0, presentMs: outbreak?.seenMs };
    return outbreak !== undefined && opensAt(track ?? fresh, outbreak, this.#holds) <= soon;
  }

  /** Resolves to the cause's incident, if that has changed. */
  async #fold(key: string, outbreak: Outbreak | undefined, moment: Moment): Promise<Dispatch[]> {
    const { store } = this.options;
    const { track: before, revision = null } = this.#tracks.get(key) ?? {};
    const place = { partition: TRACKS, id: key };
    // A track whose incident has been filed is only removed. If its cause is back, the next tick starts another.
    const next = before?.incident?.resolved ? undefined : nextTrack(before, outbreak, moment);
    if (!next) {
      if (revision) await store.delete(place, revision);
      this.#tracks.delete(key);
      return [];
    }
    const { incident } = next;
    const sinks = incident ? [...new Set([...(before?.sinks ?? []), ...this.outlets.map(({ id }) => id)])] : [];
    const track: StoredTrack = { ...next, sinks, imported: before?.imported };
    if (sameValue(track, before)) return [];
    const dispatch = incident && { incident, sinks, imported: track.imported };
    const saved = await store.put(place, track, {
      expect: revision,
      ...(dispatch?.incident.resolved && { along: filing(dispatch) }),
    });
    if (!saved) {
      // Another watcher, or an import, has been here.
      this.forget();
      return [];
    }
    this.#tracks.set(key, { track, revision: saved });
    if (incident && incident.steps.length !== before?.incident?.steps.length) this.#log(incident);
    return dispatch ? [dispatch] : [];
  }

  #log(incident: Incident): void {
    const notice = noticeOf(incident, incident.steps.length - 1);
    const message = `incident ${incident.id}: ${leadOf(notice)}. ${errorOf(incident)}`;
    this.options.report({ level: incident.resolved ? "info" : "warn", event: "incident", message });
  }

  async #clearDelivered(): Promise<void> {
    for (const dispatch of [...this.#dispatches.values()]) {
      const { incident, sinks } = dispatch;
      const hasHad = (id: string): boolean =>
        this.outlets.some((outlet) => outlet.id === id && outlet.hasHadAllOf(dispatch));
      if (!incident.resolved || !sinks.every(hasHad)) continue;
      if (sinks.length > 0) await this.options.store.delete(placeOf(incident, UNSENT));
      this.#dispatches.delete(incident.id);
    }
  }

  async #load(): Promise<void> {
    const { store } = this.options;
    const items = await store.query(TRACKS);
    const tracks = new Map(
      items.map(({ id, value, revision }) => [id, { track: storedTrackSchema.safeParse(value).data, revision }]),
    );
    const open = [...tracks.values()].flatMap(({ track }): Dispatch[] =>
      track?.incident && !track.incident.resolved ? [{ ...track, incident: track.incident }] : [],
    );
    const dispatches = [...open, ...(await readUnsentEndings(store))];
    const inUse = new Set([...this.outlets.map(({ id }) => id), ...dispatches.flatMap(({ sinks }) => sinks)]);
    for (const { id } of await store.query(SINKS)) if (!inUse.has(id)) await store.delete({ partition: SINKS, id });
    this.#tracks = tracks;
    this.#dispatches.clear();
    for (const dispatch of dispatches) this.#dispatches.set(dispatch.incident.id, dispatch);
    this.#isLoaded = true;
  }
}
