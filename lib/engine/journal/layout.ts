// Where the journal lies in the store. There are no transactions, so an entry is committed by one conditional write
// to its object's head. It is then filed in two lists, by writes that anyone can repeat.
import * as z from "zod";
import type { Key, Store } from "../ports.ts";
import { entrySchema, type JournalEntry, type Subject, subjectKey } from "./entry.ts";

/** By object. */
export const HEADS = "journal/heads";
/** Every object's entries, by time. */
export const TIMELINE = "journal/timeline";
/** By object: its head has changed since the watcher last dealt with it. */
export const MARKS = "journal/marks";
/** By object: the time of the last entry that the sink has had. */
export const CURSORS = "journal/cursors";

export const subjectSchema = entrySchema.pick({ group: true, kind: true, namespace: true, name: true });

export const headSchema = z.object({
  entry: entrySchema,
  /** The entry is in both lists, and the watcher has been told of it. */
  filed: z.boolean(),
  /** The present counts of clusters, which change without an entry. */
  clusters: z.record(z.string(), z.number()),
  /** The highest milestone that the latest revision has reached. */
  rollout: z.object({ revision: z.string(), reached: z.number() }).optional(),
  /** The namespace that `-n` knows the object by, if not its own. */
  home: z.string().optional(),
});
export type Head = z.output<typeof headSchema>;

/** An imported entry is no news, so it is never sent. */
export const filedSchema = entrySchema.extend({ imported: z.literal(true).optional() });
export type Filed = z.output<typeof filedSchema>;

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

/** Resolves to whether any copy was missing. The timeline comes first, since expiry finds entries through it. */
export async function fileEntry(store: Store, entry: Filed): Promise<boolean> {
  let added = false;
  for (const key of placesOf(entry)) if (await store.put(key, entry, { expect: null })) added = true;
  return added;
}

/** Tells the watcher to look at the object's head. */
export async function markChanged(store: Store, { group, kind, namespace, name }: Subject): Promise<void> {
  const subject = { group, kind, namespace, name };
  await store.put(keyIn(MARKS, subject), subject);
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
