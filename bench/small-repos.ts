// Many GitRepos of one Bundle each on ten clusters, against a tenth as many and against one GitRepo with as many
// deployments. Usage: npm run bench small-repos [-- REPOS]. Exits 1 if a target is missed.
import pLimit from "p-limit";
import { readiness } from "../test/support/live-fleet.ts";
import type { Json, TestSandbox } from "../test/support/sandbox.ts";
import { cpuSeconds, figure, peakMiB, printTable, printTargets, startRollcall, untilIdle } from "./rig.ts";
import { followParents, objectsOf, RESOURCES, type Shape, startSeeded } from "./shapes.ts";

const FLOOR_WRITES = 200;
const repos = Number(process.argv[2] ?? 1000);

/** Seconds: of the clock, as `work` gives them, and of each side's CPU until Rollcall is idle again. */
async function costOf(sandbox: TestSandbox, pid: number, work: () => Promise<number>, since = cpuSeconds(pid)) {
  const serverBefore = cpuSeconds(sandbox.apiServer.pid);
  const time = (await work()) / 1000;
  await untilIdle(pid, sandbox);
  return { time, server: cpuSeconds(sandbox.apiServer.pid) - serverBefore, own: cpuSeconds(pid) - since };
}

async function measure(shape: Shape, withStorm: boolean) {
  const { parents, deployments } = objectsOf(shape);
  const sandbox = await startSeeded([...parents, ...deployments]);
  const stop = new AbortController();
  try {
    const lags = await followParents(sandbox, stop.signal);
    const untilReady = async (count: number) => Math.max(...(await lags(performance.now(), count)));
    const flip = (object: Json, ready: boolean) =>
      sandbox.patch(object, readiness(ready, RESOURCES)).then(() => undefined);

    const first = startRollcall(sandbox);
    const cold = await costOf(sandbox, first.pid, () => untilReady(deployments.length), 0);
    await first.stop();
    // A restart rebuilds every target as a resync does, but without its pauses.
    const second = startRollcall(sandbox, first.home);
    const resync = await costOf(sandbox, second.pid, () => untilIdle(second.pid, sandbox), 0);

    const limit = pLimit(16);
    const storm = withStorm
      ? await costOf(sandbox, second.pid, async () => {
          await Promise.all(deployments.map((object) => limit(flip, object, false)));
          return untilReady(0);
        })
      : undefined;
    const memory = peakMiB(second.pid);
    await second.stop();

    const serverBefore = cpuSeconds(sandbox.apiServer.pid);
    for (let n = 0; n < FLOOR_WRITES; n++) await flip(deployments[0], n % 2 === 0);
    const agents = ((cpuSeconds(sandbox.apiServer.pid) - serverBefore) / FLOOR_WRITES) * deployments.length;
    return { shape, cold, resync, storm, memory, agents };
  } finally {
    stop.abort();
    await sandbox.stop();
  }
}

const few = await measure({ repos: repos / 10, bundles: 1, clusters: 10 }, true);
const many = await measure({ repos, bundles: 1, clusters: 10 }, true);
const one = await measure({ repos: 1, bundles: 5, clusters: repos * 2 }, false);

const PHASES = { cold: "Cold start", resync: "Resync", storm: "Storm" };
const MEASURES = { time: "time", server: "server CPU", own: "own CPU" };
printTable(
  ["Seconds: time / server CPU / own CPU", ...Object.values(PHASES), "Peak MiB"],
  [few, many, one].map((result) => [
    `${result.shape.repos} GitRepos × ${result.shape.bundles} bundles × ${result.shape.clusters} clusters`,
    ...Object.keys(PHASES).map((phase) =>
      Object.values<number>(result[phase] ?? {})
        .map(figure)
        .join(" / "),
    ),
    figure(result.memory),
  ]),
);
const ratios = (phases: string[], measures: string[], floor: Json, against: string, target: number) =>
  phases.flatMap((phase) =>
    measures.map((measure) => ({
      row: `${PHASES[phase]}, ${MEASURES[measure]}, against ${against}`,
      score: many[phase][measure] / floor[phase][measure],
      target,
    })),
  );
printTargets([
  ...ratios(["cold", "resync"], ["time", "server"], one, "one GitRepo", 3),
  ...ratios(["cold", "resync"], ["time", "server", "own"], few, "a tenth", 12),
  ...ratios(["storm"], ["server", "own"], few, "a tenth", 12),
  {
    row: `Storm, own CPU, against the agents' ${figure(many.agents)} s`,
    score: (many.storm?.own ?? 0) / many.agents,
    target: 0.7,
  },
]);
