// What the sink has not had yet. Each object has a cursor of its own: its entries are filed in order, whereas a
// cursor over all objects would skip the entry of a slow writer, and would stop at one event that is refused.
import * as z from "zod";
import type { Key, Store } from "../ports.ts";
import { isNews, type JournalEntry, type Subject } from "./entry.ts";
import { CURSORS, filedSchema, keyIn, MARKS, partitionOf, subjectSchema } from "./layout.ts";

const SINK: Key = { partition: "journal/sink", id: "sink" };

const sinkSchema = z.object({ name: z.string(), problem: z.string().optional() });
export type SinkRecord = z.output<typeof sinkSchema>;

/** The sink of the last active watcher, if that had one. */
export async function readSinkRecord(store: Store): Promise<SinkRecord | undefined> {
  return sinkSchema.safeParse((await store.get(SINK))?.value).data;
}

export async function saveSinkRecord(store: Store, record: SinkRecord | undefined): Promise<void> {
  await (record ? store.put(SINK, record) : store.delete(SINK));
}

export interface Cursor {
  /** Of the last entry that has been dealt with. */
  readonly time: string | undefined;
  readonly revision: string | null;
}

export async function loadCursor(store: Store, subject: Subject): Promise<Cursor> {
  const item = await store.get(keyIn(CURSORS, subject));
  return { time: z.iso.datetime().safeParse(item?.value).data, revision: item?.revision ?? null };
}

/** Resolves to undefined if another watcher has moved the cursor meanwhile. */
export async function moveCursor(
  store: Store,
  subject: Subject,
  from: Cursor,
  time: string,
): Promise<Cursor | undefined> {
  const revision = await store.put(keyIn(CURSORS, subject), time, { expect: from.revision });
  return revision === undefined ? undefined : { time, revision };
}

export interface Batch {
  /** Those to send, oldest first. */
  readonly events: readonly JournalEntry[];
  /** The time of the last entry that was read, whether it is to be sent or not. */
  readonly upTo: string | undefined;
}

export async function readAfter(store: Store, subject: Subject, after?: string, limit?: number): Promise<Batch> {
  const items = await store.query(partitionOf(subject), "", { after, limit });
  const entries = items.flatMap(({ value }) => filedSchema.safeParse(value).data ?? []);
  return { events: entries.filter((entry) => !entry.imported && isNews(entry)), upTo: items.at(-1)?.id };
}

/** Every event that waits for the sink, each object's oldest first. */
export async function readUnsent(store: Store): Promise<JournalEntry[]> {
  const batches: (readonly JournalEntry[])[] = [];
  for (const { value } of await store.query(MARKS)) {
    const subject = subjectSchema.safeParse(value).data;
    if (subject) batches.push((await readAfter(store, subject, (await loadCursor(store, subject)).time)).events);
  }
  return batches.flat();
}
