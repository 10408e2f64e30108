import { expect, test } from "vitest";
import { parseRules } from "../../../../lib/adapters/rules/index.ts";
import { ruleFor } from "../../../../lib/core/rules.ts";
import { conditions } from "../../../support/kinds.ts";

function judge(expressions: object, status: unknown, more = {}) {
  const [rule] = parseRules(JSON.stringify([{ apiVersion: "works.example/v1", ...expressions }]), "rules.yaml");
  return rule?.verdict({
    apiVersion: "works.example/v2",
    kind: "Kiln",
    metadata: { name: "a", generation: 2 },
    status,
    ...more,
  });
}

const ready = (status: string) => `status.conditions.filter(e, e.type == 'Ready').all(e, e.status == '${status}')`;
const FLUX = { inProgress: "status.?busy.orValue(false)", failed: ready("False"), current: ready("True") };

test("the first true of inProgress, failed and current decides, and none is waiting", () => {
  const healthOf = (status: object) => judge(FLUX, status)?.health;
  expect(healthOf({ conditions: conditions("Ready=True") })).toBe("ready");
  expect(healthOf({ conditions: conditions("Ready=False") })).toBe("failed");
  expect(healthOf({ conditions: conditions("Ready=False"), busy: true })).toBe("waiting");
  expect(healthOf({ conditions: conditions("Ready=Unknown") })).toBe("waiting");
  expect(healthOf({ conditions: conditions("Ready=True"), observedGeneration: 1 })).toBe("waiting");
});

test("without conditions, an expression that reads them gives neither ready nor failed", () => {
  expect(judge(FLUX, { conditions: [] })).toMatchObject({
    health: "waiting",
    message: expect.stringContaining("no conditions"),
  });
  expect(judge({ current: "status.?conditions.orValue([]).all(e, e.status == 'True')" }, {})?.health).toBe("waiting");
  expect(judge({ current: "status.heat > 900" }, { heat: 1000 })?.health).toBe("ready");
});

test("whole numbers are ints, any key is data, and the message is the rule's", () => {
  const rule = {
    current: "status.heat + 1 == spec.heat && status.constructor == 'x'",
    message: "'at ' + string(status.heat)",
  };
  expect(judge(rule, { heat: 9, constructor: "x" }, { spec: { heat: 10 } })).toMatchObject({
    health: "ready",
    message: "at 9",
  });
});

test.each([
  ["status.absent == 1", "No such key: absent"],
  ["status.heat", "neither true nor false"],
  [
    "status.list.all(a, status.list.all(b, status.list.all(c, status.list.all(d, a + b + c + d >= 0))))",
    "stopped after 500 ms",
  ],
])("%s makes the object unknown", (current, words) => {
  const verdict = judge({ current }, { heat: 1, list: Array.from({ length: 1000 }, (_, index) => index) });
  expect(verdict).toMatchObject({ health: "unknown", message: expect.stringContaining(words) });
  expect(verdict?.message).toContain("rules.yaml:1");
});

test("matches is RE2's, inside a macro too, so a pattern that would backtrack is answered", () => {
  const status = { text: `${"a".repeat(5000)}!`, list: ["Kiln"] };
  expect(judge({ current: "!status.text.matches('^(a+)+$')" }, status)?.health).toBe("ready");
  expect(judge({ current: "status.list.all(e, e.matches('(?i)^kiln') && matches(e, 'l'))" }, status)?.health).toBe(
    "ready",
  );
});

test("a rule that names the kind wins over its group's", () => {
  const rules = parseRules(
    "- {apiVersion: a.example/v1, current: true}\n- {apiVersion: a.example/v1, kind: B, current: true}",
    "r",
  );
  const placeOf = (group: string, kind: string) => ruleFor(rules, { group, kind })?.place;
  expect([placeOf("a.example", "B"), placeOf("a.example", "C"), placeOf("b.example", "B")]).toEqual([
    "r:2",
    "r:1",
    undefined,
  ]);
});

const FIRST = "# Kilns\r\n- apiVersion: works.example/v1\r\n  kind: Kiln\r\n";
test.each([
  [`${FIRST}  current: status.heat >\r\n`, "r.yaml:4: current does not parse as CEL"],
  [`${FIRST}  current: 'true'\r\n  failed: status.a.nosuch()\r\n`, "r.yaml:5: failed does not parse"],
  [`${FIRST}  current: 1 + 1\r\n`, "r.yaml:4: current does not parse as CEL: it gives int, not bool"],
  [`${FIRST}  current: 'true'\r\n  inprogress: 'true'\r\n`, "r.yaml:5: Unrecognized key"],
  [
    `${FIRST}  current: !has(status.a) && status.b\r\n`,
    'r.yaml:4: Unresolved tag: !has(status.a). Quote an expression that starts with "!"',
  ],
  [`${FIRST}  current: a ? b : c\r\n`, "r.yaml:4: this is not YAML"],
  [`${FIRST}  current: ! status.broken\r\n`, 'r.yaml:4: YAML takes the "!" for a tag'],
  [FIRST, "r.yaml:2: current: expected a CEL expression"],
  [`${FIRST}  current: true\r\n${FIRST}  current: true\r\n`, "r.yaml:6: the rule at r.yaml:2 is for the same kind"],
  ["- apiVersion: works.example\n  current: true\n", "r.yaml:1: apiVersion: expected GROUP/VERSION"],
  ["", "r.yaml:1: expected a list of rules"],
])("%j is refused with its line", (text, message) => {
  expect(() => parseRules(text, "r.yaml")).toThrow(message);
});
