// How rules read the cluster. Only a `gather` step is given a reader.
import type * as z from "zod";
import type { Kind, KubeObject, Name, ObjectMeta, Target } from "./objects.ts";
import type { Checkpoint } from "./plan.ts";
import type { Seen } from "./schema.ts";
import type { Selector } from "./selector.ts";

/** An event on an object, as a message tells of it. */
export interface Change extends Target {
  readonly resourceVersion: string;
}

/** As `notOlderThan`: whatever any pass has read since this one began will do. */
export const PASS_START = "";

export interface ReadOptions {
  /**
   * A resourceVersion, which lets a cache answer. Without it a read is consistent, and so no older than the
   * reads before it.
   */
  readonly notOlderThan?: string | undefined;
  readonly metadataOnly?: boolean | undefined;
  /** A kind that is not installed has no objects, instead of being an error. */
  readonly optional?: boolean | undefined;
}

/** The keys under which an object is found. An index is kept for each such function, so declare it once. */
export type Indexer = (metadata: ObjectMeta) => readonly string[];

export interface Query extends ReadOptions {
  /** Absent or empty means all. */
  readonly namespace?: string | undefined;
  readonly selector?: Selector | undefined;
  /**
   * The server may have to go through much more than it returns, so a consistent read should avoid etcd, and
   * lists that differ only in the values of `matchLabels` are worth merging.
   */
  readonly heavy?: boolean | undefined;
  /** One request instead of pages, for a caller that keeps every object anyway. */
  readonly unpaged?: boolean | undefined;
  /** Only the names in `namespace` are wanted. A large object's metadata is large too, through its managedFields. */
  readonly namesOnly?: boolean | undefined;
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

/** A child as a parent's ledger needs it. */
export interface Reduced<T> {
  readonly labels: ObjectMeta["labels"];
  readonly value: T;
}

export interface Reader extends ObjectReader {
  /** What a declared `reduce` gives for a child as this very change has left it, if the cache has that. */
  cached?<T>(change: Change, reduce: (child: KubeObject) => T): Reduced<T> | undefined;
  /** The previous pass's checkpoint. Absent on a rebuild, and when it was lost. */
  readonly checkpoint: Checkpoint | undefined;
  /** The objects that have changed since that checkpoint. */
  readonly changed: readonly Change[];
  /** A collection of the permanent record, by id. */
  archived(collection: string): Promise<ReadonlyMap<string, unknown>>;
}
