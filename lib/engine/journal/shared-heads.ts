// A resync comes in batches of neighbours, and each rebuild reads its object's head. One query serves them all.
import { sortBy } from "../../core/values.ts";
import type { Item, Store } from "../ports.ts";
import { type Subject, subjectKey } from "./entry.ts";
import { HEADS } from "./layout.ts";

const FEWEST = 3;
/** A longer id is stored under a digest, and cannot bound a query. */
const PLAIN_ID = /^[ -~]{1,300}$/;

/** A store for one batch. It answers the first read of each of these heads from a query that they share. */
export function sharingHeads(store: Store, subjects: readonly Subject[]): Store {
  const unread = new Set(subjects.map(subjectKey).filter((id) => PLAIN_ID.test(id)));
  if (unread.size < FEWEST) return store;
  const ids = sortBy(unread, String);
  // Strangers may lie between them, so the limit bounds the cost, and a head that it cuts off is read alone.
  const range = { after: `${ids[0]?.slice(0, -1)}`, before: `${ids.at(-1)}!`, limit: 2 * ids.length };
  let neighbours: Promise<Item[]> | undefined;
  return {
    query: (...args) => store.query(...args),
    put: (...args) => store.put(...args),
    delete: (...args) => store.delete(...args),
    async get(key) {
      if (key.partition !== HEADS || !unread.delete(key.id)) return store.get(key);
      // One stranger's item that cannot be read must not fail these passes.
      neighbours ??= store.query(HEADS, "", range).catch(() => []);
      return (await neighbours).find(({ id }) => id === key.id) ?? store.get(key);
    },
  };
}
