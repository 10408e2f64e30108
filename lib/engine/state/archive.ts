// The permanent record. Unlike the rest of the store it is no cache: nothing here expires or is deleted.
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../core/errors.ts";
import type { Archive } from "../../core/plan.ts";
import type { Item, Store } from "../ports.ts";

const MAX_RACES = 5;

function partitionOf(collection: string): string {
  return `archive/${collection}`;
}

function recordIn(item: Item, collection: string): unknown {
  if (item.value !== undefined) return item.value;
  throw new UserError(`Record ${item.id} of ${collection} is corrupt. Restore the store from a backup.`);
}

export async function readArchive(store: Store, collection: string): Promise<Map<string, unknown>> {
  const items = await store.query(partitionOf(collection));
  return new Map(items.map((item) => [item.id, recordIn(item, collection)]));
}

/** Resolves to whether the record changed. */
export async function addToArchive(store: Store, { collection, id, merge }: Archive): Promise<boolean> {
  const key = { partition: partitionOf(collection), id };
  for (let race = 0; race < MAX_RACES; race++) {
    const item = await store.get(key);
    const stored = item && recordIn(item, collection);
    const merged = merge(stored);
    if (isDeepStrictEqual(merged, stored)) return false;
    if (await store.put(key, merged, { expect: item?.revision ?? null })) return true;
  }
  throw new UserError(`Record ${id} of ${collection} keeps being changed by another writer. Try again.`);
}
