// How every object stood at a time in the past.
import { worstFirst } from "../../core/health.ts";
import { sortBy } from "../../core/values.ts";
import { type JournalEntry, type Subject, subjectKey } from "../../engine/journal/entry.ts";
import { readEntries, readLatest } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";
import { isIn, notJournaled, type Scope, subjectOf } from "./changes.ts";

/** The entry that held then. Of one that has expired, only what its successor remembers is left. */
export type Stood = Subject & Pick<JournalEntry, "time" | "health" | "state"> & Partial<JournalEntry>;

async function stoodAt(store: Store, latest: JournalEntry, atMs: number): Promise<Stood | undefined> {
  const [held] =
    Date.parse(latest.time) <= atMs ? [latest] : await readEntries(store, latest, { untilMs: atMs + 1, limit: 1 });
  if (held) return held.event === "gone" ? undefined : held;
  const { event, previous } = (await readEntries(store, latest, { sinceMs: atMs })).at(-1) ?? latest;
  if (event === "seen" || !previous || Date.parse(previous.time) > atMs) return undefined;
  const { group, kind, namespace, name, hub } = latest;
  return { hub, group, kind, namespace, name, ...previous };
}

/**
 * The objects that existed then, the worst first.
 * @throws NotRecorded if the scope names one object, and the journal has never known it.
 */
export async function standingsAt(store: Store, scope: Scope, atMs: number): Promise<Stood[]> {
  const subject = subjectOf(scope);
  const known = subject ? await readEntries(store, subject, { limit: 1 }) : [...(await readLatest(store)).values()];
  if (subject && known.length === 0) throw await notJournaled(store, scope, subject);
  const standings: Stood[] = [];
  for (const latest of known.filter((entry) => isIn(scope, entry))) {
    const stood = await stoodAt(store, latest, atMs);
    if (stood) standings.push(stood);
  }
  return worstFirst(sortBy(standings, subjectKey));
}
