// A target's state is a cache, so neither damage nor a wrong clock may stop its writes for long.
import { expect, test } from "vitest";
import { MemoryStore } from "../../../lib/adapters/memory/store.ts";
import type { Update } from "../../../lib/core/plan.ts";
import { recordRight } from "../../../lib/engine/pass/last-write.ts";
import { spacedUntil, spend } from "../../../lib/engine/pass/size.ts";
import { contest } from "../../../lib/engine/pass/yielding.ts";
import { loadState, saveState, type TargetState } from "../../../lib/engine/state/state.ts";
import { BUNDLE } from "../../../lib/systems/fleet/kinds.ts";

const NOW = Date.parse("2026-06-01T00:00:00Z");
const NEXT_YEAR = Date.parse("2027-06-01T00:00:00Z");

test("an impossible debt of bytes counts as a lost state", async () => {
  const store = new MemoryStore();
  await saveState(store, "p", await loadState(store, "p"), { spent: { bytes: 1e18, at: NOW } }, NOW);

  expect((await loadState(store, "p")).state).toEqual({});
});

test("bytes spent by a clock far ahead hold nothing back", () => {
  const state: TargetState = {};
  spend(state, 39_000_000, NEXT_YEAR);

  expect(spacedUntil(state, NEXT_YEAR)).toBe(NEXT_YEAR + 5_000);
  expect(spacedUntil(state, NOW)).toBeUndefined();
});

test("a yield begun by a clock far ahead is void", () => {
  const bundle = (ready: number) => ({
    apiVersion: "v1",
    kind: "Bundle",
    metadata: { name: "web" },
    status: { ready },
  });
  const object = bundle(99);
  const update: Update = {
    verb: "update",
    part: "bundle",
    kind: BUNDLE,
    object,
    section: "status",
    fields: { ready: 1 },
  };
  const state: TargetState = {};
  for (const _ of [1, 2, 3]) {
    recordRight(state, bundle(1), update);
    contest(state, object, update, NEXT_YEAR);
  }

  expect(contest(state, object, update, NEXT_YEAR + 1_000)?.until).toBe(NEXT_YEAR + 3_600_000);
  expect(contest(state, object, update, NOW)).toBeUndefined();
});
