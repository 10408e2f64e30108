// No cluster is shown with another's facts.
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { layoutFor } from "../../../../lib/cli/print/status-layout.ts";
import { causeLines, treeLines } from "../../../../lib/cli/print/status-text.ts";
import { parseSelector } from "../../../../lib/core/selector.ts";
import { plainVerdict } from "../../../../lib/core/verdict.ts";
import { revisionWords } from "../../../../lib/core/words.ts";
import type { Assessment } from "../../../../lib/views/status/assessment.ts";
import { groupByCause } from "../../../../lib/views/status/by-cause.ts";
import { withDeliveries } from "../../../../lib/views/status/deliveries.ts";
import { selected } from "../../../../lib/views/status/narrow.ts";

const nowMs = Date.parse("2026-03-06T12:00:00Z");
const item = (group, deliveries): Assessment =>
  withDeliveries(
    {
      ...plainVerdict("ready", "Ready", ""),
      hub: "h",
      apiVersion: `${group}/v1`,
      kind: "App",
      name: "a",
      staleFields: [],
    },
    deliveries,
  );
const drift = (cluster, message, since) => ({
  health: "drifted",
  state: "Modified",
  cluster,
  clusterLabels: { env: "prod", name: cluster },
  message,
  since,
});
const app = item("one", [
  drift("ams", "replicas 3", "2026-02-20T12:00:00Z"),
  drift("ber", "replicas 7", "2026-03-06T11:50:00Z"),
]);

function printed(one, isWide) {
  const layout = layoutFor([one], { nowMs, isWide, namesHubs: false });
  const texts = [causeLines(groupByCause([one]), layout), treeLines([one], layout)];
  return texts.map((lines) => stripVTControlCharacters([...lines].join("\n")));
}

test("a group says that its text is an example, and gives the range of ages", () => {
  for (const text of printed(app, false)) expect(text).toMatch(/10m to 14d.*an example of 2 variants/s);
});

test("wide output gives each variant with its clusters and its age", () => {
  for (const text of printed(app, true)) expect(text).toMatch(/ams \(14d\): replicas 3\n +ber \(10m\): replicas 7/);
});

test("a narrowed group shows only the facts of its own clusters", () => {
  for (const text of printed(selected(app, parseSelector("name=ber")), false)) {
    expect(text).toContain("replicas 7");
    expect(text).not.toMatch(/replicas 3|14d|example/);
  }
});

test("only ready clusters of the same system make a label meaningless", () => {
  const ready = [{ health: "ready", state: "Ready", cluster: "lis", clusterLabels: { env: "prod" } }];
  expect(groupByCause([app, item("other", ready)])[0]?.labels).toEqual({ env: "prod" });
  expect(groupByCause([app, item("one", ready)])[0]?.labels).toEqual({});
});

test.each([
  ["3f9a1c0e".repeat(5), "commit 3f9a1c0"],
  ["1.2.0-20260306123000", "revision 1.2.0-20260306123000"],
  ["20260306123000", "revision 20260306123000"],
])("the revision %s is shown as %s", (revision, words) => {
  expect(revisionWords([revision])).toBe(words);
});
