// One incident from its first sign to its end, for a post-mortem.
import { describe } from "../../core/objects.ts";
import { sortBy } from "../../core/values.ts";
import type { Incident, Step } from "../../engine/incidents/incident.ts";
import { readIncidents } from "../../engine/incidents/read.ts";
import { errorOf } from "../../engine/incidents/wording.ts";
import { type JournalEntry, type Subject, subjectKey } from "../../engine/journal/entry.ts";
import { readEntries, type Span } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";

/** What led up to a cause, such as its commit, comes shortly before it. */
const LEAD_MS = 15 * 60_000;
/** An incident of hundreds of objects has the entries of its first few. */
const MAX_OBJECTS = 10;
const MAX_ENTRIES_EACH = 200;

export interface Happening {
  readonly time: string;
  /** The incident's own, or the `event` of an entry of the journal. */
  readonly event: "began" | "ended" | Step["event"] | JournalEntry["event"];
  /** Of an entry, as `Bundle fleet-default/web`. */
  readonly object?: string | undefined;
  readonly health?: JournalEntry["health"] | undefined;
  readonly state?: string | undefined;
  readonly revision?: string | undefined;
  readonly severity?: Incident["severity"] | undefined;
  readonly message: string;
}

export interface IncidentWithTimeline extends Incident {
  /** Oldest first. */
  readonly timeline: readonly Happening[];
}

function ownHappenings(incident: Incident): Happening[] {
  const { began, ended, silenced, steps } = incident;
  const ending = silenced ? "What has the cause is silenced" : "The cause is gone";
  return [
    { time: began, event: "began", message: errorOf(incident) },
    ...(ended ? [{ time: ended, event: "ended" as const, message: ending }] : []),
    ...steps.map(({ time, event, severity, summary }) => ({ time, event, severity, message: summary })),
  ];
}

function fromEntry(entry: JournalEntry): Happening {
  const { time, event, health, state, revision, message } = entry;
  return { time, event, object: describe(entry), health, state, revision, message };
}

/** The incident's own steps, among the journal's entries of its objects and their sources. */
export async function withTimeline(store: Store, incident: Incident): Promise<IncidentWithTimeline> {
  const { began, resolved, sources, objects } = incident;
  const subjects = new Map<string, Subject>([...sources, ...objects].map((subject) => [subjectKey(subject), subject]));
  const span = {
    sinceMs: Date.parse(began) - LEAD_MS,
    untilMs: resolved ? Date.parse(resolved) + 1 : undefined,
    limit: MAX_ENTRIES_EACH,
  };
  const entries = await Promise.all(
    [...subjects.values()].slice(0, MAX_OBJECTS).map((subject) => readEntries(store, subject, span)),
  );
  const timeline = sortBy([...entries.flat().map(fromEntry), ...ownHappenings(incident)], ({ time }) => time);
  return { ...incident, timeline };
}

/** Those that were open at some time in the span, newest first. `limit` keeps every open one, and the newest of the rest. */
export async function readIncidentsWithTimelines(
  store: Store,
  { limit = Infinity, ...span }: Span = {},
): Promise<IncidentWithTimeline[]> {
  const incidents = (await readIncidents(store, span)).filter(({ resolved }, index) => !resolved || index < limit);
  const told: IncidentWithTimeline[] = [];
  for (const incident of incidents) told.push(await withTimeline(store, incident));
  return told;
}
