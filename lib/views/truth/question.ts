// What `status`, `diff`, `report` and `wait` ask of one hub, and how its objects are read for that.

import type { Judge, Viewpoint } from "../../core/judge.ts";
import type { Kind, KubeObject } from "../../core/objects.ts";
import type { Reader } from "../../core/reader.ts";
import type { System } from "../../core/system.ts";
import type { Cluster, Store } from "../../engine/ports.ts";
import { createReader } from "../../engine/read/reader.ts";
import { readArchive } from "../../engine/state/archive.ts";
import { type Judgement, judgeObject } from "../../engine/verdicts.ts";

export interface Question extends Viewpoint {
  /** A cluster, or files behind the same port. It is only read. */
  readonly source: Cluster;
  /** Reading the source costs no request, so no copy of it is taken. */
  readonly inMemory?: boolean | undefined;
  /** Lists the objects in question, where those are fewer than the source would give or refuse. */
  readonly listed?: Pick<Cluster, "list"> | undefined;
  /** Only verdicts are wanted, which do not need the true status. Stored and true status may then pass for equal. */
  readonly verdictsOnly?: boolean | undefined;
  /** A stored field counts as stale also if it is only in the stock controller's wording. */
  readonly countsQuirks?: boolean | undefined;
  /** Where the archive and the journal are. It is only read. */
  readonly store?: Store | undefined;
  readonly systems: readonly System[];
  readonly only?: readonly string[] | undefined;
  /** Default: all. Cluster-scoped objects are included, if they may be read. */
  readonly namespace?: string | undefined;
  /** One object, or without a name every object of a kind. */
  readonly named?: { readonly kind: Kind; readonly name?: string | undefined } | undefined;
  /** By `groupKindOf`: kinds of which every object is asked for, whatever `only` says. */
  readonly whole?: ReadonlyMap<string, "required" | "if readable"> | undefined;
  onProgress?(doing: string): void;
}

/** Answers reads from the store, if there is one, and drops writes. */
export function readOnly(store: Store | undefined): Store {
  return {
    get: async (key) => store?.get(key),
    query: async (...query) => (await store?.query(...query)) ?? [],
    put: async () => "not stored",
    delete: async () => undefined,
  };
}

/** What a judge reads through outside a pass, where there is no checkpoint. */
export function judgeReader(source: Cluster, store?: Store): Reader {
  return {
    ...createReader(source),
    checkpoint: undefined,
    changed: [],
    archived: (collection) => readArchive(readOnly(store), collection),
  };
}

/** No pass follows, so the judge is spared packing a checkpoint. */
export function judgeOnce(judge: Judge, object: KubeObject, reader: Reader, viewpoint: Viewpoint): Promise<Judgement> {
  return judgeObject({ ...judge, remember: undefined }, object, reader, viewpoint);
}
