// Bounds the entries of an object that flaps: a token bucket, which is kept in the object's head.
import type { Head } from "./layout.ts";

const BURST = 60;
const REFILL_MS = 60_000;

function tokensOf(head: Head | undefined, nowMs: number): number {
  const { tokens, atMs } = head?.bucket ?? { tokens: BURST, atMs: nowMs };
  // A clock that steps back refills it too, or the object would have to wait until that clock had caught up.
  return Math.min(BURST, tokens + Math.abs(nowMs - atMs) / REFILL_MS);
}

export function mayAddEntry(head: Head, nowMs: number): boolean {
  return tokensOf(head, nowMs) >= 1;
}

export function bucketAfterEntry(head: Head | undefined, nowMs: number): Head["bucket"] {
  return { tokens: Math.max(0, tokensOf(head, nowMs) - 1), atMs: nowMs };
}
