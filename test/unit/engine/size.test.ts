import { expect, test } from "vitest";
import { spacedUntil, spend } from "../../../lib/engine/size.ts";

const MB = 1_000_000;
const FIVE_MINUTES = 300_000;

test("under sustained change a large object is written at most 100 MB in any five minutes, and never freezes", () => {
  const state = {};
  const writes: number[] = [];
  for (let now = 0; now < 4 * FIVE_MINUTES; now = spacedUntil(state, now + 100) ?? now + 100) {
    spend(state, 1.5 * MB, now);
    writes.push(now);
  }
  const busiest = Math.max(
    ...writes.map((start) => writes.filter((at) => at >= start && at < start + FIVE_MINUTES).length),
  );
  expect(busiest * 1.5).toBeLessThanOrEqual(100);
  expect(Math.max(...writes.slice(1).map((at, index) => at - (writes[index] as number)))).toBeLessThan(10_000);
});

test("changes ten seconds apart are never put off", () => {
  const state = {};
  for (let now = 0; now < 4 * FIVE_MINUTES; now += 10_000) {
    expect(spacedUntil(state, now)).toBeUndefined();
    spend(state, 1.5 * MB, now);
  }
});
