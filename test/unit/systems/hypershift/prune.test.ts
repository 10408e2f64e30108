import fc from "fast-check";
import { expect, test } from "vitest";
import { prune } from "../../../../lib/systems/hypershift/prune.ts";
import { entry } from "../../../support/hypershift.ts";

const at = (version, state = "Completed") => entry(version, state, "2026-01-01T00:00:00Z");

/** The index that goes from 101 Completed patches of 4.20 with these entries put in. */
function dropped(changes) {
  const history = Array.from({ length: 101 }, (_, index) => changes[index] ?? at(`4.20.${200 - index}`));
  const kept = prune(history);
  return history.findIndex((item) => !kept.includes(item));
}

test.each([
  ["the oldest ordinary entry goes, not the first install", {}, 99],
  ["a Partial between patches goes 19 places early", { 80: at("4.20.120", "Partial") }, 80],
  ["but not 20", { 79: at("4.20.121", "Partial") }, 99],
  ["both edges of a minor stay", { 100: at("4.19.1"), 99: at("4.19.2") }, 97],
  ["a Partial between minors stays", { 100: at("4.19.1"), 99: at("4.19.2", "Partial") }, 97],
  ["3.20 and 4.20 are different minors", { 100: at("3.20.1") }, 98],
])("%s", (_, changes, index) => {
  expect(dropped(changes)).toBe(index);
});

test("any history keeps its order, its newest five, its newest Completed entry and its first install", () => {
  const version = fc.tuple(fc.nat(3), fc.nat(3)).map(([minor, patch]) => `4.${minor}.${patch}`);
  const item = fc.tuple(version, fc.constantFrom("Partial", "Completed")).map((fields) => at(...fields));
  const property = fc.property(fc.array(item, { minLength: 95, maxLength: 130, size: "max" }), (history) => {
    const kept = prune(history);
    expect(kept).toHaveLength(Math.min(100, history.length));
    expect(history.filter((one) => kept.includes(one))).toEqual(kept);
    const completed = history.find(({ state }) => state === "Completed");
    for (const one of [...history.slice(0, 5), history.at(-1), completed]) expect(kept).toContain(one);
  });
  fc.assert(property, { seed: 5, numRuns: 50 });
});
