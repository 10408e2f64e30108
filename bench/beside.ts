// Rollcall beside Fleet's controller, as multiples of that controller alone in the same run. Exits 1 if a target is missed.
// Usage: npm run bench beside -- [--command 'PROGRAM ARGS'] [--clusters 100] [--rounds 3] [--flips 6]
//          [--modes mending,takeover] [--no-checks]
// The command gets KUBECONFIG and METRICS_PORT; see test/support/other-controller.ts. Without one the stand-in runs.
import { parseArgs } from "node:util";
import { startOtherController } from "../test/support/other-controller.ts";
import type { Json } from "../test/support/sandbox.ts";
import { check } from "./beside-checks.ts";
import { inMode, MODES, type Mode } from "./beside-rig.ts";
import { checkIn, cpuSeconds, drive, figure, median, peakMiB, printTable, startFleetSandbox } from "./rig.ts";

const { values: flags } = parseArgs({
  options: {
    command: { type: "string" },
    clusters: { type: "string", default: "100" },
    rounds: { type: "string", default: "3" },
    flips: { type: "string", default: "6" },
    modes: { type: "string", default: "mending,takeover" },
    "no-checks": { type: "boolean" },
  },
});
const command = flags.command ?? process.env.ROLLCALL_OTHER_CONTROLLER;
const clusters = Number(flags.clusters);
const unknown = flags.modes.split(",").find((mode) => !MODES.includes(mode as Mode));
if (unknown !== undefined) throw new Error(`There is no mode "${unknown}". Choose from mending and takeover.`);
const modes = MODES.filter((mode) => mode === "alone" || flags.modes.split(",").includes(mode));

const sandbox = await startFleetSandbox();
await drive(sandbox, clusters, "seed");
await checkIn(sandbox);
const other = await startOtherController(sandbox, command);

function measure(mode: Mode) {
  return inMode(sandbox, mode, async (start) => {
    const rollcall = await start("fleet-default");
    const pids = [other.pid, ...(rollcall ? [rollcall.pid] : [])];
    const watched = [...pids.flatMap((pid) => ["--pid", pid]), "--timeout", 600];
    const single = await drive(sandbox, clusters, "single", "--k", flags.flips, ...watched);
    const before = pids.map(cpuSeconds);
    const { toNotReady, toReady } = await drive(sandbox, clusters, "storm", ...watched);
    const [otherCpu, ownCpu = otherCpu] = pids.map((pid, index) => (cpuSeconds(pid) - before[index]) / 2);
    const inStorm = (of: (direction: Json) => number) => (of(toNotReady) + of(toReady)) / 2;
    const sum = (requests: Json, pattern: RegExp) =>
      Object.keys(requests).reduce((total, name) => total + (pattern.test(name) ? requests[name] : 0), 0);
    const shown = (plural: string): number => single.latencyMs[plural].p50;
    const result = {
      bundle: shown("bundles"),
      gitRepo: shown("gitrepos"),
      cluster: shown("clusters"),
      group: shown("clustergroups"),
      lag: inStorm(({ lagMs }) => Math.max(...Object.values<number>(lagMs))) / 1000,
      serverCpu: inStorm(({ apiserver }) => apiserver.cpuSeconds),
      otherCpu,
      ownCpu,
      conflicts: inStorm(({ requests }) => sum(requests, / 409$/)),
      yields: rollcall?.stderr.match(/keeps replacing/g)?.length ?? 0,
      memory: peakMiB(rollcall?.pid ?? other.pid),
    };
    console.error(mode, JSON.stringify({ ...result, single: single.requests, storm: toNotReady.requests }));
    return result;
  });
}

type Measured = Awaited<ReturnType<typeof measure>>;
/** `ratio` is the most that a row may be of Fleet alone, and `most` the most that it may be. */
const ROWS: { row: string; key: keyof Measured; ratio?: (mode: Mode) => number; most?: number }[] = [
  { row: "One change shows on the Bundle, ms", key: "bundle", ratio: () => 0.35 },
  { row: "… on the GitRepo", key: "gitRepo", ratio: () => 0.1 },
  { row: "… on the Cluster", key: "cluster", ratio: () => 1.4 },
  { row: "… on the ClusterGroup", key: "group", ratio: () => 1.4 },
  { row: "Storm: last write until all is right, s", key: "lag", ratio: () => 0.7 },
  { row: "Storm: API server CPU, s", key: "serverCpu", ratio: (mode) => (mode === "takeover" ? 1.5 : 1.25) },
  { row: "Storm: Rollcall's CPU (alone: Fleet's), s", key: "ownCpu", ratio: () => 1.2 },
  { row: "Storm: Fleet's CPU, s", key: "otherCpu" },
  { row: "Storm: conflicts", key: "conflicts" },
  { row: "Objects yielded, in all rounds", key: "yields", most: 0 },
  { row: "Rollcall's peak MiB (alone: Fleet's)", key: "memory", most: 130 },
];
/** The targets are set for this size. */
const isJudged = clusters === 100;

function verdict(isMet: boolean): string {
  if (!isMet) process.exitCode = 1;
  return isMet ? "" : " MISSED";
}

function printSpeeds(rounds: Map<Mode, Measured[]>): void {
  const rows = ROWS.map(({ row, key, ratio, most }) => {
    const valueIn = (mode: Mode) => {
      const values = (rounds.get(mode) ?? []).map((result) => result[key]);
      return key === "yields" ? values.reduce((a, b) => a + b, 0) : median(values);
    };
    const cells = modes.slice(1).map((mode) => {
      const [value, score] = [valueIn(mode), valueIn(mode) / valueIn("alone")];
      if (ratio)
        return `${figure(value)}, ${score.toFixed(2)}×${isJudged ? ` of ${ratio(mode)}${verdict(score <= ratio(mode))}` : ""}`;
      return figure(value) + verdict(most === undefined || value <= most || (key === "memory" && !isJudged));
    });
    return [row, figure(valueIn("alone")), ...cells];
  });
  printTable(["Row", "Fleet alone", ...modes.slice(1)], rows);
}

type Checked = Awaited<ReturnType<typeof check>>;

function printChecks([alone, ...beside]: Checked[]): void {
  const row = (name: string, of: (result: Checked) => number, most: number) => {
    const shown = (result: Checked) => (of(result) === Infinity ? "stays stale" : figure(of(result)));
    return [name, shown(alone), ...beside.map((result) => shown(result) + verdict(of(result) <= most))];
  };
  printTable(
    ["Check", "Fleet alone", ...modes.slice(1)],
    [
      row("Drift shows on the Cluster and its group, ms", ({ drift }) => drift, 2000),
      row("… a missing resource", ({ missing }) => missing, 2000),
      row("… a failed apply", ({ failedApply }) => failedApply, 2000),
      row(
        "Rollouts whose BundleDeployments differ from Fleet alone's",
        ({ steps }) => Number(steps !== alone.steps),
        0,
      ),
      row("Rounds with a wrong fleet_bundle_ready, Rollcall 1 s late", ({ gauges }) => gauges, 0),
      row("Objects written at rest, across a restart", ({ writesAtRest }) => writesAtRest, 0),
      row("Kills that leave a status too ready", ({ tooReady }) => tooReady, 0),
      row("Objects yielded", ({ yields }) => yields, 0),
    ],
  );
}

try {
  await drive(sandbox, clusters, "settle", "--pid", other.pid, "--timeout", 600);
  const rounds = new Map(modes.map((mode) => [mode, [] as Measured[]]));
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const mode of modes) rounds.get(mode)?.push(await measure(mode));
  }
  console.log(
    command ? `Fleet is: ${command}` : "No --command was given, so Fleet is the STAND-IN. Its speed is not Fleet's.",
  );
  console.log("Not like for like: Fleet also does targeting, and delays each GitRepo update by 3 s on purpose.");
  console.log(`${clusters} clusters × 5 bundles × 10 resources, medians of ${flags.rounds} alternating rounds\n`);
  if (Number(flags.rounds) > 0) printSpeeds(rounds);
  if (!flags["no-checks"]) {
    const results: Checked[] = [];
    for (const mode of modes) {
      results.push(await check(sandbox, mode, other));
      console.error(mode, JSON.stringify({ ...results.at(-1), steps: undefined }));
    }
    printChecks(results);
  }
} finally {
  await other.stop();
  await sandbox.stop();
}
