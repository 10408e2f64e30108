// What each sink has yet to get. There is a cursor for each sink and object, which exists only while it is behind. One
// cursor over all objects would skip the entry of a slow writer, and would stop at the first event that is refused.
import * as z from "zod";
import { digestOf } from "../../core/digest.ts";
import type { Key, Store } from "../ports.ts";
import { cleanEntry, isNews, type JournalEntry, type Subject, subjectKey } from "./entry.ts";
import { CURSORS, filedSchema, keyIn, MARKS, partitionOf, subjectSchema } from "./layout.ts";

export const UNSENT = "journal/unsent";
const SINK: Key = { partition: "journal/sink", id: "sink" };

const sinkSchema = z.object({ name: z.string(), problem: z.string().optional() });
export type SinkRecord = z.output<typeof sinkSchema>;

/** The sink of the last watcher that had one. New events are meant for it, also while a watcher without one leads. */
export async function readSinkRecord(store: Store): Promise<SinkRecord | undefined> {
  return sinkSchema.safeParse((await store.get(SINK))?.value).data;
}

export async function saveSinkRecord(store: Store, record: SinkRecord | undefined): Promise<void> {
  await (record ? store.put(SINK, record) : store.delete(SINK));
}

/** The sink is owed the object's events that are later than `after`, and no later than `upTo`. */
const cursorSchema = z.object({ sink: z.string(), subject: subjectSchema, after: z.string(), upTo: z.string() });
export type SinkCursor = z.output<typeof cursorSchema>;

export function cursorId({ sink, subject }: Pick<SinkCursor, "sink" | "subject">): string {
  return `${digestOf(sink)} ${subjectKey(subject)}`;
}

export async function readCursors(store: Store): Promise<SinkCursor[]> {
  return (await store.query(UNSENT)).flatMap(({ value }) => cursorSchema.safeParse(value).data ?? []);
}

export async function loadCursor(store: Store, id: string): Promise<SinkCursor | undefined> {
  return cursorSchema.safeParse((await store.get({ partition: UNSENT, id }))?.value).data;
}

/** Adds the span to what the sink is owed. */
export async function extendCursor(store: Store, span: SinkCursor): Promise<void> {
  const key = { partition: UNSENT, id: cursorId(span) };
  for (let saved: string | undefined; !saved; ) {
    const item = await store.get(key);
    const old = cursorSchema.safeParse(item?.value).data ?? span;
    const [after, , , upTo] = [old.after, span.after, old.upTo, span.upTo].sort();
    const joined = { ...span, after, upTo };
    saved = await store.put(key, joined, { expect: item?.revision ?? null });
  }
}

/** Moves the cursor past `time`, and removes it if the sink is then owed nothing. */
export async function advanceCursor(store: Store, id: string, time: string): Promise<void> {
  const key = { partition: UNSENT, id };
  for (let item = await store.get(key); item; item = await store.get(key)) {
    const cursor = cursorSchema.safeParse(item.value).data;
    if (!cursor || cursor.upTo <= time) await store.delete(key, item.revision);
    else if (cursor.after >= time || (await store.put(key, { ...cursor, after: time }, { expect: item.revision })))
      return;
  }
}

export interface Batch {
  /** Those to send, oldest first. */
  readonly events: readonly JournalEntry[];
  /** The time of the last entry that was read, whether it is to be sent or not. */
  readonly upTo: string | undefined;
}

export async function readEvents(
  store: Store,
  { subject, after, upTo }: { subject: Subject; after: string; upTo?: string },
  limit?: number,
): Promise<Batch> {
  const items = await store.query(partitionOf(subject), "", { after, before: upTo && `${upTo}!`, limit });
  const entries = items.flatMap(({ value }) => filedSchema.safeParse(value).data ?? []);
  const events = entries.filter((entry) => !entry.imported && isNews(entry)).map(cleanEntry);
  return { events, upTo: items.at(-1)?.id };
}

/** The object's entries that no watcher has handed to a sink yet. */
export async function readUnassigned(
  store: Store,
  subject: Subject,
): Promise<Batch & { after: string; revision: string | null }> {
  const item = await store.get(keyIn(CURSORS, subject));
  const after = z.iso.datetime().safeParse(item?.value).data ?? "";
  return { ...(await readEvents(store, { subject, after })), after, revision: item?.revision ?? null };
}

/** Every event that waits, by the name of its sink. Each object's are oldest first. */
export async function readUnsent(store: Store): Promise<Map<string, JournalEntry[]>> {
  const unsent = new Map<string, Map<string, JournalEntry>>();
  const add = (sink: string, { events }: Batch): void => {
    for (const event of events) unsent.set(sink, (unsent.get(sink) ?? new Map()).set(event.id, event));
  };
  for (const cursor of await readCursors(store)) add(cursor.sink, await readEvents(store, cursor));
  const current = await readSinkRecord(store);
  for (const { value } of await store.query(MARKS)) {
    const subject = subjectSchema.safeParse(value).data;
    if (subject && current) add(current.name, await readUnassigned(store, subject));
  }
  return new Map([...unsent].map(([sink, events]) => [sink, [...events.values()]]));
}

/** Keeps no more events for a sink. Those that wait go to `heir`, or are dropped. */
export async function forgetSink(store: Store, sink: string, heir?: string): Promise<void> {
  if ((await readSinkRecord(store))?.name === sink) await saveSinkRecord(store, undefined);
  for (const cursor of await readCursors(store)) {
    if (cursor.sink !== sink) continue;
    if (heir) await extendCursor(store, { ...cursor, sink: heir });
    await advanceCursor(store, cursorId(cursor), cursor.upTo);
  }
}
