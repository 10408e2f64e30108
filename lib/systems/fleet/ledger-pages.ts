// How a ledger's entries are spread over pages. Most children say the same, so each distinct value is stored once.
import { crc32 } from "node:zlib";
import { type Fields, type Name, pathOf } from "../../core/objects.ts";
import { sortBy, upsert } from "../../core/values.ts";

export const ENTRIES_PER_PAGE = 200;
/** Before compression, which leaves room to grow within a store item. */
const SHARED_BYTES_PER_PAGE = 400_000;

/** A row has a cell for each field: a plain value, or `[index]` into `shared`. */
interface Page {
  readonly fields: string[];
  readonly shared: object[];
  readonly rows: unknown[][];
}

function isShareable(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** The distinct lists and objects found in entries. */
export class Pool {
  readonly values: object[] = [];
  bytes = 0;
  readonly #byJson = new Map<string, number>();
  readonly #byIdentity = new WeakMap<object, number>();

  indexOf(value: object): number {
    const known = this.#byIdentity.get(value);
    if (known !== undefined) return known;
    const json = JSON.stringify(value);
    return upsert(this.#byJson, json, () => {
      this.bytes += json.length;
      this.#byIdentity.set(value, this.values.length);
      return this.values.push(value) - 1;
    });
  }

  /** An equal entry that shares its values with those before it. */
  share<Entry extends object>(entry: Entry): Entry {
    const shared = { ...entry } as Fields;
    for (const field in shared) {
      const value = shared[field];
      if (isShareable(value)) shared[field] = this.values[this.indexOf(value)];
    }
    return shared as Entry;
  }
}

export function pageCount(entries: number, sharedBytes: number): number {
  return Math.max(1, Math.ceil(entries / ENTRIES_PER_PAGE), Math.ceil(sharedBytes / SHARED_BYTES_PER_PAGE));
}

export function pageOf(name: Name, pages: number): number {
  return crc32(pathOf(name)) % pages;
}

/** A page that the engine has kept warm comes back as the same object, and need not be unpacked again. */
const unpacked = new WeakMap<Page, readonly Name[]>();

/** Every entry has the same fields. Equal entries give an equal page, which is then not stored again. */
export function pack(entries: readonly Name[]): unknown {
  const pool = new Pool();
  const sorted = sortBy(entries, pathOf);
  const rows = sorted.map((entry) =>
    Object.values(entry).map((value) => (isShareable(value) ? [pool.indexOf(value)] : value)),
  );
  const page: Page = { fields: Object.keys(sorted[0] ?? {}), shared: pool.values, rows };
  unpacked.set(page, sorted);
  return page;
}

/** Takes what `pack` gave. The engine has verified it. */
export function unpack<Entry extends Name>(packed: unknown): readonly Entry[] {
  const page = packed as Page;
  const entryOf = (row: unknown[]): unknown =>
    Object.fromEntries(
      row.map((cell, index) => [page.fields[index], Array.isArray(cell) ? page.shared[cell[0]] : cell]),
    );
  const entries = (unpacked.get(page) ?? page.rows.map(entryOf)) as Entry[];
  unpacked.set(page, entries);
  return entries;
}
