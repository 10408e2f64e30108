// The journal's part of `history export` and `history import`.
import { UserError } from "../../core/errors.ts";
import { groupBy, sortBy } from "../../core/values.ts";
import type { Store } from "../ports.ts";
import { type JournalEntry, subjectKey } from "./entry.ts";
import { fileImported, loadHead, saveHead } from "./layout.ts";
import { headAfter } from "./next.ts";
import { readHeads, readSpan, type Tolerance } from "./read.ts";

const MAX_RACES = 5;

/** Every entry, oldest first. */
export async function exportJournal(store: Store, tolerance: Tolerance = {}): Promise<JournalEntry[]> {
  const entries = [
    ...(await readSpan(store, tolerance)),
    ...(await readHeads(store, tolerance)).map(({ entry }) => entry),
  ];
  const once = new Map(entries.map((entry) => [entry.id, entry]));
  return sortBy(once.values(), ({ time }) => time, subjectKey);
}

/** Adds the entries that the store lacks, and resolves to their number. None of them is sent as an event. */
export async function importJournal(store: Store, entries: readonly JournalEntry[]): Promise<number> {
  let added = 0;
  const inOrder = sortBy(entries, ({ time }) => time);
  for (const ofObject of groupBy(inOrder, subjectKey).values()) {
    for (const entry of ofObject) if (await fileImported(store, entry)) added++;
    await advanceHead(store, ofObject.at(-1) as JournalEntry);
  }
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
