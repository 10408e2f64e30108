// KubeFleet's two functions over a cluster in memory that counts generations as a server does.

import { MemoryCluster } from "../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../lib/adapters/memory/store.ts";
import { type Kind, type KubeObject, refOf } from "../../lib/core/objects.ts";
import { applyMergePatch } from "../../lib/core/values.ts";
import { watchesOf } from "../../lib/core/watches.ts";
import { systemClock } from "../../lib/engine/clock.ts";
import { planFor } from "../../lib/engine/pass/plan.ts";
import { createReader } from "../../lib/engine/read/reader.ts";
import { reconcilersOf } from "../../lib/engine/selection.ts";
import { judgeObject } from "../../lib/engine/verdicts.ts";
import { settleAll } from "../../lib/offline/compute.ts";
import { placementStatus, updateRun } from "../../lib/systems/kubefleet/index.ts";
import { reported } from "./kubefleet.ts";
import type { Json } from "./sandbox.ts";

export const START_MS = Date.parse("2026-05-01T08:00:00Z");

const parts = [...updateRun.parts, ...placementStatus.parts];

function forKind<T extends { kind: Kind }>(candidates: readonly T[], { kind }: Json): T {
  const found = candidates.find((candidate) => candidate.kind.kind === kind);
  if (!found) throw new Error(`Nothing handles the kind ${kind}`);
  return found;
}

/** Of two objects with one name the later is kept, so a test can follow a whole hub with its own variant of one. */
export function memoryHub(...objects: Json[]) {
  let nowMs = START_MS;
  const clock = { ...systemClock, now: () => nowMs };
  const cluster = new MemoryCluster(clock);
  const sources = { cluster, clock, store: new MemoryStore() };
  const reconcilers = reconcilersOf(parts);

  const applyAll = (list: Json[]) => list.map((object) => cluster.apply(object));
  const get = ({ kind, metadata: { name, namespace } }: Json): Json =>
    cluster
      .objects()
      .find(
        (object) => object.kind === kind && object.metadata.name === name && object.metadata.namespace === namespace,
      );
  const patch = (target: Json, merge: Json) => cluster.apply(applyMergePatch(get(target), merge) as KubeObject);
  const targetsOf = ({ kind }: { kind: Kind }) =>
    cluster
      .objects()
      .filter((object) => object.kind === kind.kind)
      .map(refOf);
  const settle = () => settleAll(reconcilers, new Set(parts.map(({ name }) => name)), { ...sources, targetsOf });
  applyAll([...new Map(objects.map((object) => [JSON.stringify(refOf(object)), object])).values()]);

  return {
    ...sources,
    applyAll,
    get,
    patch,
    /** Runs passes until nothing changes, and gives their notices. */
    settle,
    remove: (target: Json) => cluster.delete(forKind(watchesOf(parts), target).kind, get(target)),
    advance(ms: number) {
      nowMs += ms;
    },
    /** Settles, has the member agents of these bindings report success, and settles again. */
    async report(...bindings: Json[]) {
      await settle();
      applyAll(bindings.map((binding) => reported(get(binding))));
      await settle();
    },
    plan: (target: Json) => planFor(forKind(reconcilers, target), target.metadata, sources),
    /** The verdict, with the `settled` and `reason` that `wait` makes of it. */
    async verdict(target: Json, viewpoint: Json = {}): Promise<Json> {
      const judge = forKind([...updateRun.kinds, ...placementStatus.kinds], target).judge;
      const reader = { ...createReader(cluster), checkpoint: undefined, changed: [], archived: async () => new Map() };
      const { verdict } = await judgeObject(judge, get(target), reader, { nowMs, ...viewpoint });
      return verdict && { ...verdict, settled: verdict.health === "ready", reason: verdict.reason ?? verdict.state };
    },
  };
}

export async function settledHub(...objects: Json[]) {
  const world = memoryHub(...objects);
  await world.settle();
  return world;
}
