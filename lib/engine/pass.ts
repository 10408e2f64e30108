import type { Name } from "../core/objects.ts";
import type { Checkpoint, Plan } from "../core/plan.ts";
import type { Change, Reconciler } from "../core/system.ts";
import { readArchive } from "./archive.ts";
import type { Clock, Cluster, Store } from "./ports.ts";
import { createReader } from "./reader.ts";

export interface Sources {
  readonly cluster: Cluster;
  readonly store: Store;
  readonly clock: Pick<Clock, "now">;
}

/** Gathers and decides, changing nothing. Undefined if the target does not exist. */
export async function planFor(
  reconciler: Reconciler,
  target: Name,
  { cluster, store, clock }: Sources,
  checkpoint?: Checkpoint,
  changed: readonly Change[] = [],
): Promise<Plan | undefined> {
  const reader = createReader(cluster);
  const object = await reader.get(reconciler.kind, reconciler.schema, target);
  if (!object) return undefined;
  const archived = (collection: string): Promise<Map<string, unknown>> => readArchive(store, collection);
  const inputs = await reconciler.gather(object, { ...reader, checkpoint, changed, archived });
  return reconciler.decide(inputs, clock.now());
}
