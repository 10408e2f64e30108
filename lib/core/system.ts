// The contract between the engine and a system: route (pure), gather (reads), decide (pure).

import type * as z from "zod";
import type { VersionArchive } from "./archive.ts";
import type { Judge } from "./judge.ts";
import type { Kind, KubeObject, Name, ObjectMeta, Ref } from "./objects.ts";
import type { Ownership } from "./ownership.ts";
import type { Checkpoint, Plan } from "./plan.ts";
import type { Releasing } from "./release.ts";
import type { Seen } from "./schema.ts";
import type { Selector } from "./selector.ts";
import type { Upstream } from "./upstream.ts";

/** One function, with its own queue. */
export interface System {
  readonly name: string;
  readonly parts: readonly Part[];
  /** One for each kind that has a verdict, in the order in which equally unwell kinds are shown. */
  readonly judges: readonly Judge[];
  readonly upstream?: Upstream;
  /** Of a system that keeps a permanent record of the versions that its objects have run. */
  readonly archive?: VersionArchive;
  readonly releasing?: Releasing;
  /** Why parts cannot work on this cluster although their kinds exist, by part name. */
  unsupported?(reader: ObjectReader): Promise<Readonly<Record<string, string>>>;
}

/** What can be switched on alone. RBAC and `doctor` are derived from these declarations. */
export interface Part extends Ownership {
  readonly name: string;
  /** Children before their parents. Parts may share a reconciler; a system has one per kind. */
  readonly reconcilers: readonly Reconciler[];
  /** Includes a watch on each reconciler's kind. Parts may share a watch; a system has one per kind. */
  readonly watches: readonly Watch[];
  /** Kinds that are read but not watched. */
  readonly reads?: readonly Read[];
  /** What it changes besides the status that it owns. */
  readonly writes?: readonly Access[];
  /** Its writes cannot be undone, so it writes only when named in `--write`. */
  readonly irreversible?: boolean;
}

export interface Read {
  readonly kind: Kind;
  readonly verbs: readonly ("get" | "list")[];
  readonly names?: readonly string[];
  /** Only verdicts need it, so the part runs without it. */
  readonly auxiliary?: boolean;
  /** The part works without this access, which RBAC therefore grants apart (Secrets). */
  readonly optIn?: boolean;
}

export interface Access {
  readonly kind: Kind;
  readonly subresource?: string;
  readonly verbs: readonly ("patch" | "update" | "create" | "delete")[];
}

/** Keeps the objects of one kind, its targets, true. An event on a target reaches it without any route. */
export interface Reconciler<T extends object = object, Inputs = unknown> {
  readonly kind: Kind;
  readonly schema: z.ZodType<T>;
  /** Whether an object, as its watch shows it, is a target. One that stops being so gets a last pass. Default: all. */
  selects?(object: KubeObject): boolean;
  /** The namespace that `-n` knows a target by, if not its own. */
  home?(object: KubeObject): string | undefined;
  /** One pass always reaches the fixed point, so the event caused by its own write needs none. */
  readonly ignoresEcho?: boolean;
  /**
   * Its plans change nothing but the target's status. So a pass may start from the copy that the last one has left:
   * the write's guard, or else a read at the end, proves that it was current.
   */
  readonly optimistic?: boolean;
  /** Kinds whose changed objects `gather` gets with `shared`. A lone one is then asked for along with the target. */
  readonly getsChanged?: readonly Kind[];
  /** Whether a checkpoint's page differs from an earlier one only in later resourceVersions. A resync then saves nothing. */
  pageHasOnlyAged?(before: unknown, after: unknown): boolean;
  /** The only step that reads. The target is fresh from the server, unless `optimistic`; a missing one gets no pass. */
  gather(target: Seen<T>, reader: Reader): Promise<Inputs>;
  decide(inputs: Inputs, nowMs: number): Plan;
}

/** One kind's events. `Entry` is what the watcher's index remembers of each object. */
export interface Watch<Entry = unknown> {
  readonly kind: Kind;
  /** Routing needs more than metadata. */
  readonly full?: boolean;
  readonly selector?: Selector;
  /** The part runs even if this kind is not installed. */
  readonly optional?: boolean;
  /**
   * Only verdicts or a few targets need this kind, so the part also runs where it is not installed or may not be
   * listed. A refusal is reported, and the watch is tried again at each discovery.
   */
  readonly auxiliary?: boolean;
  /** Targets list this kind with `Query.indexed`, so a rebuild says how new that list must be. */
  readonly indexed?: boolean;
  /** Its objects live outside their targets' namespaces, so `-n` must not narrow it. */
  readonly anyNamespace?: boolean;
  /** Small JSON, or undefined to leave the object out. When a target's own entry changes, it is rebuilt. */
  remember?(object: KubeObject): Entry | undefined;
  /** Which changes of a target's own entry rebuild it. Default: any. */
  needsRebuild?(before: Entry, after: Entry): boolean;
  /** The value or values to find entries by, with `Index.find`. */
  lookupKey?(entry: Entry): string | readonly string[];
  /** Which other objects may now be wrong. Those that are no targets are dropped. The index includes this event. */
  route?(event: Event<Entry>, index: Index): Iterable<Route>;
}

export interface Event<Entry = unknown> {
  readonly type: "ADDED" | "MODIFIED" | "DELETED";
  readonly object: KubeObject;
  /** What was remembered of the object before this event. */
  readonly previous: Entry | undefined;
}

export interface Route extends Ref {
  /** The target must not trust its checkpoint. */
  readonly rebuild?: boolean;
  /** Only its verdict may have changed, which can wait a moment. */
  readonly verdictOnly?: boolean;
}

export interface Indexed<Entry> extends Name {
  readonly entry: Entry;
}

export interface Index {
  get<Entry>(watch: Watch<Entry>, name: Name): Entry | undefined;
  /** The entries of one namespace, or all. */
  list<Entry>(watch: Watch<Entry>, namespace?: string): Iterable<Indexed<Entry>>;
  find<Entry>(watch: Watch<Entry>, lookupKey: string): Iterable<Indexed<Entry>>;
}

export interface Change extends Ref {
  readonly resourceVersion: string;
}

export interface ReadOptions {
  /** For `get`: another pass's read will do if it was made since this pass began, even before this one's earlier reads. */
  readonly shared?: boolean;
  readonly metadataOnly?: boolean;
  /** A kind that is not installed has no objects, instead of being an error. */
  readonly optional?: boolean;
}

/** The keys under which an object is found. An index is kept for each such function, so declare it once. */
export type Indexer = (metadata: ObjectMeta) => readonly string[];

export interface Query extends ReadOptions {
  /** Absent or empty means all. */
  readonly namespace?: string | undefined;
  readonly selector?: Selector | undefined;
  /** Lets the server answer from its cache. Without it a read is consistent. */
  readonly notOlderThan?: string | undefined;
  /**
   * The server may have to go through much more than it returns, so a consistent read should avoid etcd, and
   * lists that differ only in the values of `matchLabels` are worth merging.
   */
  readonly heavy?: boolean;
  /** One request instead of pages, for a caller that keeps every object anyway. */
  readonly unpaged?: boolean;
  /** Only the names in `namespace` are wanted. A large object's metadata is large too, through its managedFields. */
  readonly namesOnly?: boolean;
  /**
   * Only objects with one of these keys are wanted, though others may come too. A list of metadata without a selector
   * is then shared between targets: it names every object that this target's messages have told of, but may be old.
   */
  readonly indexed?: { readonly by: Indexer; readonly keys: readonly string[] } | undefined;
}

/** Reads throw on failure, and on an object that fails its schema: a failed read is never an empty one. */
export interface ObjectReader {
  get<T extends object>(
    kind: Kind,
    schema: z.ZodType<T>,
    name: Name,
    options?: ReadOptions,
  ): Promise<Seen<T> | undefined>;
  list<T extends object>(kind: Kind, schema: z.ZodType<T>, query: Query): Promise<Seen<T>[]>;
  /** A list that keeps nothing in memory. Resolves to its resourceVersion. */
  scan<T extends object>(
    kind: Kind,
    schema: z.ZodType<T>,
    query: Query,
    visit: (object: Seen<T>) => void,
  ): Promise<string>;
}

/** The objects that the passes in one worker have lately seen. Any of them may be missing. */
export interface RecentObjects {
  /** Offers an object, or a smaller stand-in for it, to other passes. */
  keep(object: KubeObject): void;
  /** The object as this very change has left it. It may have changed again since. */
  find(change: Change): KubeObject | undefined;
}

export interface Reader extends ObjectReader {
  readonly recent?: RecentObjects | undefined;
  /** The previous pass's checkpoint. Absent on a rebuild, and when it was lost. */
  readonly checkpoint: Checkpoint | undefined;
  /** The objects that have changed since that checkpoint. */
  readonly changed: readonly Change[];
  /** A collection of the permanent record, by id. */
  archived(collection: string): Promise<ReadonlyMap<string, unknown>>;
}

/** Infers a reconciler's types from its schema and `gather`. */
export function reconciler<T extends object, Inputs>(definition: Reconciler<T, Inputs>): Reconciler<T, Inputs> {
  return definition;
}
