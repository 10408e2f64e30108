// Entries are deleted by the watcher and not by the store's own expiry, so that a changed retention applies to all.
import prettyMs from "pretty-ms";
import * as z from "zod";
import type { Item, Key, Reporter, Store } from "../ports.ts";
import { entrySchema, entryTime } from "./entry.ts";
import { CURSORS, filedSchema, HEADS, keyIn, loadHead, placesOf, TIMELINE } from "./layout.ts";

const DEFAULT_RETAIN_MS = 90 * 24 * 3_600_000;
const PAGE_SIZE = 100;

const RETENTION: Key = { partition: "journal/settings", id: "retention" };
/** Null is for ever. */
const retentionSchema = z.object({ ms: z.number().positive().nullable() });

/** How long the store keeps an entry, in milliseconds. Undefined if no watcher has settled that yet. */
export async function readRetention(store: Store): Promise<number | undefined> {
  const item = await store.get(RETENTION);
  // A damaged setting must not shorten it.
  return item && (retentionSchema.safeParse(item.value).data?.ms ?? Infinity);
}

export function describeRetention(ms: number): string {
  return ms === Infinity ? "for ever" : `for ${prettyMs(ms, { verbose: true })}`;
}

/** Whether the journal began with an import, or under a release that did not record its retention. */
async function isInherited(store: Store): Promise<boolean> {
  const [oldest] = await store.query(TIMELINE, "", { limit: 1 });
  const entry = filedSchema.safeParse(oldest?.value).data;
  // Only that release wrote entries without `causes`.
  return oldest !== undefined && (entry?.imported === true || entry?.causes === undefined);
}

/** Stores the retention that was asked for. If none was, it only gives one to a store that has none. */
export async function settleRetention(store: Store, askedMs: number | undefined, report: Reporter): Promise<void> {
  const storedMs = await readRetention(store);
  if (storedMs !== undefined && (askedMs ?? storedMs) === storedMs) return;
  const ms = askedMs ?? ((await isInherited(store)) ? Infinity : DEFAULT_RETAIN_MS);
  await store.put(RETENTION, { ms: ms === Infinity ? null : ms });
  const before = storedMs === undefined ? "" : `, and no longer ${describeRetention(storedMs)}`;
  const message = `the journal keeps its entries ${describeRetention(ms)}${before}; --retain changes that`;
  report({ level: storedMs === undefined && ms === DEFAULT_RETAIN_MS ? "debug" : "info", event: "watching", message });
}

/** An object's latest entry stays in its head, unless the object is gone. */
async function deleteEntry(store: Store, { id, value }: Item): Promise<void> {
  const entry = entrySchema.safeParse(value).data;
  const { head, revision } = entry?.event === "gone" ? await loadHead(store, entry) : {};
  if (entry) await store.delete(placesOf(entry)[1]);
  if (revision && head && head.entry.id === entry?.id) {
    await store.delete(keyIn(CURSORS, entry));
    await store.delete(keyIn(HEADS, entry), revision);
  }
  // Last, so that the next round finds the entry again if this one is cut short.
  await store.delete({ partition: TIMELINE, id });
}

/** Deletes the entries that are older than the stored retention, and says so. */
export async function expireEntries(store: Store, nowMs: number, report: Reporter, signal: AbortSignal): Promise<void> {
  const retainMs = (await readRetention(store)) ?? Infinity;
  if (retainMs >= nowMs) return;
  const before = entryTime(nowMs - retainMs);
  let deleted = 0;
  try {
    for (let more = true; more && !signal.aborted; ) {
      const items = await store.query(TIMELINE, "", { before, limit: PAGE_SIZE });
      const results = await Promise.allSettled(items.map((item) => deleteEntry(store, item).then(() => deleted++)));
      for (const result of results) if (result.status === "rejected") throw result.reason;
      more = items.length === PAGE_SIZE;
    }
  } finally {
    const entries = `${deleted} journal ${deleted === 1 ? "entry" : "entries"}`;
    const message = `deleted ${entries} from before ${before}: they are kept ${describeRetention(retainMs)} (--retain)`;
    if (deleted > 0) report({ level: "info", event: "watching", message });
  }
}
