// `compute` and `status -f` on a dump of one GitRepo, beside the floor: parsing that file and printing it again.
// Usage: npm run bench compute [-- CLUSTERS...]. Exits 1 if a command misses its target at 10,000 clusters or more.
import { tempFile } from "../test/support/cli.ts";
import { names, workspace } from "../test/support/live-fleet.ts";
import { figure, printTable } from "./rig.ts";
import { FLOOR, measure } from "./usage.ts";

const TARGET = { clusters: 10_000, timesFloor: 4 };
/** Each figure is the median of this many runs, taken in turn. */
const RUNS = 3;

function dumpOf(size: number): string {
  const { gitRepo, group, bundle, cluster, deployment } = workspace("fleet-default");
  const clusters = names("cluster-", size);
  const items = [
    gitRepo(),
    group(),
    ...clusters.map((name) => cluster(name)),
    ...names("app-", 5).flatMap((app) => [bundle(app), ...clusters.map((name) => deployment(app, name, {}, 10))]),
  ];
  return JSON.stringify({ apiVersion: "v1", kind: "List", items });
}

const rows = [];
for (const size of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, TARGET.clusters]) {
  const dump = dumpOf(size);
  const file = tempFile("dump.json", dump);
  const rollcall = (...args: string[]) => ["dist/rollcall.js", ...args, "-f", file];
  const commands = Object.entries({
    "The floor": () => measure(["-e", FLOOR, file], (output) => output.length === dump.length),
    "compute -o json": () =>
      measure(rollcall("compute", "-o", "json"), (output) => JSON.parse(output).items[0].status.readyClusters === size),
    "status -f": () => measure(rollcall("status"), (output) => output.includes(`${size}/${size} Clusters`)),
  });
  const runs = Array.from({ length: RUNS }, () => commands.map(([, run]) => run()));
  const median = (index: number) => runs.map((run) => run[index]).sort((a, b) => a.seconds - b.seconds)[RUNS >> 1];
  for (const [index, [name]] of commands.entries()) {
    const { seconds, mebibytes } = median(index);
    const ratio = seconds / median(0).seconds;
    const missed = size >= TARGET.clusters && ratio > TARGET.timesFloor;
    if (missed) process.exitCode = 1;
    const verdict = `${figure(ratio)}×${missed ? `, missing ${TARGET.timesFloor}×` : ""}`;
    rows.push([figure(size), figure(dump.length / 1e6), name, seconds.toFixed(2), verdict, figure(mebibytes)]);
  }
}
printTable(["Clusters", "Dump, MB", "Command", "CPU, s", "Of the floor", "Peak memory, MiB"], rows);
