// How a ledger's entries are spread over pages. Most children say the same, so each distinct value is stored once.
import { crc32 } from "node:zlib";
import { type Fields, type Name, pathOf } from "../../core/objects.ts";
import { groupBy, sortBy, upsert } from "../../core/values.ts";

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
class Pool {
  readonly values: object[] = [];
  bytes = 0;
  readonly #byJson = new Map<string, [number]>();
  readonly #byIdentity = new Map<object, [number]>();

  cellOf(value: object): [index: number] {
    const known = this.#byIdentity.get(value);
    if (known !== undefined) return known;
    const json = Array.isArray(value) && value.length === 0 ? "[]" : JSON.stringify(value);
    return upsert(this.#byJson, json, () => {
      this.bytes += json.length;
      const cell: [number] = [this.values.push(value) - 1];
      this.#byIdentity.set(value, cell);
      return cell;
    });
  }
}

export function pageOf(name: Name, pages: number): number {
  return crc32(pathOf(name)) % pages;
}

/** A page that the engine has kept warm comes back as the same object, and need not be unpacked again. */
const unpacked = new WeakMap<Page, readonly Name[]>();

function packWith(pool: Pool, entries: readonly Name[]): Page {
  const sorted = sortBy(
    entries.map((entry) => ({ entry, path: pathOf(entry) })),
    ({ path }) => path,
  ).map(({ entry }) => entry);
  const names = new Set<string>();
  for (const entry of sorted) for (const field in entry) names.add(field);
  const fields = [...names];
  const rows = sorted.map((entry) =>
    fields.map((field) => {
      const value = (entry as unknown as Fields)[field] ?? null;
      return isShareable(value) ? pool.cellOf(value) : value;
    }),
  );
  const page: Page = { fields, shared: pool.values, rows };
  unpacked.set(page, sorted);
  return page;
}

/** Equal entries give an equal page, which is then not stored again. A field that an entry lacks comes back as null. */
export function pack(entries: readonly Name[]): unknown {
  return packWith(new Pool(), entries);
}

/** As many pages as the entries need, by their number and by their size. */
export function packAll(entries: readonly Name[]): unknown[] {
  for (let count = Math.max(1, Math.ceil(entries.length / ENTRIES_PER_PAGE)); ; count *= 2) {
    const byPage = groupBy(entries, (entry) => pageOf(entry, count));
    const pools = Array.from({ length: count }, () => new Pool());
    const pages = pools.map((pool, index) => packWith(pool, byPage.get(index) ?? []));
    const bytes = pools.reduce((sum, pool) => sum + pool.bytes, 0);
    if (bytes <= count * SHARED_BYTES_PER_PAGE || count >= entries.length) return pages;
  }
}

/** Takes what `pack` gave. The engine has verified it. */
export function unpack<Entry extends Name>(packed: unknown): readonly Entry[] {
  const page = packed as Page;
  const entryOf = (row: unknown[]): unknown => {
    const entry: Fields = {};
    page.fields.forEach((field, index) => {
      const cell = row[index];
      entry[field] = Array.isArray(cell) ? page.shared[cell[0]] : cell;
    });
    return entry;
  };
  const entries = (unpacked.get(page) ?? page.rows.map(entryOf)) as Entry[];
  unpacked.set(page, entries);
  return entries;
}
