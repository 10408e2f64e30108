import fc from "fast-check";
import { expect, test } from "vitest";
import { newerVersion } from "../../../lib/core/objects.ts";
import { applyMergePatch, compareText, mergePatchBetween, sameValue } from "../../../lib/core/values.ts";

const key = fc.constantFrom("a", "b", "c", "constructor", "__proto__");
const { fields } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("x", "y", 1, true),
    fc.array(fc.nat(2), { minLength: 1 }),
    tie("fields"),
  ),
  fields: fc.array(fc.tuple(key, tie("value")), { minLength: 1, maxLength: 3 }).map(Object.fromEntries),
}));

test("a merge patch leads from any object to any other, stale keys removed", () => {
  const property = fc.property(fields, fields, (from, to) => {
    const patch = JSON.parse(JSON.stringify(mergePatchBetween(from, to) ?? {}));
    const sorted = (value: unknown) => JSON.stringify(value, ["__proto__", "a", "b", "c", "constructor"]);
    expect(sorted(applyMergePatch(from, patch))).toBe(sorted(to));
    expect(mergePatchBetween(to, to)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  [{ a: 0, b: "", c: [], d: null, e: false }, {}, true],
  [{ a: [1, 2] }, { a: [2, 1] }, false],
  [{ a: [0] }, {}, false],
  [{}, { constructor: 1 }, false],
])("%j and %j are the same to Go: %s", (a, b, same) => {
  expect([sameValue(a, b), sameValue(b, a)]).toEqual([same, same]);
});

test("text sorts as its UTF-8 bytes do", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "B", "é", "\uffee", "😀"), maxLength: 3 });
  const property = fc.property(
    text,
    text,
    (a, b) => compareText(a, b) === Buffer.compare(Buffer.from(a), Buffer.from(b)),
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("resourceVersions compare as numbers, past 2^53 too", () => {
  expect(newerVersion("9", "10")).toBe("10");
  expect(newerVersion("9007199254740993", "9007199254740992")).toBe("9007199254740993");
});
