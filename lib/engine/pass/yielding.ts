// Yield, don't fight: two controllers that disagree about a field would otherwise rewrite it for ever.
import { describe, type KubeObject, refOf } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import type { LastWrite, TargetState } from "../state/state.ts";
import { amend, isReplaced, lastWriteOf } from "./last-write.ts";
import { rivalOf } from "./managers.ts";

const MAX_CONTESTS = 3;
const CONTEST_WINDOW_MS = 10 * 60_000;
const YIELD_MS = 60 * 60_000;

export type Yielded = NonNullable<LastWrite["yielded"]>;

/** One that ends in more than two hours was made by a wrong clock. */
export function isInForce(yielded: Yielded | undefined, nowMs: number): yielded is Yielded {
  return yielded !== undefined && yielded.until > nowMs && yielded.until <= nowMs + 2 * YIELD_MS;
}

/**
 * Call before writing `update` to `object`. Unless `isContest` is false, counts it if what we last wrote there has been
 * replaced. Says whether to leave the object alone.
 */
export function contest(
  state: TargetState,
  object: KubeObject,
  update: Update,
  nowMs: number,
  isContest = true,
): Yielded | undefined {
  const last = lastWriteOf(state, object, update);
  if (!last) return undefined;
  if (isInForce(last.yielded, nowMs)) return last.yielded;

  const contests = [
    ...last.contests.filter((at) => Math.abs(nowMs - at) < CONTEST_WINDOW_MS),
    ...(isContest && isReplaced(state, object, update) ? [nowMs] : []),
  ];
  const yielded =
    contests.length >= MAX_CONTESTS
      ? {
          until: nowMs + YIELD_MS,
          manager: rivalOf(object, update),
          part: update.part,
          object: describe(refOf(object)),
        }
      : undefined;
  // Without a digest this replacement is not counted twice, and a write whose answer is lost is not counted at all.
  amend(state, object, update, { digest: undefined, contests, yielded });
  return yielded;
}

/** Ends a yield, and forgets the contests that led to it. */
export function forgetContests(state: TargetState, object: KubeObject, update: Update): void {
  amend(state, object, update, { contests: [], yielded: undefined });
}
