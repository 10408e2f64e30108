// Questions to the journal. Each reads no more than it returns, and answers newest first.
import type * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { compiled } from "../../core/schema.ts";
import type { Item, Range, Store } from "../ports.ts";
import { cleanEntry, entrySchema, entryTime, type JournalEntry, type Subject, subjectKey } from "./entry.ts";
import { HEADS, type Head, headSchema, loadHead, partitionOf, presentEntry, TIMELINE } from "./layout.ts";

const PAGE_SIZE = 250;

export interface Tolerance {
  /** Told of each damaged item, which is then left out. Without it, the first one is thrown. */
  onDamaged?(error: UserError): void;
}

export interface Span extends Tolerance {
  /** Epoch milliseconds, included. */
  readonly sinceMs?: number | undefined;
  /** Epoch milliseconds, left out. */
  readonly untilMs?: number | undefined;
  /** Only the newest so many. */
  readonly limit?: number | undefined;
}

export function parseItems<T>(items: readonly Item[], schema: z.ZodType<T>, { onDamaged }: Tolerance): T[] {
  return items.flatMap(({ id, value }) => {
    const { data } = compiled(schema).safeParse(value);
    if (data) return [data];
    const error = new UserError(`Item ${id} of the journal is corrupt. Restore the store from a backup.`);
    if (!onDamaged) throw error;
    onDamaged(error);
    return [];
  });
}

function parseEntries(items: readonly Item[], tolerance: Tolerance): JournalEntry[] {
  return parseItems(items, entrySchema, tolerance).map(cleanEntry);
}

/** Ids start with their entry's time. Without its final Z, a time sorts just below every id that starts with it. */
function rangeOf({ sinceMs, untilMs, limit }: Span): Range {
  const bound = (ms: number | undefined): string | undefined =>
    ms === undefined ? undefined : entryTime(Math.max(0, ms)).slice(0, -1);
  return { after: bound(sinceMs), before: bound(untilMs), descending: true, limit };
}

/** One object's entries as the timeline has them too. */
export async function readFiled(store: Store, subject: Subject, span: Span = {}): Promise<JournalEntry[]> {
  return parseEntries(await store.query(partitionOf(subject), "", rangeOf(span)), span);
}

/** One object's entries, also after it is gone. */
export async function readEntries(store: Store, subject: Subject, span: Span = {}): Promise<JournalEntry[]> {
  // The head's copy of the latest entry has its present peak, and outlives expiry.
  const { head } = await loadHead(store, subject);
  const filed = await readFiled(store, subject, span);
  if (!head) return filed;
  const latest = cleanEntry(head.entry);
  if (filed[0] && filed[0].time >= latest.time) return filed.map((entry) => (entry.id === latest.id ? latest : entry));
  const { sinceMs = -Infinity, untilMs = Infinity, limit } = span;
  const at = Date.parse(latest.time);
  return at >= sinceMs && at < untilMs ? [latest, ...filed].slice(0, limit) : filed;
}

/** The entries of every object in a span of time. */
export async function readSpan(store: Store, span: Span = {}): Promise<JournalEntry[]> {
  return parseEntries(await store.query(TIMELINE, "", rangeOf(span)), span);
}

async function* pagesOf(store: Store, partition: string, prefix = ""): AsyncIterable<Item[]> {
  for (let after: string | undefined, more = true; more; ) {
    const items = await store.query(partition, prefix, { after, limit: PAGE_SIZE });
    yield items;
    [after, more] = [items.at(-1)?.id, items.length === PAGE_SIZE];
  }
}

/** Unlike the other questions, oldest first. */
export async function* pagesOfEntries(store: Store, partition: string): AsyncIterable<JournalEntry[]> {
  for await (const items of pagesOf(store, partition)) yield parseEntries(items, {});
}

function parseHeads(items: readonly Item[], tolerance: Tolerance): Head[] {
  return parseItems(items, headSchema, tolerance).map((head) => ({ ...head, entry: cleanEntry(head.entry) }));
}

/** Those whose `subjectKey` starts with `prefix`. */
export async function* pagesOfHeads(store: Store, prefix?: string): AsyncIterable<Head[]> {
  for await (const items of pagesOf(store, HEADS, prefix)) yield parseHeads(items, {});
}

export async function readHeads(store: Store, tolerance: Tolerance = {}): Promise<Head[]> {
  return parseHeads(await store.query(HEADS), tolerance);
}

/** The latest entry of every object, by `subjectKey`. That of an object which no longer exists has the event `gone`. */
export async function readLatest(store: Store, tolerance: Tolerance = {}): Promise<Map<string, JournalEntry>> {
  return new Map((await readHeads(store, tolerance)).map((head) => [subjectKey(head.entry), presentEntry(head)]));
}
