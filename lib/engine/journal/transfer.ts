// The journal's part of `history export` and `history import`.
import { UserError } from "../../core/errors.ts";
import { groupBy, sortBy } from "../../core/values.ts";
import type { Store } from "../ports.ts";
import { type JournalEntry, subjectKey } from "./entry.ts";
import { fileEntry, HEADS, keyIn, loadHead, markChanged } from "./layout.ts";
import { headAfter } from "./next.ts";
import { readLatest, readSpan, type Tolerance } from "./read.ts";

const MAX_RACES = 5;

/** Every entry, oldest first. */
export async function exportJournal(store: Store, tolerance: Tolerance = {}): Promise<JournalEntry[]> {
  const entries = [...(await readLatest(store, tolerance)).values(), ...(await readSpan(store, tolerance))];
  const once = new Map(entries.map((entry) => [entry.id, entry]));
  return sortBy(once.values(), ({ time }) => time, subjectKey);
}

/** Adds the entries that the store lacks, and resolves to their number. None of them is sent as an event. */
export async function importJournal(store: Store, entries: readonly JournalEntry[]): Promise<number> {
  let added = 0;
  const inOrder = sortBy(entries, ({ time }) => time);
  for (const ofObject of groupBy(inOrder, subjectKey).values()) {
    for (const entry of ofObject) if (await fileEntry(store, { ...entry, imported: true })) added++;
    await advanceHead(store, ofObject.at(-1) as JournalEntry);
  }
  return added;
}

/** Lets the object's next entry follow `entry`, unless the store knows of a later one. */
async function advanceHead(store: Store, entry: JournalEntry): Promise<void> {
  for (let race = 0; race < MAX_RACES; race++) {
    const { head, revision } = await loadHead(store, entry);
    if (head && head.entry.time >= entry.time) return;
    if (head && !head.filed) await fileEntry(store, head.entry);
    const next = { ...headAfter(entry, head), filed: true };
    if (await store.put(keyIn(HEADS, entry), next, { expect: revision })) return markChanged(store, entry);
  }
  throw new UserError(`The journal of ${subjectKey(entry)} keeps being changed by another writer. Try again.`);
}
