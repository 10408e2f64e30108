// Step 3 of a pass: carry the plan out.
import { type KubeObject, keyOf } from "../../core/objects.ts";
import type { TargetState } from "../state/state.ts";
import type { Context, Work } from "./context.ts";
import type { Timing } from "./mending.ts";
import type { Planned } from "./plan.ts";
import { type Action, carryOut, type WriteResult } from "./writer.ts";

export interface Written {
  /** With what the writer must remember, also of writes that were made before a failure. */
  readonly state: TargetState;
  readonly actions: readonly Action[];
  /** Absent if there was nothing to carry out, or after a failure. */
  readonly result?: WriteResult;
  /** The target as the pass's own write has left it. */
  readonly object?: KubeObject | undefined;
  /** The plan's, or the writer's. */
  readonly error?: unknown;
}

/** Never rejects. */
export async function write(
  context: Context,
  work: Work,
  planned: Planned,
  before: TargetState,
  timing: Timing,
): Promise<Written> {
  const { plan, error } = planned;
  if (!plan.steps) return { state: before, actions: [], error };

  const { system, cluster, cache, store, selection, clock } = context;
  const state = { ...before, wrote: before.wrote && { ...before.wrote } };
  const { kind } = work.declaration;
  const actions: Action[] = [];
  const onAction = (action: Action): void => void actions.push(action);
  try {
    const { parts } = system;
    const result = await carryOut(plan, {
      cluster,
      store,
      selection,
      parts,
      state,
      timing,
      nowMs: clock.now(),
      onAction,
    });
    const object = result.responses.get(keyOf(work.target));
    // The event of this write wakes the target's parents, which then need not read it.
    if (object) cache.keepReduced(kind, object, context.reducersOf(kind));
    return { state, actions, result, object };
  } catch (error) {
    return { state, actions, error };
  }
}
