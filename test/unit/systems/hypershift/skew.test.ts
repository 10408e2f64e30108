import { expect, test } from "vitest";
import { mayBeRunning, skewOf } from "../../../../lib/systems/hypershift/skew.ts";

test.each([
  ["4.18.0", ["4.21.5"], true],
  ["4.21.5", ["4.21.5"], true],
  ["4.17.9", ["4.21.5"], false],
  ["4.21.6", ["4.21.5"], false],
  ["4.21.0", ["4.21.0-rc.1"], false],
  ["4.20.0", ["5.0.1"], true],
  ["4.19.9", ["5.0.1"], false],
  ["4.21.0", ["5.1.0"], true],
  ["4.20.9", ["5.1.0"], false],
  ["5.0.0", ["4.22.9"], false],
  ["3.11.0", ["4.1.0"], false],
  ["4.21.0", ["6.0.0"], false],
  ["4.21.0", ["4.21.0", "4.20.3"], false],
  ["4.17.0", ["4.21.0", "4.20.3"], false],
  ["4.20.3", ["4.21.0", "4.20.3"], true],
  ["4.20.0", ["4.21.0", "4.20.3.1"], undefined],
  ["4.20.0", [], undefined],
])("a pool at %s beside %j: %s", (pool, running, supported) => {
  expect(skewOf(pool, running).supported).toBe(supported);
});

test("every version back to the newest Completed one may be running", () => {
  const history = (...items) => items.map(([version, state]) => ({ version, state }));
  const upgrading = history(["c", "Partial"], ["b", "Completed"], ["a", "Completed"]);
  expect(mayBeRunning(upgrading)).toEqual(["c", "b"]);
  expect(mayBeRunning(upgrading.slice(1))).toEqual(["b"]);
  expect(mayBeRunning(history(["a", "Partial"], ["b", "Partial"], ["a", "Partial"]))).toEqual(["a", "b"]);
});
