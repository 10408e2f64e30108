// What `history` must know of the archive of versions.
import type * as z from "zod";
import type { Kind, Name } from "../../core/objects.ts";
import type { Archive } from "../../core/plan.ts";
import type { ObjectReader } from "../../core/reader.ts";
import type { Version } from "../../core/verdict.ts";

/** The stored records of one name, by id. */
export type Collection = ReadonlyMap<string, unknown>;

export interface ArchivedVersion extends Version {
  /** `Completed`, or a word for an upgrade that has not succeeded. */
  readonly state: string;
  readonly startedTime: string;
}

export interface VersionHistory<V extends ArchivedVersion = ArchivedVersion> extends Name {
  /** What a backup restore keeps and a namesake does not share. */
  readonly id: string;
  /** Newest first. */
  readonly history: readonly V[];
}

/** `live` is what the object itself lists now, and settles the order. An `import` may be old, and only fills gaps. */
export type HistorySource = "live" | "import";

export interface VersionArchive<V extends ArchivedVersion = ArchivedVersion> {
  readonly kind: Kind;
  /** What one such object is called in a sentence. An export holds the histories under its plural. */
  readonly noun: string;
  /** The collection whose ids are the `namespace/name` of every object that has records. */
  readonly directory: string;
  /** What an import accepts. */
  readonly version: z.ZodType<V>;
  collectionOf(name: Name): string;
  /** Of all objects that have had this name, the one last upgraded first. */
  historiesIn(collection: Collection, name: Name): VersionHistory<V>[];
  /** What adds to the archive all that it lacks of a history; nothing if it lacks nothing. */
  steps(seen: VersionHistory<V>, known: Collection, source: HistorySource): Archive[];
  mayBeRunning(history: readonly V[]): string[];
  /** What the object holds now. Undefined if it does not exist. */
  readLive(reader: ObjectReader, name: Name): Promise<VersionHistory<V> | undefined>;
  /** The same for every object of one namespace, or of all. */
  listLive(reader: ObjectReader, namespace: string | undefined): Promise<VersionHistory<V>[]>;
  /** What must be compatible with the versions that an object may be running, as a table below its history. */
  readonly dependents: {
    readonly plural: string;
    readonly columns: readonly string[];
    rows(reader: ObjectReader, of: VersionHistory<V>): Promise<string[][]>;
  };
}
