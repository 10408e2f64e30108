import { type KubeObject, type Name, pathOf } from "../../core/objects.ts";
import type { Indexer, Query } from "../../core/reader.ts";
import { matches, type Selector } from "../../core/selector.ts";
import { upsert } from "../../core/values.ts";

/** The place of one name. It stays the same while the object changes, so most writes touch no index. */
export interface Slot {
  readonly path: string;
  object: KubeObject;
}

type Index = Map<string | undefined, Set<Slot>>;

/** A shorter answer is found again as fast as it is looked up. */
const REMEMBERED_FROM = 100;

function byPath(a: Slot, b: Slot): number {
  return a.path < b.path ? -1 : 1;
}

const byNamespace: Indexer = ({ namespace }) => [namespace ?? ""];

/** One kind's objects, indexed by namespace and label so that a list costs what it returns. */
export class ObjectTable {
  readonly #slots = new Map<string, Slot>();
  /** Each is built for the first query that needs it. */
  readonly #indexes = new Map<Indexer, Index>();
  readonly #labelIndexers = new Map<string, Indexer>();
  /** Long answers, by query, until an object comes, goes or changes its metadata. */
  readonly #answers = new Map<string, readonly Slot[]>();

  get(name: Name): KubeObject | undefined {
    return this.#slots.get(pathOf(name))?.object;
  }

  /** Any one of its objects. */
  first(): KubeObject | undefined {
    return this.#slots.values().next().value?.object;
  }

  /** Returns the slot that was filled or emptied. */
  set(name: Name, object: KubeObject | undefined): Slot | undefined {
    const path = pathOf(name);
    const old = this.#slots.get(path);
    if (old && object && this.#isIndexedAlike(old.object, object)) {
      old.object = object;
      return old;
    }
    if (this.#answers.size > 0) this.#answers.clear();
    if (old)
      for (const [by, index] of this.#indexes) for (const key of by(old.object.metadata)) index.get(key)?.delete(old);
    if (!object) {
      this.#slots.delete(path);
      return old;
    }
    const slot = old ?? { path, object };
    slot.object = object;
    this.#slots.set(path, slot);
    for (const [by, index] of this.#indexes) enter(index, by, slot);
    return slot;
  }

  /** In the order of their paths, as an API server lists them. */
  select(namespace: string | undefined, selector?: Selector, indexed?: Query["indexed"]): KubeObject[] {
    if (indexed) {
      const index = this.#index(indexed.by);
      const slots = new Set(indexed.keys.flatMap((key) => [...(index.get(key) ?? [])]));
      return objectsIn(matching([slots], namespace, selector));
    }
    const own = namespace && !selector ? (this.#index(byNamespace).get(namespace) ?? new Set<Slot>()) : undefined;
    if (own && own.size < REMEMBERED_FROM) return objectsIn([...own].sort(byPath));
    const query = JSON.stringify([namespace, selector]);
    const slots = this.#answers.get(query) ?? matching(this.#candidates(namespace, selector), namespace, selector);
    if (slots.length >= REMEMBERED_FROM) this.#answers.set(query, slots);
    return objectsIn(slots);
  }

  /** An indexer that a query has named may go by any part of the metadata. */
  #isIndexedAlike({ metadata: a }: KubeObject, { metadata: b }: KubeObject): boolean {
    const ownIndexes = this.#labelIndexers.size + Number(this.#indexes.has(byNamespace));
    return a === b || (this.#indexes.size === ownIndexes && a.labels === b.labels);
  }

  /** The slots that meet the one condition which leaves the fewest. */
  #candidates(
    namespace: string | undefined,
    { matchLabels = {}, matchExpressions = [] }: Selector = {},
  ): Iterable<Slot>[] {
    const withValues = (index: Index, values: Iterable<string | undefined>): Set<Slot>[] =>
      [...values].flatMap((value) => index.get(value) ?? []);
    const choices = Object.entries(matchLabels).map(([key, value]) => withValues(this.#labelIndex(key), [value]));
    if (namespace) choices.push(withValues(this.#index(byNamespace), [namespace]));
    for (const { key, operator, values } of matchExpressions) {
      if (operator === "In") choices.push(withValues(this.#labelIndex(key), new Set(values)));
      // Going through every value of a key is worth it only where nothing else narrows the list.
      else if (operator === "Exists" && choices.length === 0) choices.push([...this.#labelIndex(key).values()]);
    }
    const sizeOf = (sets: Set<Slot>[]): number => sets.reduce((sum, { size }) => sum + size, 0);
    return choices.sort((a, b) => sizeOf(a) - sizeOf(b))[0] ?? [this.#slots.values()];
  }

  #labelIndex(key: string): Index {
    const byLabel: Indexer = ({ labels }) => (labels && Object.hasOwn(labels, key) ? [labels[key] as string] : []);
    return this.#index(upsert(this.#labelIndexers, key, () => byLabel));
  }

  #index(by: Indexer): Index {
    return upsert(this.#indexes, by, () => {
      const index: Index = new Map();
      for (const slot of this.#slots.values()) enter(index, by, slot);
      return index;
    });
  }
}

function enter(index: Index, by: Indexer, slot: Slot): void {
  for (const key of by(slot.object.metadata)) upsert(index, key, () => new Set()).add(slot);
}

function objectsIn(slots: readonly Slot[]): KubeObject[] {
  return slots.map(({ object }) => object);
}

function matching(
  candidates: readonly Iterable<Slot>[],
  namespace: string | undefined,
  selector: Selector = {},
): Slot[] {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const labels = Object.entries(matchLabels);
  const found: Slot[] = [];
  for (const slots of candidates) {
    for (const slot of slots) {
      const { metadata } = slot.object;
      if (namespace && metadata.namespace !== namespace) continue;
      if (!labels.every(([key, value]) => metadata.labels?.[key] === value)) continue;
      if (matchExpressions.length === 0 || matches({ matchExpressions }, metadata.labels)) found.push(slot);
    }
  }
  return found.sort(byPath);
}

export function isSelected({ metadata }: KubeObject, namespace: string | undefined, selector: Selector = {}): boolean {
  return (!namespace || metadata.namespace === namespace) && matches(selector, metadata.labels);
}
