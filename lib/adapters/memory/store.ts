import { compareText, upsert } from "../../core/values.ts";
import type { Item, Key, PutOptions, Range, Store } from "../../engine/ports.ts";

interface Stored {
  readonly id: string;
  readonly json: string;
  readonly revision: string;
  readonly expiresAt: number | undefined;
}

/** A store that dies with the process. Values go through JSON, as they do in a table. */
export class MemoryStore implements Store {
  /** Each partition is sorted by id. */
  readonly #partitions = new Map<string, Stored[]>();
  #writes = 0;

  async get({ partition, id }: Key): Promise<Item | undefined> {
    const items = this.#partitions.get(partition) ?? [];
    const stored = items[positionOf(items, id)];
    return stored?.id === id ? itemOf(stored) : undefined;
  }

  async query(partition: string, prefix = "", { after, before, descending, limit }: Range = {}): Promise<Item[]> {
    const items = this.#partitions.get(partition) ?? [];
    const start = Math.max(
      positionOf(items, prefix),
      after === undefined ? 0 : countWhile(items, (id) => compareText(id, after) <= 0),
    );
    const end = Math.min(
      countWhile(items, (id) => id.startsWith(prefix) || compareText(id, prefix) < 0),
      before === undefined ? items.length : positionOf(items, before),
    );
    const count = Math.max(0, Math.min(end - start, limit ?? items.length));
    return (descending ? items.slice(end - count, end).reverse() : items.slice(start, start + count)).map(itemOf);
  }

  async put(key: Key, value: unknown, { expect, expiresAt, along = [] }: PutOptions = {}): Promise<string | undefined> {
    const revision = this.#write(key, value, { expect, expiresAt });
    if (revision) for (const write of along) this.#write(write.key, write.value, {});
    return revision;
  }

  #write({ partition, id }: Key, value: unknown, { expect, expiresAt }: PutOptions): string | undefined {
    const items = upsert(this.#partitions, partition, () => []);
    const at = positionOf(items, id);
    const old = items[at]?.id === id ? items[at] : undefined;
    if (expect !== undefined && expect !== (old?.revision ?? null)) return undefined;
    const revision = String(++this.#writes);
    items.splice(at, old ? 1 : 0, { id, json: JSON.stringify(value ?? null), revision, expiresAt });
    return revision;
  }

  async delete({ partition, id }: Key, expect?: string): Promise<void> {
    const items = this.#partitions.get(partition) ?? [];
    const at = positionOf(items, id);
    if (items[at]?.id === id && (expect === undefined || items[at].revision === expect)) items.splice(at, 1);
    if (items.length === 0) this.#partitions.delete(partition);
  }

  partitions(): string[] {
    return [...this.#partitions.keys()];
  }

  clear(): void {
    this.#partitions.clear();
  }

  /** Drops what has expired, as a table's time to live does. */
  purge(nowMs: number): void {
    for (const [partition, items] of this.#partitions) {
      const kept = items.filter(({ expiresAt }) => expiresAt === undefined || expiresAt > nowMs);
      if (kept.length > 0) this.#partitions.set(partition, kept);
      else this.#partitions.delete(partition);
    }
  }
}

function itemOf({ id, json, revision }: Stored): Item {
  return { id, value: JSON.parse(json), revision };
}

/** Where the item of this id is, or would be. */
function positionOf(items: readonly Stored[], id: string): number {
  return countWhile(items, (other) => compareText(other, id) < 0);
}

/** A binary search: `holds` is true of the first ids, and false of all the rest. */
function countWhile(items: readonly Stored[], holds: (id: string) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(items[middle]?.id ?? "")) low = middle + 1;
    else high = middle;
  }
  return low;
}
