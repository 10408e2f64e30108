import { setTimeout } from "node:timers/promises";
import type { Clock } from "./ports.ts";

export const DEFAULT_RESYNC_MS = 10 * 60_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }).catch(() => undefined),
  random: () => Math.random(),
};

/** Doubles from `firstMs` up to `maxMs`, with up to a quarter taken off at random. */
export function backoffMs(clock: Clock, failures: number, firstMs: number, maxMs: number): number {
  return Math.round(Math.min(maxMs, firstMs * 2 ** (failures - 1)) * (1 - clock.random() / 4));
}
