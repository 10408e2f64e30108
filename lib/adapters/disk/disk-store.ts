// One hub's view of the database, and what concerns all hubs.
import { randomBytes } from "node:crypto";
import { compareText } from "../../core/values.ts";
import type { Item, Store, Write } from "../../engine/ports.ts";
import { valueAsJson } from "../aws/dynamo-item.ts";
import type { Chain } from "./chain.ts";
import type { StateDatabase } from "./database.ts";
import {
  ALL_ITEMS,
  justAbove,
  type KeyRange,
  partitionsOf,
  type Row,
  type RowContent,
  rowKey,
  splitKey,
  startingWith,
} from "./rows.ts";

/** Only a watcher that holds the lease and has stored the retention deletes old entries. */
const URGENT_PARTITIONS = ["watcher", "journal/settings"];

function itemOf({ key, value, revision }: Row): Item {
  return { id: key.slice(key.indexOf("\t") + 1), value: JSON.parse(value), revision };
}

function contentOf(hub: string, { key, value }: Write, expiresAt?: number): RowContent {
  return {
    key: rowKey(hub, key.partition, key.id),
    revision: randomBytes(12).toString("base64url"),
    expires: expiresAt === undefined ? null : Math.min(Math.ceil(expiresAt), Number.MAX_SAFE_INTEGER),
    value: valueAsJson(key, value),
  };
}

export function createDiskStore(database: StateDatabase, hub: string): Store {
  return {
    async get({ partition, id }) {
      const row = await database.read((chain) => chain.get(rowKey(hub, partition, id)));
      return row && itemOf(row);
    },

    async query(partition, prefix = "", { after, before, descending, limit } = {}) {
      const keyOf = (id: string): string => rowKey(hub, partition, id);
      let { low, high } = startingWith(keyOf(prefix));
      if (after !== undefined && compareText(after, prefix) >= 0) low = justAbove(keyOf(after));
      if (before !== undefined && compareText(keyOf(before), high) < 0) high = keyOf(before);
      const items: Item[] = [];
      for await (const rows of database.pages({ low, high }, limit, descending)) items.push(...rows.map(itemOf));
      return items;
    },

    async put(key, value, { expect, expiresAt, along = [] } = {}) {
      const main = contentOf(hub, { key, value }, expiresAt);
      const others = along.map((write) => contentOf(hub, write));
      const allowed = (old: Row | undefined): boolean => expect === undefined || expect === (old?.revision ?? null);
      return database.write((chain) => {
        if (!chain.write(main.key, main, allowed)) return undefined;
        for (const other of others) chain.write(other.key, other);
        return main.revision;
      }, URGENT_PARTITIONS.includes(key.partition));
    },

    async delete({ partition, id }, expect) {
      const allowed = (old: Row | undefined): boolean => expect === undefined || expect === old?.revision;
      await database.write((chain) => chain.write(rowKey(hub, partition, id), undefined, allowed), true);
    },
  };
}

/** Reads one row of each. */
export function hubsIn(chain: Chain): string[] {
  const hubs = new Set<string>();
  for (let [row] = chain.read(ALL_ITEMS, 1); row; ) {
    const { hub } = splitKey(row.key);
    hubs.add(hub);
    const { high } = partitionsOf(hub);
    [row] = chain.read({ ...ALL_ITEMS, low: compareText(high, row.key) > 0 ? high : justAbove(row.key) }, 1);
  }
  return [...hubs];
}

/** Reading a row checks it. */
export async function countItems(database: StateDatabase, range = ALL_ITEMS): Promise<number> {
  let count = 0;
  for await (const rows of database.pages(range)) count += rows.length;
  return count;
}

/** A row that has been written again since it was read stays. */
export async function removeRows(database: StateDatabase, rows: readonly Row[]): Promise<void> {
  if (rows.length === 0) return;
  await database.write((chain) => {
    for (const { key, revision } of rows) chain.write(key, undefined, (old) => old?.revision === revision);
  }, true);
}

export async function removeRange(database: StateDatabase, range: KeyRange): Promise<void> {
  for await (const rows of database.pages(range)) await removeRows(database, rows);
}
