// Looks at a cluster again and again, but only when something has changed, and through outages.
import type { Verdict } from "../../core/verdict.ts";
import { type Clock, ClusterError, failedWith } from "../../engine/ports.ts";
import type { FollowedCopy } from "./followed-copy.ts";

const MIN_PAUSE_MS = 1_000;
const MAX_PAUSE_MS = 15_000;
/** A look at a large fleet is dear, so the pause grows with it. */
const PAUSE_PER_LOOK = 3;
/** A server that has just restarted refuses requests until it has loaded its roles and CRDs. */
const MAX_REFUSED_LOOKS = 15;
/** A watch can hang without a sign, as after a restore of etcd. All is read afresh this often. */
const RENEW_MS = 10 * 60_000;

export interface Looking<T> {
  readonly copy: FollowedCopy;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  /** Reads through the copy. */
  look(): Promise<T>;
  /**
   * Whether this finding would be the last. Watches of different kinds lag by different amounts, so together they can
   * show a state that never was: a last finding counts only when it comes from fresh reads.
   */
  isLast(finding: T): boolean;
  /** Epoch milliseconds at which time alone changes the finding. */
  changesAt(finding: T): number;
  onFinding(finding: T): void | Promise<void>;
  onOutage(error: ClusterError): void;
  /** Resolves when it is time for the next look. Default: after a second, or longer if looking is slow. */
  pause?(lookMs: number): Promise<void>;
}

/** Resolves after the last finding, or when the signal fires. What fails at the first look is thrown at once. */
export async function keepLooking<T>(looking: Looking<T>): Promise<void> {
  const { copy, clock, signal, look, isLast } = looking;
  let hasAnswered = false;
  let refusals = 0;
  let renewAt = 0;
  let changesAt = 0;
  while (!signal.aborted) {
    const startedAt = clock.now();
    let pauseMs: number;
    try {
      if (startedAt >= renewAt) {
        copy.renew();
        renewAt = startedAt + RENEW_MS;
      }
      const isFresh = copy.isEmpty;
      if (isFresh || (await copy.refresh()) || startedAt >= changesAt) {
        const finding = await look();
        if (isLast(finding) && !isFresh) {
          renewAt = 0;
          continue;
        }
        hasAnswered = true;
        await looking.onFinding(finding);
        if (isLast(finding)) return;
        changesAt = looking.changesAt(finding);
        copy.follow();
      }
      refusals = 0;
      if (looking.pause) {
        await looking.pause(clock.now() - startedAt);
        continue;
      }
      pauseMs = Math.min(MAX_PAUSE_MS, (clock.now() - startedAt) * PAUSE_PER_LOOK);
    } catch (error) {
      if (!hasAnswered || !(error instanceof ClusterError)) throw error;
      const isOutage: boolean = failedWith(error, "Unavailable", "Expired");
      if (!isOutage && ++refusals > MAX_REFUSED_LOOKS) throw error;
      looking.onOutage(error);
      renewAt = 0;
      pauseMs = error.retryAfterMs ?? 0;
    }
    await clock.sleep(Math.max(MIN_PAUSE_MS, pauseMs), signal);
  }
}

/** When time alone first changes one of these verdicts. */
export function nextChangeOf(verdicts: readonly Verdict[]): number {
  return verdicts.reduce((first, { changesAt = Infinity }) => Math.min(first, changesAt), Infinity);
}
