// One GitRepo on many clusters: latency, storms and memory, as multiples of floors measured in the same run.
// Usage: npm run bench [-- CLUSTERS...]. Exits 1 if a target is missed.
import { checkIn, drive, figure, peakMiB, printTable, startFleetSandbox, startRollcall } from "./rig.ts";

async function measure(clusters: number) {
  const sandbox = await startFleetSandbox();
  try {
    await drive(sandbox, clusters, "seed");
    await checkIn(sandbox);
    const rollcall = startRollcall(sandbox);
    const watched = ["--pid", rollcall.pid];
    const settle = await drive(sandbox, clusters, "settle", ...watched);
    const single = await drive(sandbox, clusters, "single", "--k", 10, ...watched);
    const storm = await drive(sandbox, clusters, "storm", ...watched);
    const memory = peakMiB(rollcall.pid);
    const { stderr } = await rollcall.stop();
    for (const warning of stderr.match(/(warning|error): .*/g) ?? []) console.log(warning);
    return { settle, single, storm, memory, floors: await drive(sandbox, clusters, "floors") };
  } finally {
    await sandbox.stop();
  }
}

function report(clusters: number, { settle, single, storm, memory, floors }: Awaited<ReturnType<typeof measure>>) {
  const hop = 2 * (floors.writeToEventMs.p50 + floors.get.ms.p50);
  const repo = hop + floors.patchGitRepo.ms.p50;
  const agents = (clusters * 5 * floors.patchStatus.apiserverCpuMsEach) / 1000;
  const latest = (lags: Record<string, number>) => Math.max(...Object.values(lags));
  const inStorm = (of: (direction: typeof storm.toReady) => number) => (of(storm.toNotReady) + of(storm.toReady)) / 2;
  const shown = (plural: string): number => single.latencyMs[plural].p50;

  // Fleet's own figures and our targets, at 100 and at 1,000 clusters.
  const rows = [
    {
      row: "One change shows on the Bundle",
      value: shown("bundles"),
      unit: "ms",
      floor: hop,
      fleet: [11.5, 79],
      target: [2, 2.5],
    },
    {
      row: "… on the GitRepo",
      value: shown("gitrepos"),
      unit: "ms",
      floor: repo,
      fleet: [13.9, 4.5],
      target: [1.7, 1.7],
    },
    { row: "… on the Cluster", value: shown("clusters"), unit: "ms", floor: hop, fleet: [1, 1], target: [1.5, 1.5] },
    {
      row: "… on the ClusterGroup",
      value: shown("clustergroups"),
      unit: "ms",
      floor: hop,
      fleet: [1.4, 3.2],
      target: [3, 3],
    },
    {
      row: "Storm: until all status is right",
      value: inStorm((s) => latest(s.lagMs)),
      unit: "ms",
      floor: repo,
      fleet: [21.5, 10],
      target: [5, 4],
    },
    {
      row: "Storm: API server CPU",
      value: inStorm((s) => s.apiserver.cpuSeconds),
      unit: "s",
      floor: agents,
      fleet: [2.4, 2.1],
      target: [1.3, 1.5],
    },
    {
      row: "Storm: own CPU",
      value: inStorm((s) => s.controller.cpuSeconds),
      unit: "s",
      floor: agents,
      fleet: [0.7, 1.2],
      target: [0.5, 0.5],
    },
    { row: "Peak resident memory", value: memory, unit: "MiB", fleet: [142, 583], target: [130, 200] },
  ];
  const size = [100, 1000].indexOf(clusters);
  console.log(`${clusters} clusters × 5 bundles × 10 resources`);
  console.log(`Floors: hop ${figure(hop)} ms, repo ${figure(repo)} ms, agents ${figure(agents)} s.`);
  console.log(`Cold start: all right after ${figure(latest(settle.correctAfterMs) / 1000)} s.\n`);
  printTable(
    ["Row", "Rollcall", "Fleet", "Target", "Met"],
    rows.map(({ row, value, unit, floor, fleet, target }) => {
      const score = value / (floor ?? 1);
      const withUnit = (number?: number) => (number === undefined ? "" : floor ? `${number}×` : `${number} ${unit}`);
      if (score > target[size]) process.exitCode = 1;
      const ours = `${figure(value)} ${unit}${floor ? `, ${score.toFixed(2)}×` : ""}`;
      return [
        row,
        ours,
        withUnit(fleet[size]),
        withUnit(target[size]),
        size < 0 ? "" : score > target[size] ? "NO" : "yes",
      ];
    }),
  );
  const { toNotReady, toReady } = storm;
  const requests = Object.keys({ ...single.requests, ...toNotReady.requests, ...toReady.requests }).sort();
  printTable(
    ["API requests, the driver's included", "Per single change", "Per storm"],
    requests.map((name) => [
      name,
      figure((single.requests[name] ?? 0) / single.flips),
      figure(inStorm((s) => s.requests[name] ?? 0)),
    ]),
  );
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000];
for (const clusters of sizes) report(clusters, await measure(clusters));
console.log("Fleet's figures are not like for like: see docs/performance.md.");
