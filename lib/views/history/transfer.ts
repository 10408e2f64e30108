// `history export` and `history import`: every system's archive, and the journal, in one document.
import * as z from "zod";
import { sameKind } from "../../core/objects.ts";
import { readIncidents } from "../../engine/incidents/read.ts";
import { subjectKey } from "../../engine/journal/entry.ts";
import { readEntries } from "../../engine/journal/read.ts";
import { exportJournal, exportObject, hasEntries } from "../../engine/journal/transfer.ts";
import type { Store } from "../../engine/ports.ts";
import { addToArchive, readArchive } from "../../engine/state/archive.ts";
import type { VersionArchive, VersionHistory } from "../../systems/commands.ts";
import { notJournaled, type Scope, subjectOf } from "./changes.ts";
import { archivedNames, historiesOf, notArchived, type StoredArchive } from "./versions.ts";

const KIND = "RollcallHistory";
/** Readers of this format ignore keys that they do not know, so a further key needs no new one. */
const FORMAT = 1;

const word = z.string().regex(/^[^/]+$/, "expected a name without a slash");

export const JOURNAL = "journal";
export const INCIDENTS = "incidents";

/** An export's top-level lists, by their key. Each is read from the store while it is printed. */
type Lists = Map<string, Iterable<unknown> | AsyncIterable<unknown>>;

export interface Imported {
  readonly added: number;
  readonly known: number;
}

export const HEADER = { kind: KIND, format: FORMAT } as const;

export function exportKey({ noun }: VersionArchive): string {
  return `${noun}s`;
}

export function historySchema({ version }: VersionArchive): z.ZodType<VersionHistory> {
  return z.object({ namespace: word, name: word, id: z.string(), history: z.array(version) });
}

/** An export without the items of its lists. */
export function outlineSchema(archives: readonly VersionArchive[]): z.ZodType {
  const list = z.array(z.unknown());
  const shape = {
    kind: z.literal(KIND, `expected "${KIND}", as "rollcall history export" writes it`),
    format: z.literal(FORMAT, `expected ${FORMAT}; a higher one needs a later release of Rollcall`),
    [JOURNAL]: list.optional(),
    [INCIDENTS]: list.optional(),
    ...Object.fromEntries(archives.map((archive) => [exportKey(archive), list])),
  };
  // `history -o json` is easily taken for an export, but does not say whose entries it holds.
  return z.object(shape, 'expected the object that "rollcall history export" writes');
}

export async function* allHistories(stored: StoredArchive): AsyncIterable<VersionHistory> {
  for (const name of await archivedNames(stored)) yield* await historiesOf(stored, name);
}

/**
 * All that is recorded, or only what is of the one object that the scope names. The journal and the incidents are left out if empty.
 * @throws NotRecorded if there is nothing of that object.
 */
export async function listsOf(store: Store, archives: readonly VersionArchive[], scope: Scope): Promise<Lists> {
  const lists = await historyLists(store, archives, scope);
  const subject = subjectOf(scope);
  const incidents = (await readIncidents(store)).filter(
    ({ objects, sources }) =>
      !subject || [...objects, ...sources].some((one) => subjectKey(one) === subjectKey(subject)),
  );
  return incidents.length > 0 ? lists.set(INCIDENTS, incidents.reverse()) : lists;
}

async function historyLists(store: Store, archives: readonly VersionArchive[], scope: Scope): Promise<Lists> {
  const subject = subjectOf(scope);
  if (!subject) {
    const lists: Lists = new Map(archives.map((archive) => [exportKey(archive), allHistories({ archive, store })]));
    return (await hasEntries(store)) ? lists.set(JOURNAL, exportJournal(store)) : lists;
  }
  const own = archives.find(({ kind }) => scope.kind && sameKind(kind, scope.kind));
  const histories = own ? await historiesOf({ archive: own, store }, subject) : [];
  const lists: Lists = new Map(archives.map((archive) => [exportKey(archive), archive === own ? histories : []]));
  if ((await readEntries(store, subject, { limit: 1 })).length > 0)
    return lists.set(JOURNAL, exportObject(store, subject));
  if (histories.length > 0) return lists;
  throw await (own ? notArchived({ archive: own, store }, subject) : notJournaled(store, scope, subject));
}

/** Adds what the store lacks, and loses nothing of it. An entry that is moved forward or into place counts as added. */
export async function importHistories(
  { archive, store }: StoredArchive,
  histories: Iterable<VersionHistory> | AsyncIterable<VersionHistory>,
): Promise<Imported> {
  let [added, total] = [0, 0];
  for await (const seen of histories) {
    total += seen.history.length;
    for (const step of archive.steps(seen, await readArchive(store, archive.collectionOf(seen)), "import")) {
      if ((await addToArchive(store, step)) && step.collection !== archive.directory) added++;
    }
  }
  return { added, known: total - added };
}
