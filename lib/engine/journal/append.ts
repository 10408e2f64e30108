// Brings an object's journal in line with what a pass has found. Any step may be the last before a crash.
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../core/errors.ts";
import type { Store } from "../ports.ts";
import type { JournalEntry, Subject } from "./entry.ts";
import { fileEntry, HEADS, type Head, keyIn, loadHead, markChanged } from "./layout.ts";
import { nextHead, type Occasion, type Sighting } from "./next.ts";

export interface Appending extends Occasion {
  readonly store: Store;
  /** Whether another pass of this object has ended since this one began, and so knows better. */
  isOvertaken(): Promise<boolean>;
}

/** Resolves to the entry that the sighting has added, if any. */
export async function append(sighting: Sighting, appending: Appending): Promise<JournalEntry | undefined> {
  const { store, subject } = appending;
  let { head, revision } = await loadHead(store, subject);
  const save = async (value: Head): Promise<void> => {
    const saved = await store.put(keyIn(HEADS, subject), value, { expect: revision });
    if (!saved) throw overtaken();
    [head, revision] = [value, saved];
  };
  const fileLatest = async (): Promise<void> => {
    if (!head || head.filed) return;
    await save(await filed(store, subject, head));
  };

  // A pass that was cut short may have left the only copy of its entry in the head.
  await fileLatest();
  const next = nextHead(head, sighting, appending);
  if (!next) return undefined;
  if (next.entry === head?.entry) {
    if (next.home === head.home && isDeepStrictEqual(next.clusters, head.clusters)) return undefined;
    await save(next);
    await markChanged(store, subject);
    return undefined;
  }
  if (await appending.isOvertaken()) throw overtaken();
  await save(next);
  await fileLatest();
  return next.entry;
}

/** Files an entry whose pass was cut short, for an object that will have no further pass. */
export async function fileAbandoned(store: Store, subject: Subject): Promise<void> {
  const { head, revision } = await loadHead(store, subject);
  if (!head || head.filed) return;
  await store.put(keyIn(HEADS, subject), await filed(store, subject, head), { expect: revision });
}

/** Files the head's entry and tells the watcher. Resolves to the head that says so, for the caller to save. */
async function filed(store: Store, subject: Subject, head: Head): Promise<Head> {
  await fileEntry(store, head.entry);
  await markChanged(store, subject);
  return { ...head, filed: true };
}

function overtaken(): UserError {
  return new UserError("another worker handled it at the same time");
}
