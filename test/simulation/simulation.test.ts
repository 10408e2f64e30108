import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BREAKAGES } from "./breakages.ts";
import { brokenSource } from "./bundle.ts";
import { FAULTS, RESTORES } from "./faults.ts";
import { scenarioOf, shrink } from "./scenario.ts";
import { simulate } from "./simulate.ts";

const QUICK_SEEDS = 200;

/** What the quick seeds must reach, or their passing would say little. */
const REACHED = [
  ...Object.keys({ ...FAULTS, ...RESTORES }),
  ...["crash before", "crash after"].flatMap((fault) =>
    ["get", "list", "write", "send", "save"].map((call) => `${fault}: ${call}`),
  ),
  ...["409", "429", "5xx", "lost reply"].map((fault) => `${fault}: write`),
  ...["late message", "repeated message", "stale list", "two active watchers", "two workers on one target"],
  ...["ledger get", "second ledger page", "history put back", "later stage started", "run succeeded", "cursor checked"],
  ...["gate passed", "gate held"],
  ...["entry: seen", "entry: changed", "entry: gone", "event sent", "event sent again", "outage: notify"],
  ...["alert: opened", "alert: updated", "alert: resolved", "alert sent again"],
];

test("every promise holds under faults", async () => {
  const reached = new Set<string>();
  for (let seed = 1; seed <= QUICK_SEEDS; seed++) {
    const { violation, counts } = await simulate(scenarioOf(seed));
    expect(violation, `npm run simulate -- --replay ${seed}`).toBeUndefined();
    for (const what of Object.keys(counts)) reached.add(what);
  }
  expect(REACHED.filter((what) => !reached.has(what))).toEqual([]);
});

test.each([1, 2, 3, 4, 5])("seed %i replays event for event", async (seed) => {
  const runs: string[][] = [[], []];
  for (const lines of runs) await simulate(scenarioOf(seed), (line) => lines.push(line));

  expect(runs[0]?.length).toBeGreaterThan(20);
  expect(runs[1]).toEqual(runs[0]);
});

test.each(Object.keys(BREAKAGES))("the breakage that would %s still fits the source", (name) => {
  const { path, contents } = brokenSource(name);

  expect(contents).not.toBe(readFileSync(path, "utf8"));
});

test("a failing scenario shrinks to the steps that matter", async () => {
  const steps = Array.from({ length: 40 }, (_, seed) => ({ move: "crash", seed, thenMs: 0 }));
  const culprits = steps.filter(({ seed }) => [0, 17, 39].includes(seed));

  const smallest = await shrink({ ...scenarioOf(1), steps }, async (smaller) =>
    culprits.every((step) => smaller.steps.includes(step)),
  );

  expect(smallest.steps).toEqual(culprits);
});
