import type { KubeObject, Name } from "../../core/objects.ts";
import type { Checkpoint, Plan } from "../../core/plan.ts";
import { parseObject } from "../../core/schema.ts";
import type { Change, Reader, Reconciler } from "../../core/system.ts";
import type { Clock, Cluster, Store } from "../ports.ts";
import { createReader, recordingReader } from "../read/reader.ts";
import type { Recent } from "../read/recent.ts";
import { readArchive } from "../state/archive.ts";

export interface Sources {
  readonly cluster: Cluster;
  readonly store: Store;
  readonly clock: Pick<Clock, "now">;
  readonly recent?: Recent | undefined;
}

/** A target as it has just been read, and the reader for all that is gathered about it. */
export interface Look {
  /** Undefined if the target does not exist. */
  readonly object: KubeObject | undefined;
  readonly reader: Reader;
  /** Resolves once the changed children that were read ahead have come. */
  readonly readAhead: Promise<unknown>;
  /** From now on, a `get` or `list` that the reader has made before is answered as it was then. */
  reuseReads(): void;
}

/** `presumed` stands in for the read of the target. */
export async function lookAt(
  { kind, getsChanged = [] }: Reconciler,
  target: Name,
  { cluster, store, recent }: Sources,
  checkpoint?: Checkpoint,
  changed: readonly Change[] = [],
  presumed?: KubeObject,
): Promise<Look> {
  const { reader, reuseReads } = recordingReader(createReader(cluster));
  const reads = (checkpoint ? getsChanged : []).map((childKind) => {
    const [child, ...others] = changed.filter((change) => change.kind === childKind.kind);
    if (!child || others.length > 0 || recent?.has(child)) return undefined;
    // `gather` is given this same answer, or this same failure.
    return cluster.get(childKind, child, { shared: true }).catch(() => undefined);
  });
  const archived = (collection: string): Promise<Map<string, unknown>> => readArchive(store, collection);
  const object = presumed ?? (await cluster.get(kind, target));
  return {
    object,
    reader: { ...reader, checkpoint, changed, archived, recent },
    readAhead: Promise.all(reads),
    reuseReads,
  };
}

/** Gathers and decides, changing nothing. Undefined if the target does not exist. */
export async function planFrom(reconciler: Reconciler, look: Look, clock: Sources["clock"]): Promise<Plan | undefined> {
  if (!look.object) return undefined;
  const inputs = await reconciler.gather(parseObject(reconciler.schema, look.object), look.reader);
  return reconciler.decide(inputs, clock.now());
}

/** The plan of a rebuild. */
export async function planFor(reconciler: Reconciler, target: Name, sources: Sources): Promise<Plan | undefined> {
  return planFrom(reconciler, await lookAt(reconciler, target, sources), sources.clock);
}
