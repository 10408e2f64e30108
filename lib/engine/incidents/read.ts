// Questions about incidents, for commands and the page. They work while a watcher runs.
import * as z from "zod";
import { earliest } from "../../core/causes.ts";
import { sortBy } from "../../core/values.ts";
import { entryTime } from "../journal/entry.ts";
import { parseItems, type Span, type Tolerance } from "../journal/read.ts";
import type { Store } from "../ports.ts";
import { type Incident, incidentSchema } from "./incident.ts";
import { addressSchema, cursorKey, type Dispatch, RESOLVED, storedTrackSchema, TRACKS, UNSENT } from "./layout.ts";

async function readTracked(store: Store, tolerance: Tolerance): Promise<Dispatch[]> {
  const tracks = parseItems(await store.query(TRACKS), storedTrackSchema, tolerance);
  return tracks.flatMap(({ incident, sinks, imported }) => (incident ? { incident, sinks, imported } : []));
}

export async function readOpenIncidents(store: Store): Promise<Incident[]> {
  return readIncidents(store, { sinceMs: Infinity });
}

/** Those that were open at some time in the span, newest first. Each has its `steps`. */
export async function readIncidents(store: Store, span: Omit<Span, "limit"> = {}): Promise<Incident[]> {
  const { sinceMs = 0, untilMs = Infinity } = span;
  // The tracks come first, so that an incident which resolves between the two reads is found twice and not missed.
  const tracked = (await readTracked(store, span)).map(({ incident }) => incident);
  const items = sinceMs === Infinity ? [] : await store.query(RESOLVED, "", { after: entryTime(Math.max(0, sinceMs)) });
  const once = new Map(
    [...tracked, ...parseItems(items, incidentSchema, span)].map((incident) => [incident.id, incident]),
  );
  const inSpan = [...once.values()].filter(
    ({ opened, resolved }) => Date.parse(opened) < untilMs && (!resolved || Date.parse(resolved) >= sinceMs),
  );
  return sortBy(
    inSpan,
    ({ opened }) => opened,
    ({ id }) => id,
  ).reverse();
}

export async function readIncident(store: Store, id: string): Promise<Incident | undefined> {
  const sinceMs = Date.parse(id.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-\w+$/, "$1-$2-$3T$4:$5:$6Z"));
  if (!incidentSchema.shape.id.safeParse(id).success || Number.isNaN(sinceMs)) return undefined;
  return (await readIncidents(store, { sinceMs })).find((incident) => incident.id === id);
}

/** The resolved incidents of which some sink has yet to hear. */
export async function readUnsentEndings(store: Store): Promise<Dispatch[]> {
  const dispatches: Dispatch[] = [];
  for (const { id, value } of await store.query(UNSENT)) {
    const incident = incidentSchema.safeParse((await store.get({ partition: RESOLVED, id }))?.value).data;
    const address = addressSchema.safeParse(value).data;
    if (incident && address) dispatches.push({ ...address, incident });
  }
  return dispatches;
}

export interface Cursor {
  /** How many of the incident's steps the sink has had. */
  readonly steps: number;
  readonly revision: string | null;
}

export async function loadCursor(store: Store, { incident, imported = 0 }: Dispatch, sink: string): Promise<Cursor> {
  const item = await store.get(cursorKey(incident.id, sink));
  return { steps: Math.max(imported, z.int().safeParse(item?.value).data ?? 0), revision: item?.revision ?? null };
}

export interface Backlog {
  readonly count: number;
  readonly oldest: string;
}

/** What each sink has yet to get, by its id. */
export async function readBacklogs(store: Store): Promise<Map<string, Backlog>> {
  const backlogs = new Map<string, Backlog>();
  const open = (await readTracked(store, { onDamaged: () => undefined })).filter(({ incident }) => !incident.resolved);
  for (const dispatch of [...open, ...(await readUnsentEndings(store))]) {
    for (const sink of dispatch.sinks) {
      for (const { time } of dispatch.incident.steps.slice((await loadCursor(store, dispatch, sink)).steps)) {
        const { count = 0, oldest = time } = backlogs.get(sink) ?? {};
        backlogs.set(sink, { count: count + 1, oldest: earliest([time, oldest]) as string });
      }
    }
  }
  return backlogs;
}
