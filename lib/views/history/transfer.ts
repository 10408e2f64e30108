// `history export` and `history import`: every system's archive, and the journal, in one document.
import * as z from "zod";
import type { VersionArchive, VersionHistory } from "../../core/archive.ts";
import { sameKind } from "../../core/objects.ts";
import { entrySchema, type JournalEntry } from "../../engine/journal/entry.ts";
import { readEntries } from "../../engine/journal/read.ts";
import { exportJournal, importJournal } from "../../engine/journal/transfer.ts";
import type { Store } from "../../engine/ports.ts";
import { addToArchive, readArchive } from "../../engine/state/archive.ts";
import { notJournaled, type Scope, subjectOf } from "./changes.ts";
import { archivedNames, historiesOf, notArchived, type StoredArchive } from "./versions.ts";

const KIND = "RollcallHistory";
/** Readers of this format ignore keys that they do not know, so a further key needs no new one. */
const FORMAT = 1;

const word = z.string().regex(/^[^/]+$/, "expected a name without a slash");

export interface Contents {
  readonly histories: ReadonlyMap<VersionArchive, readonly VersionHistory[]>;
  /** Oldest first. */
  readonly journal: readonly JournalEntry[];
}

export interface Imported {
  readonly added: number;
  readonly known: number;
}

function exportKey({ noun }: VersionArchive): string {
  return `${noun}s`;
}

export function isEmpty({ histories, journal }: Contents): boolean {
  return journal.length === 0 && [...histories.values()].every(({ length }) => length === 0);
}

export function exportDocument({ histories, journal }: Contents): object {
  const archived = Object.fromEntries([...histories].map(([archive, list]) => [exportKey(archive), list]));
  return { kind: KIND, format: FORMAT, ...archived, ...(journal.length > 0 && { journal }) };
}

export function exportSchema(archives: readonly VersionArchive[]): z.ZodType<Contents> {
  const listOf = ({ version }: VersionArchive): z.ZodType<VersionHistory[]> =>
    z.array(z.object({ namespace: word, name: word, id: z.string(), history: z.array(version) }));
  const shape = {
    kind: z.literal(KIND, `expected "${KIND}", as "rollcall history export" writes it`),
    format: z.literal(FORMAT, `expected ${FORMAT}; a higher one needs a later release of Rollcall`),
    journal: z.array(entrySchema).default([]),
    ...Object.fromEntries(archives.map((archive) => [exportKey(archive), listOf(archive)])),
  };
  // `history -o json` is easily taken for an export, but does not say whose entries it holds.
  return z
    .object(shape, 'expected the object that "rollcall history export" writes')
    .transform((document: Record<string, unknown>) => ({
      histories: new Map(archives.map((archive) => [archive, document[exportKey(archive)] as VersionHistory[]])),
      journal: document.journal as JournalEntry[],
    }));
}

async function allHistories(stored: StoredArchive): Promise<VersionHistory[]> {
  const histories: VersionHistory[] = [];
  for (const name of await archivedNames(stored)) histories.push(...(await historiesOf(stored, name)));
  return histories;
}

/**
 * All that is recorded, or only what is of the one object that the scope names.
 * @throws NotRecorded if there is nothing of that object.
 */
export async function readContents(
  store: Store,
  archives: readonly VersionArchive[],
  scope: Scope = {},
): Promise<Contents> {
  const subject = subjectOf(scope);
  const own = archives.find(({ kind }) => scope.kind && sameKind(kind, scope.kind));
  const histories = new Map<VersionArchive, VersionHistory[]>();
  for (const archive of archives) {
    if (!subject) histories.set(archive, await allHistories({ archive, store }));
    else histories.set(archive, archive === own ? await historiesOf({ archive, store }, subject) : []);
  }
  const journal = subject ? (await readEntries(store, subject)).reverse() : await exportJournal(store);
  if (!subject || !isEmpty({ histories, journal })) return { histories, journal };
  throw await (own ? notArchived({ archive: own, store }, subject) : notJournaled(store, scope, subject));
}

/** Adds what the store lacks, and loses nothing of it. An entry that is moved forward or into place counts as added. */
export async function importContents(
  store: Store,
  contents: Contents,
): Promise<Record<"versions" | "journal", Imported>> {
  let [added, total] = [0, 0];
  for (const [archive, histories] of contents.histories) {
    for (const seen of histories) {
      total += seen.history.length;
      for (const step of archive.steps(seen, await readArchive(store, archive.collectionOf(seen)), "import")) {
        if ((await addToArchive(store, step)) && step.collection !== archive.directory) added++;
      }
    }
  }
  const filed = await importJournal(store, contents.journal);
  return {
    versions: { added, known: total - added },
    journal: { added: filed, known: contents.journal.length - filed },
  };
}
