// Offline `compute` on a dump of one GitRepo, to see time and memory grow with the fleet.
// Usage: npm run bench:compute [-- CLUSTERS...]
import { runCli, tempFile } from "../test/support/cli.ts";
import { names, workspace } from "../test/support/live-fleet.ts";
import { figure, printTable } from "./rig.ts";

const { gitRepo, group, bundle, cluster, deployment } = workspace("fleet-default");
const onExit = 'process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';
const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(onExit)}` };

const rows = [];
for (const size of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000]) {
  const clusters = names("cluster-", size);
  const items = [
    gitRepo(),
    group(),
    ...clusters.map((name) => cluster(name)),
    ...names("app-", 5).flatMap((app) => [bundle(app), ...clusters.map((name) => deployment(app, name, {}, 10))]),
  ];
  const dump = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  const file = tempFile("dump.json", dump);
  const startedAt = performance.now();
  const { code, stdout, stderr } = await runCli(["compute", "-f", file, "-o", "json"], { env });
  const seconds = (performance.now() - startedAt) / 1000;
  if (code !== 0 || JSON.parse(stdout).items[0].status.readyClusters !== size)
    throw new Error(`compute failed: ${stderr}`);
  rows.push([size, dump.length / 1e6, seconds, JSON.parse(stderr).maxRSS / 1024].map(figure));
}
printTable(["Clusters", "Dump, MB", "Seconds", "Peak memory, MiB"], rows);
