// A checkpoint's pages are named by digest in the target's state, which is saved last and read first. So a torn
// save, a corrupt page and a stale warm copy all show as a wrong digest, and cost a rebuild.
import { LRUCache } from "lru-cache";
import { digestOf } from "../../core/digest.ts";
import type { Checkpoint } from "../../core/plan.ts";
import { ItemTooLarge, type Key, type Store } from "../ports.ts";
import { CACHE_TTL_MS, type TargetState } from "./state.ts";

type Pages = TargetState["pages"];

const INLINE_PAGE_BYTES = 6_000;
const INLINE_TOTAL_BYTES = 16_000;
const WARM_BYTES = 24_000_000;

function pageKey(partition: string, name: string): Key {
  return { partition, id: `page/${name}` };
}

export class Checkpoints {
  readonly #store: Store;
  readonly #warm = new LRUCache<string, { digest: string; page: unknown }>({ maxSize: WARM_BYTES });

  constructor(store: Store) {
    this.#store = store;
  }

  async load(partition: string, pages: Pages): Promise<Checkpoint | undefined> {
    if (!pages) return undefined;
    const entries = await Promise.all(
      Object.entries(pages).map(async ([name, { digest, value }]) => {
        const warm = this.#warm.get(`${partition} ${name}`);
        if (warm?.digest === digest) return [name, warm.page];
        const page = value ?? (await this.#store.get(pageKey(partition, name)))?.value;
        const json = JSON.stringify(page ?? null);
        if (digestOf(json) !== digest) return [name, undefined];
        if (value === undefined) this.#warm.set(`${partition} ${name}`, { digest, page }, { size: json.length });
        return [name, page];
      }),
    );
    return entries.every(([, page]) => page !== undefined) ? Object.fromEntries(entries) : undefined;
  }

  /**
   * Stores the pages that differ from `loaded`, and resolves to what the state must say of them.
   * A checkpoint with a page that fits no item is not kept, so its target is rebuilt at every pass.
   */
  async save(
    partition: string,
    before: Pages,
    loaded: Checkpoint | undefined,
    next: Checkpoint | undefined,
    nowMs: number,
  ): Promise<Pages> {
    let inlineBytes = 0;
    const savePage = async (name: string, page: unknown): Promise<NonNullable<Pages>[string]> => {
      const old = loaded && before?.[name];
      if (old && old.value === undefined && loaded[name] === page) return old;
      const json = JSON.stringify(page);
      const digest = digestOf(json);
      if (typeof page === "string") return { digest, value: page };
      if (json.length <= INLINE_PAGE_BYTES && inlineBytes + json.length <= INLINE_TOTAL_BYTES) {
        inlineBytes += json.length;
        return { digest, value: page };
      }
      if (old?.digest !== digest || old.value !== undefined) {
        await this.#store.put(pageKey(partition, name), page, { expiresAt: nowMs + CACHE_TTL_MS });
      }
      this.#warm.set(`${partition} ${name}`, { digest, page }, { size: json.length });
      return { digest };
    };

    let after: Pages;
    try {
      const saving = Object.entries(next ?? {}).map(async ([name, page]) => [name, await savePage(name, page)]);
      after = next && Object.fromEntries(await Promise.all(saving));
    } catch (error) {
      if (!(error instanceof ItemTooLarge)) throw error;
    }
    const isItem = (pages: Pages, name: string): boolean =>
      pages?.[name] !== undefined && pages[name].value === undefined;
    const unused = Object.keys(before ?? {}).filter((name) => isItem(before, name) && !isItem(after, name));
    for (const name of unused) {
      this.#warm.delete(`${partition} ${name}`);
      await this.#store.delete(pageKey(partition, name));
    }
    return after;
  }
}
