// The journal's part of `history export` and `history import`. Neither holds more than a page of it in memory.
import { UserError } from "../../core/errors.ts";
import { sortBy } from "../../core/values.ts";
import type { Store } from "../ports.ts";
import { cleanEntry, entrySchema, type JournalEntry, type Subject, subjectKey } from "./entry.ts";
import { fileImported, HEADS, loadHead, partitionOf, placesOf, saveHead, TIMELINE } from "./layout.ts";
import { headAfter } from "./next.ts";
import { pagesOfEntries, pagesOfHeads, readEntries } from "./read.ts";

const MAX_RACES = 5;
const WRITES_AT_ONCE = 250;
/** An import moves the heads of its objects at its end, or when it has met this many. */
const OBJECTS_IN_MEMORY = 5_000;

interface HeadEntry {
  readonly id: string;
  readonly time: string;
  /** The entry, which takes less memory as text. */
  readonly json: string;
}

/** The latest entries that the timeline lacks, since they have expired, or holds with an older peak. Newest first. */
async function entriesOnlyInHeads(store: Store): Promise<HeadEntry[]> {
  const found: HeadEntry[] = [];
  for await (const heads of pagesOfHeads(store)) {
    const checks = heads.map(async ({ entry }) => {
      const copy = entrySchema.safeParse((await store.get(placesOf(entry)[0]))?.value).data;
      const json = JSON.stringify(entry);
      if (!copy || JSON.stringify(cleanEntry(copy)) !== json) found.push({ id: entry.id, time: entry.time, json });
    });
    await Promise.all(checks);
  }
  return sortBy(found, ({ time }) => time).reverse();
}

async function* entriesByTime(store: Store): AsyncIterable<JournalEntry> {
  const extra = await entriesOnlyInHeads(store);
  const extraIds = new Set(extra.map(({ id }) => id));
  for await (const page of pagesOfEntries(store, TIMELINE)) {
    for (const entry of page) {
      while ((extra.at(-1)?.time ?? "~") <= entry.time) yield JSON.parse((extra.pop() as HeadEntry).json);
      if (!extraIds.has(entry.id)) yield entry;
    }
  }
  for (const { json } of extra.reverse()) yield JSON.parse(json);
}

/** Every entry, oldest first. Those of one millisecond are ordered by object. */
export async function* exportJournal(store: Store): AsyncIterable<JournalEntry> {
  let sameTime: JournalEntry[] = [];
  for await (const entry of entriesByTime(store)) {
    if (sameTime[0]?.time !== entry.time || sameTime.length === OBJECTS_IN_MEMORY) {
      yield* sortBy(sameTime, subjectKey);
      sameTime = [];
    }
    sameTime.push(entry);
  }
  yield* sortBy(sameTime, subjectKey);
}

/** One object's entries, oldest first. */
export async function* exportObject(store: Store, subject: Subject): AsyncIterable<JournalEntry> {
  const [latest] = await readEntries(store, subject, { limit: 1 });
  if (!latest) return;
  for await (const page of pagesOfEntries(store, partitionOf(subject)))
    yield* page.filter(({ time }) => time < latest.time);
  yield latest;
}

export async function hasEntries(store: Store): Promise<boolean> {
  const found = await Promise.all([HEADS, TIMELINE].map((partition) => store.query(partition, "", { limit: 1 })));
  return found.some(({ length }) => length > 0);
}

async function inBatches<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let next = 0; next < items.length; next += WRITES_AT_ONCE) {
    results.push(...(await Promise.all(items.slice(next, next + WRITES_AT_ONCE).map(work))));
  }
  return results;
}

/** Adds the entries that the store lacks, and resolves to their number. None of them is sent as an event. */
export async function importJournal(
  store: Store,
  entries: Iterable<JournalEntry> | AsyncIterable<JournalEntry>,
): Promise<number> {
  let added = 0;
  const unfiled: JournalEntry[] = [];
  const latest = new Map<string, JournalEntry>();
  const file = async (): Promise<void> => {
    added += (await inBatches(unfiled.splice(0), (entry) => fileImported(store, entry))).filter(Boolean).length;
  };
  const finish = async (): Promise<void> => {
    await file();
    await inBatches([...latest.values()], (entry) => advanceHead(store, entry));
    latest.clear();
  };
  for await (const raw of entries) {
    const entry = cleanEntry(raw);
    const key = subjectKey(entry);
    if ((latest.get(key)?.time ?? "") < entry.time) latest.set(key, entry);
    if (unfiled.push(entry) === WRITES_AT_ONCE) await file();
    if (latest.size === OBJECTS_IN_MEMORY) await finish();
  }
  await finish();
  return added;
}

/** Lets the object's next entry follow `entry`, unless the store knows of a later one. */
async function advanceHead(store: Store, entry: JournalEntry): Promise<void> {
  for (let race = 0; race < MAX_RACES; race++) {
    const loaded = await loadHead(store, entry);
    if (loaded.head && loaded.head.entry.time >= entry.time) return;
    if (await saveHead(store, loaded, headAfter(entry, loaded.head), true)) return;
  }
  throw new UserError(`The journal of ${subjectKey(entry)} keeps being changed by another writer. Try again.`);
}
