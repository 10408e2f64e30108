// A cluster and a store in memory, with a clock that tests set, for running one system pass by pass.

import { MemoryCluster } from "../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../lib/adapters/memory/store.ts";
import type { System } from "../../lib/core/system.ts";
import { planFor } from "../../lib/engine/pass/plan.ts";
import { carryOut } from "../../lib/engine/pass/writer.ts";
import type { Store } from "../../lib/engine/ports.ts";
import { reconcilersOf, select } from "../../lib/engine/selection.ts";
import type { Json } from "./sandbox.ts";

export function passesOf(system: System, store: Store = new MemoryStore()) {
  const cluster = new MemoryCluster();

  /** One pass over every target at this time. Resolves to what was patched and why anything is to be tried again. */
  async function pass(time: string, { write = true } = {}) {
    const nowMs = Date.parse(time);
    const sources = { cluster, store, clock: { now: () => nowMs } };
    const selection = select([system], { write });
    const result = { patched: [] as string[], retries: [] as string[] };
    const onAction = ({ object }: Json) => void result.patched.push(object.kind);
    for (const reconciler of reconcilersOf(system.parts)) {
      for (const { metadata } of cluster.objects().filter(({ kind }) => kind === reconciler.kind.kind)) {
        const plan = (await planFor(reconciler, metadata, sources)) ?? {};
        await carryOut(plan, { ...sources, selection, state: {}, nowMs, onAction });
        if (plan.retry) result.retries.push(plan.retry);
      }
    }
    return result;
  }

  const find = (kind: string): Json => cluster.objects().find((object) => object.kind === kind);

  return {
    cluster,
    store,
    pass,
    /** The first object of a kind. */
    find,
    apply(...objects: Json[]) {
      for (const object of objects) cluster.apply(object);
    },
  };
}
