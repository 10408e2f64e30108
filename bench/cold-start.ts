// Process start to handler loaded, for each packaged function against an empty bundle; then what a warm one reuses.
// Exits 1 if a target is missed. Usage: npm run bench cold-start [-- ROUNDS]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../infra/stack/bundle.ts";
import { createSystems } from "../lib/systems/index.ts";
import { startStack } from "../test/aws/support/stack.ts";
import { tempFile, tempFolder } from "../test/support/cli.ts";
import { emulatorPrograms } from "../test/support/moto.ts";
import { samples } from "../test/support/samples.ts";
import { crdFiles } from "../test/support/sandbox.ts";
import { figure, printTable } from "./rig.ts";

const MAX_RATIO = 4.5;
const WARM_INVOCATIONS = 20;
const LOAD = `await import("./handler.js"); const { user, system } = process.cpuUsage();
console.log(JSON.stringify([performance.now(), (user + system) / 1000]))`;

const rounds = Number(process.argv[2] ?? 21);
const functions = [...createSystems().map(({ name }) => name), "watcher"];
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function measureLoading(node: string, folders: string[]): Promise<void> {
  const load = (cwd: string): number[] =>
    JSON.parse(execFileSync(node, ["--input-type=module", "-e", LOAD], { cwd, env: {}, encoding: "utf8" }));
  // In turns, so that a busy moment hits all alike.
  const runs = Array.from({ length: rounds }, () => folders.map(load));
  const medians = folders.map((_, index) =>
    [0, 1].map((measure) => median(runs.map((round) => round[index][measure]))),
  );
  const [emptyMs, emptyCpuMs] = medians[0];
  printTable(
    [`Node ${execFileSync(node, ["--version"], { encoding: "utf8" }).trim()}`, "ms", "× empty", "CPU ms", "× empty"],
    medians.map(([ms, cpuMs], index) => [
      ["empty", ...functions][index],
      ...[ms, ms / emptyMs, cpuMs, cpuMs / emptyCpuMs].map(figure),
    ]),
  );
  if (medians.some(([ms]) => ms > MAX_RATIO * emptyMs)) process.exitCode = 1;
}

async function measureReuse(): Promise<void> {
  const stack = await startStack({}, { crds: crdFiles("fleet") });
  try {
    await stack.sandbox.applyAll(samples("fleet-status"));
    const event = JSON.parse(readFileSync("functions/fleet-status/event.json", "utf8"));
    // One target at a time, so that the first invocation opens all the connections that any needs.
    event.Records.length = 1;
    event.Records[0].body = JSON.stringify({ ...JSON.parse(event.Records[0].body), rebuild: true });
    const instance = await stack.launch("fleet-status");
    const { counts } = stack.eks;
    const opened = () => [counts.connections, stack.moto.connectionsOf("FleetStatusRole"), counts.describes];
    await instance.invoke(event);
    const cold = opened();
    for (let count = 0; count < WARM_INVOCATIONS; count++) await instance.invoke(event);
    const warm = opened().map((total, index) => total - cold[index]);
    printTable(
      ["fleet-status", "New API connections", "New DynamoDB connections", "DescribeCluster calls"],
      [
        ["First invocation", ...cold.map(figure)],
        [`The next ${WARM_INVOCATIONS}`, ...warm.map(figure)],
      ],
    );
    if (warm.some((count) => count > 0)) process.exitCode = 1;
  } finally {
    await stack.stop();
  }
}

const entries = [
  tempFile("handler.ts", "export const handler = async () => {};"),
  ...functions.map((name) => `functions/${name}/handler.ts`),
];
const folders = entries.map(() => tempFolder());
for (const [index, entry] of entries.entries()) await bundle(entry, folders[index]);
for (const node of [process.execPath, join(await emulatorPrograms(), "node")]) await measureLoading(node, folders);
await measureReuse();
console.log(
  `${process.exitCode ? "Missed" : "Met"}: at most ${MAX_RATIO}× an empty bundle, and nothing new when warm.`,
);
