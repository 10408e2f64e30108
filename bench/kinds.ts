// `status` on a dump of Argo CD Applications beside a bare parse and print, and `run` watching as many.
// Usage: npm run bench kinds [-- status|run]. Exits 1 if a target is missed.
import pLimit from "p-limit";
import { spawnCli, tempFile } from "../test/support/cli.ts";
import { application, applicationSet, crdOf, DEGRADED } from "../test/support/kinds.ts";
import { startTestSandbox } from "../test/support/sandbox.ts";
import { cpuSeconds, figure, median, peakMiB, printTable, printTargets, untilIdle } from "./rig.ts";
import { FLOOR, measure } from "./usage.ts";

const [SMALL, LARGE] = [1_000, 10_000];
const CLUSTERS = 100;
const RUNS = 3;
const MAX_MIB = 300;

/** Each set has an Application on every cluster. One cluster in fifty is broken. */
function fleetOf(size: number) {
  const sets = Array.from({ length: size / CLUSTERS }, (_, index) => applicationSet(`set-${index}`));
  const appsOf = ({ metadata: { name } }: (typeof sets)[number]) =>
    Array.from({ length: CLUSTERS }, (_, index) =>
      application(`${name}-c${index}`, `c${index}`, index % 50 ? {} : DEGRADED, name),
    );
  return { sets, appsOf };
}

function measureStatus(size: number) {
  const { sets, appsOf } = fleetOf(size);
  const dump = JSON.stringify({ apiVersion: "v1", kind: "List", items: [...sets, ...sets.flatMap(appsOf)] });
  const file = tempFile("dump.json", dump);
  const runs = Array.from({ length: RUNS }, () => [
    measure(["-e", FLOOR, file], (output) => output.length === dump.length),
    measure(["dist/rollcall.js", "status", "-f", file], (output) =>
      output.includes(`${size * 0.98}/${size} Applications`),
    ),
  ]);
  const [floor, status] = [0, 1].map((index) => median(runs.map((run) => run[index].seconds)));
  return { size, megabytes: dump.length / 1e6, floor, status };
}

async function measureRun(size: number) {
  const crds = [application(""), applicationSet("")].map((one) => tempFile("crd.yaml", crdOf(one)));
  const sandbox = await startTestSandbox({ crds });
  try {
    const { sets, appsOf } = fleetOf(size);
    const limit = pLimit(8);
    for (const set of await sandbox.applyAll(sets)) {
      const ownerReferences = [
        { apiVersion: set.apiVersion, kind: set.kind, name: set.metadata.name, uid: set.metadata.uid },
      ];
      await Promise.all(
        appsOf(set).map((app) =>
          limit(() => sandbox.apply({ ...app, metadata: { ...app.metadata, ownerReferences } })),
        ),
      );
    }
    const run = spawnCli(["run"], { kubeconfig: sandbox.kubeconfig });
    await run.logged(new RegExp(`watching ${size + sets.length} targets`));
    await untilIdle(run.pid, sandbox);
    const seconds = cpuSeconds(run.pid);
    await sandbox.patch(application("set-0-c1"), { status: { conditions: [{ type: "SyncError", message: "late" }] } });
    await run.logged(/set-0-c1 is failed/);
    const mebibytes = peakMiB(run.pid);
    await run.stop();
    return { size, seconds, mebibytes };
  } finally {
    await sandbox.stop();
  }
}

const wanted = (name: string) => process.argv.length < 3 || process.argv.includes(name);
const targets = [];
if (wanted("status")) {
  const [small, large] = [measureStatus(SMALL), measureStatus(LARGE)];
  printTable(
    ["Applications", "Dump, MB", "Parse and print, CPU s", "status -f, CPU s"],
    [small, large].map(({ size, megabytes, floor, status }) => [
      figure(size),
      figure(megabytes),
      floor.toFixed(2),
      status.toFixed(2),
    ]),
  );
  targets.push(
    { row: "status -f, of a bare parse and print", score: large.status / large.floor, target: 5 },
    { row: "status -f, at ten times the objects", score: large.status / small.status, target: 12 },
  );
}
if (wanted("run")) {
  const [small, large] = [await measureRun(SMALL), await measureRun(LARGE)];
  printTable(
    ["Applications", "run: first pass over all, CPU s", "Peak memory, MiB"],
    [small, large].map(({ size, seconds, mebibytes }) => [figure(size), seconds.toFixed(1), figure(mebibytes)]),
  );
  targets.push(
    { row: `run, peak memory of ${MAX_MIB} MiB`, score: large.mebibytes / MAX_MIB, target: 1 },
    { row: "run, at ten times the objects", score: large.seconds / small.seconds, target: 12 },
  );
}
printTargets(targets);
