// Writing beside a stock controller that cannot be told to stop. It is right whenever it runs, so Rollcall writes only
// what it has left stale, and in its wording. Under a takeover Rollcall adds its own wording afterwards.
import type { KubeObject } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import { sameValue } from "../../core/values.ts";
import type { TargetState } from "../state/state.ts";
import { amend, isReplaced, lastWriteOf, ownedDigest, recordRight } from "./last-write.ts";
import { otherHolders, ourStamp } from "./managers.ts";
import { changedNames } from "./owned.ts";
import { isInForce } from "./yielding.ts";

/** How long the other writer gets to finish. If a timer has to end the wait, its sweep adds up to a second. */
export const GRACE_MS = 250;
/** A writer that has been silent for this long while Rollcall wrote is taken to be gone. */
const GONE_AFTER_MS = 60 * 60_000;
const FIRST_RESTORE_GAP_MS = 1_000;
const MAX_RESTORE_GAP_MS = 5 * 60_000;

export interface Timing {
  /** The pass has let the grace go by before it read anything. */
  readonly hasWaited?: boolean;
  /** The plan was made from a new list of the children, so it knows all that the other writer knew. */
  readonly isFresh?: boolean;
}

export interface Mending extends Timing {
  readonly state: TargetState;
  readonly nowMs: number;
  /** Whether a takeover holds the update's fields. `isInDoubt`: it has just failed to, so the server must show it. */
  isHeld(update: Update, isInDoubt: boolean): Promise<boolean>;
}

export type Decision<U> =
  /** `isContest`: if this undoes the other writer's write, that counts towards a yield. */
  | { readonly next: "write"; readonly update: U; readonly isContest: boolean }
  | { readonly next: "wait"; readonly until: number; readonly needsFreshPlan?: true }
  | { readonly next: "leave" };

const LEAVE = { next: "leave" } as const;

function isStored(object: KubeObject, update: Update): boolean {
  return changedNames(object, update).length === 0;
}

function inStockWording<U extends Update>(update: U): U {
  return { ...update, ...update.stock?.wording?.(update) };
}

/**
 * Whether a stock controller writes the fields of these updates, which are all of one object. Managed fields show
 * it, until our write has taken all its fields over, so the sighting is remembered. One that only removes a field
 * leaves no trace there, and is known by having replaced our write with its wording.
 */
export function isShared(state: TargetState, object: KubeObject, updates: readonly Update[], nowMs: number): boolean {
  if (!updates.every(({ stock }) => stock)) return false;
  const isWorded = (): boolean => updates.every((update) => isStored(object, inStockWording(update)));
  const seenAt = updates.map((update) => {
    const known = lastWriteOf(state, object, update)?.sharedAt ?? -Infinity;
    const isReworded = isReplaced(state, object, update) && !isStored(object, update) && isWorded();
    const heldAt = Date.parse(otherHolders(object, update).at(-1)?.time ?? "") || -Infinity;
    const sharedAt = Math.max(isReworded ? nowMs : known, heldAt);
    if (sharedAt !== known) amend(state, object, update, { sharedAt });
    return sharedAt;
  });
  const oursAt = Date.parse(ourStamp(object)) || 0;
  return seenAt.some((at) => at > oursAt - GONE_AFTER_MS);
}

/** An operator too old to know a field drops it at each write, and wakes on ours. Backoff keeps that from spinning. */
export function restore<U extends Update>(object: KubeObject, update: U, { state, nowMs }: Mending): Decision<U> {
  const { count = 0, at = 0 } = lastWriteOf(state, object, update)?.restores ?? {};
  const recent = Math.abs(nowMs - at) < 2 * MAX_RESTORE_GAP_MS ? count : 0;
  const until = recent > 1 ? at + Math.min(FIRST_RESTORE_GAP_MS * 2 ** (recent - 2), MAX_RESTORE_GAP_MS) : nowMs;
  if (until > nowMs) return { next: "wait", until };
  amend(state, object, update, { restores: { count: recent + 1, at: nowMs } });
  return { next: "write", update, isContest: false };
}

/** The update that is left to do once the stock controller's wording counts as right. Undefined if there is none. */
export function staleForm<U extends Update>(object: KubeObject, update: U): U | undefined {
  const worded = isStored(object, update) ? undefined : inStockWording(update);
  return worded && !isStored(object, worded) ? worded : undefined;
}

/** What to do about an update of an object that `isShared`. */
export async function mend<U extends Update>(object: KubeObject, update: U, mending: Mending): Promise<Decision<U>> {
  const { state, nowMs, hasWaited, isFresh, isHeld } = mending;
  const last = lastWriteOf(state, object, update);
  const replaced = isReplaced(state, object, update);
  // While the counts move, the two writers merely see them at different moments.
  const isRepeat = replaced && last?.summary === update.summary;
  // A busy controller's write may land late after any change, so only the contests over the same counts add up.
  if (last?.contests.length && last.summary !== update.summary) amend(state, object, update, { contests: [] });
  const stale = staleForm(object, update);
  if (stale && isInForce(last?.yielded, nowMs)) return { next: "write", update: stale, isContest: false };
  if (!stale) {
    if (!isStored(object, update) && (await isHeld(update, isRepeat)))
      return { next: "write", update, isContest: false };
    recordRight(state, object, update);
    if (replaced) amend(state, object, update, { contests: [] });
    return LEAVE;
  }

  // The other writer is about to write, or has just written what our own events have yet to tell us.
  const mustWait = update.stock?.isQuicker ? !hasWaited || replaced : isRepeat || (replaced && !isFresh);
  if (mustWait) {
    const digest = ownedDigest(object, update);
    const since = last?.stale?.digest === digest ? Math.min(last.stale.since, nowMs) : nowMs;
    amend(state, object, update, { stale: { digest, since } });
    if (nowMs < since + GRACE_MS) return { next: "wait", until: since + GRACE_MS };
    if (replaced && !isFresh) return { next: "wait", until: nowMs, needsFreshPlan: true };
  }
  const isWordedOtherwise = !sameValue([stale.fields, stale.conditions], [update.fields, update.conditions]);
  return {
    next: "write",
    update: isWordedOtherwise && (await isHeld(update, false)) ? update : stale,
    isContest: isRepeat,
  };
}
