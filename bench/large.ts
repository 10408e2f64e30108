// One GitRepo of 5 bundles on very many clusters: memory, and how soon one change reaches its Bundle.
// Usage: npm run bench large [-- CLUSTERS]. Exits 1 if a target is missed.
import { createCluster } from "../lib/adapters/kube/cluster.ts";
import { connectByKubeconfig } from "../lib/adapters/kube/kubeconfig.ts";
import { BUNDLE_DEPLOYMENT } from "../lib/systems/fleet/kinds.ts";
import { readiness } from "../test/support/live-fleet.ts";
import type { Json } from "../test/support/sandbox.ts";
import { figure, median, peakMiB, printTable, printTargets, startRollcall, untilIdle } from "./rig.ts";
import { followParents, objectsOf, PARENTS, RESOURCES, startSeeded } from "./shapes.ts";

const CHANGES = 10;
const clusters = Number(process.argv[2] ?? 10_000);
const { parents, deployments } = objectsOf({ repos: 1, bundles: 5, clusters });
const sandbox = await startSeeded([...parents, ...deployments]);
const api = createCluster(connectByKubeconfig(sandbox));
const stop = new AbortController();
const flip = ({ metadata }: Json, ready: boolean) =>
  api.patch(BUNDLE_DEPLOYMENT, metadata, readiness(ready, RESOURCES), "status");

/** Twice the time of a GET and of a write until its event, as the load driver's floors have it. */
async function hopMs(): Promise<number> {
  const [object] = deployments;
  const { namespace, resourceVersion = "" } = (await flip(object, true)).metadata;
  let arrived = () => {};
  const options = { namespace, resourceVersion, timeoutSeconds: 600, signal: stop.signal };
  void api.watch(BUNDLE_DEPLOYMENT, options, ({ type }) => type === "MODIFIED" && arrived());
  const [gets, writes]: number[][] = [[], []];
  for (let n = 0; n < 200; n++) {
    const startedAt = performance.now();
    await api.get(BUNDLE_DEPLOYMENT, object.metadata);
    const sentAt = performance.now();
    const event = new Promise<number>((resolve) => {
      arrived = () => resolve(performance.now());
    });
    await flip(object, n % 2 === 1);
    gets.push(sentAt - startedAt);
    writes.push((await event) - sentAt);
  }
  return 2 * (median(gets) + median(writes));
}

try {
  const lags = await followParents(sandbox, stop.signal);
  const rollcall = startRollcall(sandbox);
  const coldStart = await lags(performance.now(), deployments.length);
  const samples: number[][] = [];
  for (let n = 0; n < CHANGES; n++) {
    await untilIdle(rollcall.pid, sandbox);
    const [ready, since] = [n % 2 === 1, performance.now()];
    await flip(deployments[((n >> 1) * 7919) % deployments.length], ready);
    samples.push(await lags(since, deployments.length - (ready ? 0 : 1)));
  }
  const memory = peakMiB(rollcall.pid);
  for (const warning of (await rollcall.stop()).stderr.match(/(warning|error): .*/g) ?? []) console.log(warning);
  const medians = PARENTS.map((_, kind) => median(samples.map((sample) => sample[kind])));
  const hop = await hopMs();

  printTable(
    [`Milliseconds until right, ${figure(clusters)} clusters`, ...PARENTS.map(({ kind }) => kind)],
    [
      ["Cold start", ...coldStart.map(figure)],
      [`One change, median of ${CHANGES}`, ...medians.map(figure)],
    ],
  );
  printTargets([
    { row: `One change on its Bundle, against a hop of ${figure(hop)} ms`, score: medians[0] / hop, target: 4 },
    { row: `Peak memory of ${figure(memory)} MiB, against 500`, score: memory / 500, target: 1 },
  ]);
} finally {
  stop.abort();
  await sandbox.stop();
}
