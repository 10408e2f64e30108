// The engine over a snapshot, run until nothing changes.

import { SnapshotCluster } from "../adapters/memory/snapshot-cluster.ts";
import { MemoryStore } from "../adapters/memory/store.ts";
import { InvalidObject, messageOf } from "../core/errors.ts";
import { describe, type KubeObject, pathOf, type Ref, refOf } from "../core/objects.ts";
import type { Reconciler, System } from "../core/system.ts";
import { planFor, type Sources } from "../engine/pass/plan.ts";
import { carryOut } from "../engine/pass/writer.ts";
import { failedWith } from "../engine/ports.ts";
import { reconcilersOf, type Selection, select, selectedParts } from "../engine/selection.ts";
import { type Footprint, isOutdated, Tracker } from "./tracking.ts";

export interface ComputeOptions {
  readonly systems: readonly System[];
  readonly nowMs: number;
  /** The parts to run. Default: all, the irreversible ones too, since only the copy in memory changes. */
  readonly only?: readonly string[] | undefined;
}

export interface Notice {
  /** `error`: the target could not be computed, and keeps its stored status. */
  readonly level: "info" | "warn" | "error";
  readonly target: Ref;
  readonly message: string;
}

export interface Computed {
  /** Every object, in the order given, then those created. One that has not changed is the very object given. */
  readonly objects: KubeObject[];
  readonly notices: Notice[];
}

/** Each pass of a staged run takes one step, so a target may need many; none needs this many. */
const MAX_PASSES = 10_000;
const MAX_ROUNDS = 100;

export async function computeFixedPoint(
  objects: Iterable<KubeObject>,
  { systems, nowMs, only }: ComputeOptions,
): Promise<Computed> {
  const selection = select(systems, { only });
  const cluster = new SnapshotCluster(objects, nowMs);
  const reconcilers = systems.flatMap((system) => reconcilersOf(selectedParts(system, selection)));
  const notices = await settleAll(reconcilers, selection.parts, {
    cluster,
    store: new MemoryStore(),
    clock: { now: () => nowMs },
    async targetsOf({ kind, selects }) {
      const targets: Ref[] = [];
      await cluster.list(kind, {}, (object) => {
        if (selects?.(object) ?? true) targets.push(refOf(object));
      });
      return targets;
    },
  });
  return { objects: cluster.objects(), notices };
}

/** A copy of a cluster, which every part may write to. */
interface Scratch extends Sources {
  /** Asked anew in each round. */
  targetsOf(reconciler: Reconciler): Promise<Ref[]> | Ref[];
}

interface Settled extends Footprint {
  readonly notices: readonly Notice[];
}

/** Settles each target, and again whenever something that it read has changed. Resolves to their last notices. */
export async function settleAll(
  reconcilers: readonly Reconciler[],
  parts: ReadonlySet<string>,
  scratch: Scratch,
): Promise<Notice[]> {
  const tracker = new Tracker(scratch.cluster);
  const sources = { ...scratch, cluster: tracker.cluster };
  const work = reconcilers.map((reconciler) => ({ reconciler, settled: new Map<string, Settled>() }));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const notices: Notice[] = [];
    let idle = true;
    for (const { reconciler, settled } of work) {
      for (const target of await scratch.targetsOf(reconciler)) {
        let last = settled.get(pathOf(target));
        if (!last || isOutdated(last)) {
          idle = false;
          last = {
            notices: await settle(reconciler, target, sources, { parts, write: parts }),
            ...tracker.footprint(),
          };
          settled.set(pathOf(target), last);
        }
        for (const notice of last.notices) notices.push(notice);
      }
    }
    if (idle) return notices;
  }
  throw new Error(`The objects still change after ${MAX_ROUNDS} rounds.`);
}

/** Repeats one target's pass until it writes nothing, and resolves to what that pass had to say. */
async function settle(reconciler: Reconciler, target: Ref, sources: Sources, selection: Selection): Promise<Notice[]> {
  const { cluster, store, clock } = sources;
  try {
    for (let passes = 0; passes < MAX_PASSES; passes++) {
      const plan = (await planFor(reconciler, target, sources)) ?? {};
      let wrote = false;
      const onAction = (): void => {
        wrote = true;
      };
      await carryOut(plan, { cluster, store, selection, nowMs: clock.now(), onAction });
      const notices = (plan.findings ?? []).map((finding): Notice => ({ ...finding, target }));
      if (plan.retry) notices.push({ level: "warn", target, message: plan.retry });
      // A notice may be about what the write has just mended, so only a further pass can tell whether it stands.
      if (!wrote || (reconciler.ignoresEcho && notices.length === 0)) return notices;
    }
  } catch (error) {
    if (!(error instanceof InvalidObject || failedWith(error, "Forbidden", "NotInstalled"))) throw error;
    return [{ level: "error", target, message: messageOf(error) }];
  }
  throw new Error(`${describe(target)} still changes after ${MAX_PASSES} passes.`);
}
