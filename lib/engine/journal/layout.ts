// Where the journal lies in the store. One conditional put saves an object's head, the two copies of its new entry, and
// the mark that tells the watcher.
import * as z from "zod";
import { factsSchema } from "../incidents/facts.ts";
import type { Key, Store, Write } from "../ports.ts";
import { entrySchema, type JournalEntry, type Subject, subjectKey } from "./entry.ts";

/** By object. */
export const HEADS = "journal/heads";
/** Every object's entries, by time. */
export const TIMELINE = "journal/timeline";
/** By object: its head has changed since the watcher last dealt with it. */
export const MARKS = "journal/marks";
/** By object: the time of the last entry that has been assigned to a sink, or passed over. */
export const CURSORS = "journal/cursors";

export const subjectSchema = entrySchema.pick({ group: true, kind: true, namespace: true, name: true });

export const headSchema = z.object({
  /** Its peak and its ages are kept up to date here, and not in its copies. */
  entry: entrySchema,
  /** The next entry of an object that flaps, until the limit lets it in or a later one replaces it. */
  held: entrySchema.optional(),
  /** The state of that limit. */
  bucket: z.object({ tokens: z.number(), atMs: z.number() }).optional(),
  /** False if the entry's copies may be missing: an earlier release wrote them in a step of their own. */
  filed: z.boolean(),
  /** The present counts of clusters, which change without an entry. */
  clusters: z.record(z.string(), z.number()),
  /** How many children of all sorts its verdict counts. */
  children: z.number().optional(),
  /** The highest milestone that the latest revision has reached. */
  rollout: z.object({ revision: z.string(), reached: z.number() }).optional(),
  /** The namespace that `-n` knows the object by, if not its own. */
  home: z.string().optional(),
  /** What incidents are folded from. Absent until the object has had a pass of a release that keeps them. */
  facts: factsSchema.optional(),
});
export type Head = z.output<typeof headSchema>;

/** What is true of the object now, whether or not the journal has it yet. */
export function presentEntry({ entry, held }: Head): JournalEntry {
  return held ?? entry;
}

/** An imported entry is no news, so it is never sent. */
export const filedSchema = entrySchema.extend({ imported: z.literal(true).optional() });
type Filed = z.output<typeof filedSchema>;

export function keyIn(partition: typeof HEADS | typeof MARKS | typeof CURSORS, subject: Subject): Key {
  return { partition, id: subjectKey(subject) };
}

/** One object's entries, by time. */
export function partitionOf(subject: Subject): string {
  return `journal/of/${subjectKey(subject)}`;
}

/** An entry's places: in the timeline, and among its object's entries. */
export function placesOf(entry: JournalEntry): [Key, Key] {
  return [
    { partition: TIMELINE, id: `${entry.time}/${entry.id}` },
    { partition: partitionOf(entry), id: entry.time },
  ];
}

/** The timeline comes first, since expiry finds entries through it. */
function copiesOf(entry: Filed): Write[] {
  return placesOf(entry).map((key) => ({ key, value: entry }));
}

/** Adds an entry from elsewhere, and resolves to whether it was missing. */
export async function fileImported(store: Store, entry: JournalEntry): Promise<boolean> {
  const [first, ...along] = copiesOf({ ...entry, imported: true }) as [Write, Write];
  return (await store.put(first.key, first.value, { expect: null, along })) !== undefined;
}

/** Resolves to false if the head is no longer the loaded one. `isFiled` says that its entry has its copies already. */
export async function saveHead(store: Store, loaded: LoadedHead, next: Head, isFiled = false): Promise<boolean> {
  const { head, revision } = loaded;
  const subject = subjectSchema.parse(next.entry);
  const along = [
    ...(head && !head.filed ? copiesOf(head.entry) : []),
    ...(isFiled || next.entry.id === head?.entry.id ? [] : copiesOf(next.entry)),
    { key: keyIn(MARKS, subject), value: subject },
  ];
  return (await store.put(keyIn(HEADS, subject), { ...next, filed: true }, { expect: revision, along })) !== undefined;
}

export interface LoadedHead {
  readonly head: Head | undefined;
  readonly revision: string | null;
}

/** A damaged head is made anew from the object's last filed entry, so that the chain goes on. */
export async function loadHead(store: Store, subject: Subject): Promise<LoadedHead> {
  const item = await store.get(keyIn(HEADS, subject));
  if (!item) return { head: undefined, revision: null };
  const head = headSchema.safeParse(item.value).data;
  if (head) return { head, revision: item.revision };
  const [last] = await store.query(partitionOf(subject), "", { descending: true, limit: 1 });
  const entry = entrySchema.safeParse(last?.value).data;
  return { head: entry && { entry, filed: false, clusters: {} }, revision: item.revision };
}
