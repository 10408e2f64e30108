// Keeps large objects from hurting etcd, which refuses one above 1.5 MB and keeps every version until compaction.
import type { Update } from "../../core/plan.ts";
import type { TargetState } from "../state/state.ts";

// 38 MB at once and 200 KB a second, plus the write that crosses the line, stay below 100 MB in any five minutes.
const BURST_BYTES = 38_000_000;
const BYTES_PER_MS = 200;
/** Room for the object's other fields to grow without another refusal. */
const MARGIN = 0.95;

function outstandingBytes({ spent }: TargetState, nowMs: number): number {
  // A time from a clock that was far ahead must not hold writes back until it has come.
  return spent ? Math.max(0, spent.bytes - Math.abs(nowMs - spent.at) * BYTES_PER_MS) : 0;
}

export function spend(state: TargetState, bytes: number, nowMs: number): void {
  state.spent = { bytes: outstandingBytes(state, nowMs) + bytes, at: nowMs };
  state.bytes = bytes;
}

/** When the target may write again, if not now. */
export function spacedUntil(state: TargetState, nowMs: number): number | undefined {
  const excess = outstandingBytes(state, nowMs) - BURST_BYTES;
  return excess > 0 ? nowMs + Math.ceil(excess / BYTES_PER_MS) : undefined;
}

export interface Fitted extends Update {
  /** The detail that was left out. */
  readonly without?: string;
}

function bytesOf(update: Update): number {
  return JSON.stringify(update.fields ?? {}).length;
}

/** The fullest form of an update that is smaller than what the server has refused, or else the leanest. */
export function fitToSize(state: TargetState, update: Update): Fitted {
  let fitted: Fitted = update;
  for (const [index, { without, fields }] of (update.leaner ?? []).entries()) {
    if (state.refusedBytes === undefined || bytesOf(fitted) < state.refusedBytes * MARGIN) break;
    fitted = { ...update, fields: fields(), without, leaner: update.leaner?.slice(index + 1) ?? [] };
  }
  return fitted;
}

/** Notes a refusal. False if there is nothing leaner to try. */
export function noteRefusal(state: TargetState, updates: readonly Fitted[]): boolean {
  const shrinkable = updates.find((update) => update.leaner?.length);
  if (shrinkable) state.refusedBytes = bytesOf(shrinkable);
  return shrinkable !== undefined;
}
