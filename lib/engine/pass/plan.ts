// Step 2 of a pass: read the target, gather and decide. It changes nothing.
import type { KubeObject, Name } from "../../core/objects.ts";
import type { Plan } from "../../core/plan.ts";
import type { ObjectReader, Reader } from "../../core/reader.ts";
import { parseObject } from "../../core/schema.ts";
import type { Reconciler } from "../../core/system.ts";
import type { Clock, Cluster, Store } from "../ports.ts";
import { PassReads } from "../read/pass-reads.ts";
import { createReader } from "../read/reader.ts";
import { readArchive } from "../state/archive.ts";
import type { Context, Work } from "./context.ts";
import type { Loaded } from "./load.ts";

export interface Planned {
  /** Undefined if the target does not exist, or could not be read. */
  readonly object: KubeObject | undefined;
  readonly reads: PassReads;
  readonly reader: Reader;
  /** Empty for a kind that is only judged. */
  readonly plan: Plan;
  readonly error?: unknown;
}

/** Never rejects. `startTick` is the cache's tick when the pass began, or began again after a conflict. */
export async function plan(context: Context, work: Work, loaded: Loaded, startTick: number): Promise<Planned> {
  const { cluster, cache, store, clock } = context;
  const { kind, reconciler } = work.declaration;
  const { checkpoint, changed, listed } = loaded;
  const found = await cluster.get(kind, work.target).then(
    (object) => ({ object, error: undefined }),
    (error: unknown) => ({ object: undefined, error }),
  );
  const reads = new PassReads(cache, cluster, startTick, changed, listed);
  const reader: Reader = {
    // A rebuild stands for no change, so no other parent is about to ask for what it reads.
    ...(changed.length > 0 ? sharingReader(context, reads) : createReader(reads, cluster)),
    checkpoint,
    changed,
    archived: archiveIn(store),
    cached: (change, reduce) => cache.reduced(change, reduce),
  };
  const planned = { ...found, reads, reader, plan: {} };
  if (!found.object || !reconciler) return planned;
  return decide(reconciler, found.object, reader, clock).then(
    (plan) => ({ ...planned, plan }),
    (error: unknown) => ({ ...planned, error }),
  );
}

/** A reader that leaves the children which it gets or scans in the cache, for their other parents. */
function sharingReader({ cluster, cache, reducersOf }: Context, reads: PassReads): ObjectReader {
  const get: Cluster["get"] = async (kind, name, options) => {
    const object = await reads.get(kind, name, options);
    if (object && !options?.metadataOnly) cache.keepReduced(kind, object, reducersOf(kind));
    return object;
  };
  const scan: Cluster["list"] = (kind, options, visit) =>
    cluster.list(kind, options, (object) => {
      if (!options.metadataOnly) cache.keepReduced(kind, object, reducersOf(kind));
      visit(object);
    });
  return createReader({ get, list: (...args) => reads.list(...args) }, { list: scan });
}

export interface Sources {
  readonly cluster: Cluster;
  readonly store: Store;
  readonly clock: Pick<Clock, "now">;
}

/** The plan of a rebuild, for hosts that keep no state and no cache. Undefined if the target does not exist. */
export async function planFor(reconciler: Reconciler, target: Name, sources: Sources): Promise<Plan | undefined> {
  const object = await sources.cluster.get(reconciler.kind, target);
  return object && decide(reconciler, object, statelessReader(sources.cluster, sources.store), sources.clock);
}

/** What rules read through outside a pass, where there is no checkpoint. */
export function statelessReader(cluster: Cluster, store: Store): Reader {
  return { ...createReader(cluster), checkpoint: undefined, changed: [], archived: archiveIn(store) };
}

function archiveIn(store: Store): Reader["archived"] {
  return (collection) => readArchive(store, collection);
}

async function decide(
  reconciler: Reconciler,
  object: KubeObject,
  reader: Reader,
  clock: Sources["clock"],
): Promise<Plan> {
  const inputs = await reconciler.gather(parseObject(reconciler.schema, object), reader);
  return reconciler.decide(inputs, clock.now());
}
