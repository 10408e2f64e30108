// Brings an object's journal in line with what a pass has found, in one write.
import { UserError } from "../../core/errors.ts";
import { plainVerdict } from "../../core/verdict.ts";
import type { Store } from "../ports.ts";
import type { JournalEntry } from "./entry.ts";
import { type Head, headSchema, loadHead, presentEntry, saveHead } from "./layout.ts";
import { childrenIn, type EntryContext, nextHead, type Sighting } from "./next.ts";

export interface AppendContext extends EntryContext {
  readonly store: Store;
  /** Whether another pass of this object has ended since this one began, and so knows better. */
  isOvertaken(): Promise<boolean>;
  /** A kind of the object's children whose CRD is being deleted, if there is one. */
  findRemovedKind(): Promise<string | undefined>;
}

const CRD_REMOVED = "CRDRemoved";

/** Deleting a CRD deletes its objects, and a parent that loses its broken children that way has not recovered. */
async function confirmed(sighting: Sighting, head: Head | undefined, context: AppendContext): Promise<Sighting> {
  if (!head || sighting.verdict.health !== "ready") return sighting;
  const { health, state } = presentEntry(head);
  const hasLostChildren = health !== "ready" && childrenIn(sighting.verdict.counts) < (head.children ?? 0);
  const kind = (hasLostChildren || state === CRD_REMOVED) && (await context.findRemovedKind());
  return kind
    ? { ...sighting, verdict: plainVerdict("unknown", CRD_REMOVED, `the CRD ${kind} is being removed`) }
    : sighting;
}

/** Resolves to the entry that the sighting has added, if any. One that is held back is the watcher's to ask for again. */
export async function append(sighting: Sighting, context: AppendContext): Promise<JournalEntry | undefined> {
  const loaded = await loadHead(context.store, context.subject);
  const { head } = loaded;
  const next = nextHead(head, await confirmed(sighting, head, context), context);
  // The schema puts the fields in one order.
  if (!next || (head?.filed && JSON.stringify(headSchema.parse(next)) === JSON.stringify(head))) return undefined;
  const isNew = next.entry.id !== head?.entry.id;
  const isOvertaken = (isNew || next.held !== undefined) && (await context.isOvertaken());
  if (isOvertaken || !(await saveHead(context.store, loaded, next))) {
    throw new UserError("another worker handled it at the same time");
  }
  return isNew ? next.entry : undefined;
}
