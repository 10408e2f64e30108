// One GitRepo on many clusters: latency, storms and memory, as ratios to another build in rounds that alternate.
// Usage: npm run bench -- [CLUSTERS...] [--against COMMIT|PROGRAM]... [--rounds N]. Exits 1 if a row exceeds its allowance.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { spawnCli } from "../test/support/cli.ts";
import type { TestSandbox } from "../test/support/sandbox.ts";
import { earlierRelease, FORMAT_2 as RELEASED } from "../test/upgrade/released.ts";
import { drive, figure, median, peakMiB, printTable, startFleetSandbox } from "./rig.ts";

/** Seconds without a status write that count as settled. It exceeds the longest debounce and the GitRepo's write. */
const quietSeconds = (clusters: number) => (clusters <= 200 ? 2 : 4);

/**
 * Gives each round the same start: no roll-up in any status, and agents that have just checked in. The driver's agents
 * checked in long ago, and were they left offline, no change would reach a verdict or the journal.
 */
async function reset(sandbox: TestSandbox): Promise<void> {
  for (const kind of ["Cluster", "ClusterGroup", "Bundle", "GitRepo"]) {
    const agent = kind === "Cluster" ? { lastSeen: new Date().toISOString() } : undefined;
    const all = { apiVersion: "fleet.cattle.io/v1alpha1", kind, metadata: { namespace: "fleet-default" } };
    for (const object of await sandbox.list(all)) await sandbox.patch(object, { status: { agent, summary: null } });
  }
}

async function measure(sandbox: TestSandbox, clusters: number, program: string | undefined) {
  await reset(sandbox);
  const rollcall = spawnCli(["run", "--write"], { kubeconfig: sandbox.kubeconfig, program });
  try {
    const flags = ["--pid", rollcall.pid, "--quiet", quietSeconds(clusters)];
    const settle = await drive(sandbox, clusters, "settle", ...flags);
    // The driver pauses for a quarter of this between changes, which must be long enough for each to stand alone.
    const single = await drive(sandbox, clusters, "single", "--k", 10, "--pid", rollcall.pid, "--quiet", 4);
    const storm = await drive(sandbox, clusters, "storm", ...flags);
    return { settle, single, storms: [storm.toNotReady, storm.toReady], memory: peakMiB(rollcall.pid) };
  } finally {
    const { stderr } = await rollcall.stop();
    for (const warning of stderr.match(/(warning|error): .*/g) ?? []) console.log(warning);
  }
}

type Round = Awaited<ReturnType<typeof measure>>;

const latest = (lags: Record<string, number>) => Math.max(...Object.values(lags));
const shown = (plural: string) => (round: Round) => round.single.latencyMs[plural].p50;
const inStorm =
  (of: (storm: Round["storms"][number]) => number) =>
  ({ storms }: Round) =>
    (of(storms[0]) + of(storms[1])) / 2;

const ROWS: [row: string, of: (round: Round) => number, allowance?: number][] = [
  ["One change shows on the Bundle, ms", shown("bundles"), 1.3],
  ["… on the GitRepo", shown("gitrepos"), 1.3],
  ["… on the Cluster", shown("clusters"), 1.3],
  ["… on the ClusterGroup", shown("clustergroups"), 1.3],
  ["Storm: last write until all is right, ms", inStorm(({ lagMs }) => latest(lagMs)), 1.3],
  ["Storm: API server CPU, s", inStorm(({ apiserver }) => apiserver.cpuSeconds), 1.15],
  ["Storm: own CPU, s", inStorm(({ controller }) => controller.cpuSeconds), 1.1],
  ["Peak resident memory, MiB", ({ memory }) => memory, 1.2],
  ["From a cold start until right, ms", ({ settle }) => latest(settle.correctAfterMs)],
];

/** `builds` are this one, the one that the allowances apply to, and any others. */
function report(clusters: number, names: string[], builds: Round[][]): void {
  const medians = (of: (round: Round) => number) => builds.map((rounds) => median(rounds.map(of)));
  console.log(`${clusters} clusters × 5 bundles × 10 resources, medians of ${builds[0].length} rounds\n`);
  printTable(
    ["Row", ...names, "Ratio", "Allowed", "Met"],
    ROWS.map(([row, of, allowance]) => {
      const values = medians(of);
      const ratio = values[0] / values[1];
      if (allowance && !(ratio <= allowance)) process.exitCode = 1;
      const verdict = allowance ? [`${allowance}×`, ratio <= allowance ? "yes" : "NO"] : ["", ""];
      return [row, ...values.map(figure), `${ratio.toFixed(2)}×`, ...verdict];
    }),
  );
  const counted = builds.flat().flatMap(({ single, storms }) => [single, ...storms]);
  const requests = [...new Set(counted.flatMap(({ requests }) => Object.keys(requests)))].sort();
  printTable(
    ["API requests for a single change; a storm (the driver's included)", ...names],
    requests.map((name) => {
      const single = medians(({ single }) => (single.requests[name] ?? 0) / single.flips);
      const storm = medians(inStorm(({ requests }) => requests[name] ?? 0));
      return [name, ...single.map((count, build) => `${figure(count)}; ${figure(storm[build])}`)];
    }),
  );
}

async function programOf(other: string): Promise<string> {
  return existsSync(other) ? resolve(other) : join((await earlierRelease(other)).home, "dist/rollcall.js");
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    against: { type: "string", multiple: true, default: [RELEASED] },
    rounds: { type: "string", default: "5" },
  },
});
const sizes = positionals.length > 0 ? positionals.map(Number) : [100, 1000];
const rounds = Number(values.rounds);
if (![...sizes, rounds].every((count) => Number.isInteger(count) && count > 0)) {
  throw new Error("The numbers of clusters and of rounds must be whole and above zero.");
}
const programs: (string | undefined)[] = [undefined];
for (const other of values.against) programs.push(await programOf(other));

for (const clusters of sizes) {
  const sandbox = await startFleetSandbox();
  try {
    await drive(sandbox, clusters, "seed");
    const builds = programs.map((): Round[] => []);
    for (let round = 0; round < rounds; round++) {
      // The order turns round, since the server grows slower or warmer as the run goes on.
      const order = round % 2 === 0 ? [...programs.keys()] : [...programs.keys()].reverse();
      for (const build of order) builds[build].push(await measure(sandbox, clusters, programs[build]));
    }
    report(clusters, ["This build", ...values.against], builds);
  } finally {
    await sandbox.stop();
  }
}
