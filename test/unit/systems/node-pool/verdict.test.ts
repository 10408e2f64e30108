import { expect, test } from "vitest";
import { runCli, tempFile } from "../../../support/cli.ts";
import { hosted, nodePool } from "../../../support/kinds.ts";
import { expectVerdict } from "../../../support/verdicts.ts";

const pool = (written: string[], changes = {}) => nodePool("general", written, changes);
const EMPTY = ["Ready=False", "AllMachinesReady=False/NotFound"];
const scaled = (min: number, replicas: number) => ({
  spec: { replicas: null, autoScaling: { min, max: 5 } },
  status: { replicas },
});

test.each([
  ["ready/Ready", "4.21.6", pool(["AutoscalingEnabled=False"], { spec: { pausedUntil: "2026-03-06T11:00:00Z" } })],
  ["waiting/Suspended", "13:00", pool([], { spec: { pausedUntil: "2026-03-06T13:00:00Z" } })],
  ["failed/Failed", "SupportedVersionSkew=False", pool(["SupportedVersionSkew=False"])],
  ["failed/Failed", "ValidGeneratedPayload", pool(["ValidGeneratedPayload="])],
  ["waiting/ValidGeneratedPayload", "False", pool(["ValidGeneratedPayload=False"])],
  ["failed/InplaceUpgradeFailed", "UpdatingConfig", pool(["UpdatingConfig=False/InplaceUpgradeFailed"])],
  ["failed/ValidationFailed", "AutoscalingEnabled", pool(["AutoscalingEnabled=False/ValidationFailed"])],
  ["waiting/UpdatingVersion", "True", pool(["UpdatingVersion=True/AsExpected"])],
  ["waiting/TooFewNodes", "1 of 2 nodes available: no quota", pool(["AllMachinesReady=False: no quota"], scaled(2, 1))],
  ["waiting/NotReady", "the disk is full", pool(["AllNodesHealthy=False: the disk is full"])],
  ["waiting/GenerationNotObserved", "generation 2", pool([], { metadata: { generation: 2 } })],
  ["ready/Ready", "wants no nodes", pool(EMPTY, { spec: { replicas: 0 }, status: { replicas: 0 } })],
  ["ready/Ready", "wants no nodes", pool(EMPTY, scaled(0, 0))],
  ["waiting/Pending", "AllMachinesReady", pool(["AllMachinesReady=False/Pending"], scaled(0, 0))],
])("%s: %s", expectVerdict);

test("a hosted cluster is shown with its pools, which do not change its verdict, and with what is behind", async () => {
  const old = nodePool("old", ["ValidMachineConfig=False"], { status: { version: "4.20.3" } });
  const items = [
    ...hosted("elm", "4.21.6"),
    ...hosted("oak", "4.21.10"),
    old,
    nodePool("new", [], { spec: { clusterName: "oak" }, status: { version: "4.21.10" } }),
  ];
  const file = tempFile("hub.json", { apiVersion: "v1", kind: "List", items });

  const json = await runCli(["status", "hc/elm", "-f", file, "-o", "json"]);
  expect(JSON.parse(json.stdout).items[0]).toMatchObject({
    health: "ready",
    version: "4.21.6",
    newestVersion: "4.21.10",
    behind: true,
    nodePools: [{ name: "old", health: "failed", version: "4.20.3", behind: true }],
  });
  const { stdout } = await runCli(["status", "hc", "-f", file]);
  expect(stdout).toMatch(/elm: .*4\.21\.6 is behind 4\.21\.10.*\n {2}✗ NodePool old: .*4\.20\.3 is behind 4\.21\.10/);
  expect(stdout).toMatch(/oak: (?!.*behind).*\n {2}✓ NodePool new: Ready - 3 of 3 nodes ready at 4\.21\.10\n/);
});
