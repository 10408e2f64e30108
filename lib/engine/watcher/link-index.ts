// What the watcher remembers of each object: its keys in every link, and no more. So an event finds the parents of its
// object, also those that the object has just left.
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { type Child, ownPath, type Watched } from "../../core/links.ts";
import { groupKindOf, type Kind, type KubeObject } from "../../core/objects.ts";
import { matches } from "../../core/selector.ts";
import { upsert } from "../../core/values.ts";

/** One kind of child under one kind of parent. */
export interface Edge {
  readonly parent: Watched;
  readonly child: Child;
}

type Extractor<T = unknown> = (object: KubeObject) => T;

/** What the extractors of an object's kind have made of it, in their order. */
export type IndexEntry = readonly unknown[];

interface Table {
  readonly extractors: Extractor[];
  /** By path. */
  readonly entries: Map<string, IndexEntry>;
  /** For each `parentKeys` function, the paths of the objects that have a key. */
  readonly parents: Map<Extractor<readonly string[]>, Map<string, Set<string>>>;
}

const labelsOf: Extractor<KubeObject["metadata"]["labels"]> = ({ metadata }) => metadata.labels;

export class LinkIndex {
  /** By `groupKindOf`. */
  readonly #tables = new Map<string, Table>();
  /** Siblings, such as the pods of a ReplicaSet, have equal entries. One copy serves them all. */
  readonly #interned = new LRUCache<string, IndexEntry>({ max: 1_000 });

  constructor(edges: readonly Edge[]) {
    for (const { parent, child } of edges) {
      const { childKeys, parentKeys, selector } = child.link;
      this.#extract(child.kind, childKeys, child.digest, selector && labelsOf);
      this.#extract(parent.kind, selector);
      // Such a parent is found by its path, without an index of keys.
      if (parentKeys === ownPath) continue;
      this.#extract(parent.kind, parentKeys);
      this.#table(parent.kind).parents.set(parentKeys, new Map());
    }
  }

  /** @throws what an extractor throws for a malformed object. */
  entryOf(object: KubeObject): IndexEntry {
    const entry = this.#table(object).extractors.map((extract) => extract(object));
    const json = JSON.stringify(entry);
    const known = this.#interned.get(json);
    if (!known) this.#interned.set(json, entry);
    return known ?? entry;
  }

  get(kind: Kind | KubeObject, path: string): IndexEntry | undefined {
    return this.#table(kind).entries.get(path);
  }

  /** An undefined entry removes the object. */
  set(kind: Kind | KubeObject, path: string, entry: IndexEntry | undefined): void {
    const { entries, parents } = this.#table(kind);
    const old = entries.get(path);
    if (old === entry) return;
    for (const [parentKeys, byKey] of parents) {
      for (const key of this.lookUp(kind, parentKeys, old) ?? []) {
        if (byKey.get(key)?.delete(path) && byKey.get(key)?.size === 0) byKey.delete(key);
      }
      for (const key of this.lookUp(kind, parentKeys, entry) ?? []) upsert(byKey, key, () => new Set()).add(path);
    }
    if (entry) entries.set(path, entry);
    else entries.delete(path);
  }

  lookUp<T>(kind: Kind | KubeObject, extractor: Extractor<T> | undefined, entry?: IndexEntry): T | undefined {
    return entry?.[this.#table(kind).extractors.indexOf(extractor as Extractor)] as T | undefined;
  }

  /** The paths of the parents that a child with this entry has on one edge. */
  parentsOf({ parent, child: { kind, link } }: Edge, entry: IndexEntry | undefined): Set<string> {
    const { entries, parents } = this.#table(parent.kind);
    const keys = this.lookUp(kind, link.childKeys, entry) ?? [];
    const byKey = parents.get(link.parentKeys);
    const paths = byKey ? keys.flatMap((key) => [...(byKey.get(key) ?? [])]) : keys.filter((key) => entries.has(key));
    if (!link.selector) return new Set(paths);
    const labels = this.lookUp(kind, labelsOf, entry);
    return new Set(paths.filter((path) => matches(this.lookUp(parent.kind, link.selector, entries.get(path)), labels)));
  }

  /** Whether an object, as a child, has the same parents with either entry. */
  hasSameParents({ kind, link }: Child, a: IndexEntry | undefined, b: IndexEntry | undefined): boolean {
    return this.#agree(kind, [link.childKeys, link.selector && labelsOf], a, b);
  }

  /** Whether an object, as a parent, has the same children with either entry. */
  hasSameChildren(kind: Kind, { link }: Child, a: IndexEntry | undefined, b: IndexEntry | undefined): boolean {
    return this.#agree(kind, [link.parentKeys, link.selector], a, b);
  }

  #agree(kind: Kind, extractors: (Extractor | undefined)[], a?: IndexEntry, b?: IndexEntry): boolean {
    return a === b || extractors.every((by) => isDeepStrictEqual(this.lookUp(kind, by, a), this.lookUp(kind, by, b)));
  }

  #extract(kind: Kind, ...wanted: (Extractor | undefined)[]): void {
    const { extractors } = this.#table(kind);
    for (const extractor of wanted) if (extractor && !extractors.includes(extractor)) extractors.push(extractor);
  }

  #table(kind: Kind | KubeObject): Table {
    return upsert(this.#tables, groupKindOf(kind), () => ({ extractors: [], entries: new Map(), parents: new Map() }));
  }
}
