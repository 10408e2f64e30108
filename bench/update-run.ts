// What one pass over a staged update run costs, as the run grows. Requests are counted where they are sent.
// Usage: npm run bench update-run [-- CLUSTERS...]
import { subscribe } from "node:diagnostics_channel";
import { join, resolve } from "node:path";
import { createCluster } from "../lib/adapters/kube/cluster.ts";
import { connectByKubeconfig } from "../lib/adapters/kube/kubeconfig.ts";
import { MemoryStore } from "../lib/adapters/memory/store.ts";
import { refOf } from "../lib/core/objects.ts";
import { upsert } from "../lib/core/values.ts";
import { systemClock } from "../lib/engine/clock.ts";
import { encodeMessage } from "../lib/engine/message.ts";
import { select } from "../lib/engine/selection.ts";
import { createWorker } from "../lib/engine/worker.ts";
import { updateRun } from "../lib/systems/kubefleet/index.ts";
import { conditionOf, hub, reported, stage } from "../test/support/kubefleet.ts";
import { names, seed } from "../test/support/live-fleet.ts";
import { type Json, startTestSandbox } from "../test/support/sandbox.ts";
import { figure, printTable } from "./rig.ts";

const crds = [join(resolve(process.env.ROLLCALL_SHARED ?? "../shared"), "crds", "kubefleet.yaml")];
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 100, 1000];
const CONCURRENCY = 5;

const fixedReads = new Map<string, number>();
const requests = { reads: 0, writes: 0 };
subscribe("http.client.request.start", ({ request }: Json) => {
  if (request.getHeader("user-agent") === "rollcall") requests[request.method === "GET" ? "reads" : "writes"]++;
});

const sandbox = await startTestSandbox({ crds });
const cluster = createCluster(connectByKubeconfig(sandbox));

/** One message for one worker with an empty store, so that nothing is saved by a cache. */
async function pass(run: Json): Promise<string[]> {
  const problems: string[] = [];
  const worker = createWorker({
    system: updateRun,
    selection: select([updateRun], { write: ["update-run"] }),
    cluster,
    store: new MemoryStore(),
    clock: systemClock,
    report: ({ level, message }) => level !== "info" && problems.push(message),
  });
  const messages = encodeMessage(updateRun.name, { target: refOf(run), rebuild: false, changed: [] });
  Object.assign(requests, { reads: 0, writes: 0 });
  const startedAt = performance.now();
  await worker(messages.map((message) => ({ ...message, id: "1" })));
  if (problems.length > 0) throw new Error(problems.join("\n"));
  return [requests.reads, requests.writes, Math.round(performance.now() - startedAt)].map(figure);
}

/** The run's first stage takes a few clusters at a time; a second run then takes all the others at once. */
async function measure(size: number): Promise<string[][]> {
  const web = hub(`run-${size}`);
  const clusters = names("cluster-", size);
  const [narrow, wide] = [web.run(), web.run({ stagedRolloutStrategyName: "wide" }, `wide-${size}`)];
  const strategy = (maxConcurrency: number | string) => web.strategy(stage("prod", { maxConcurrency }));
  const envs = Object.fromEntries(clusters.map((name) => [name, "prod"]));
  await seed(sandbox, [
    ...web.scheduled(envs),
    strategy(CONCURRENCY),
    { ...strategy("100%"), metadata: { name: "wide" } },
    narrow,
    wide,
  ]);

  const rows: string[][] = [];
  /** `starts` is how many bindings the pass writes. It reads the run once more before each. */
  async function record(what: string, run: Json, started: number, succeeded: number, starts = 0) {
    const figures = await pass(run);
    const reads = requests.reads - starts;
    if (upsert(fixedReads, what, () => reads) !== reads)
      throw new Error(`The reads of "${what}" depend on the number of clusters`);
    const stored = await sandbox.get(run);
    const having = (type: string) =>
      stored.status.stagesStatus[0].clusters.filter((entry: Json) => conditionOf(entry, type)).length;
    if (having("Started") !== started || having("Succeeded") !== succeeded)
      throw new Error(`"${what}" did not do that`);
    rows.push([figure(size), what, ...figures, figure(JSON.stringify(stored).length / 1000)]);
  }
  async function agentsReport() {
    const bindings = await sandbox.list(web.binding(""), `kubernetes-fleet.io/parent-CRP=run-${size}`);
    await seed(
      sandbox,
      bindings.flatMap((binding) => reported(binding) ?? []),
    );
  }

  await record("initialize", narrow, 0, 0);
  await pass(narrow);
  await record("nothing to do", narrow, CONCURRENCY, 0);
  await agentsReport();
  await record(`finish ${CONCURRENCY}, start ${CONCURRENCY}`, narrow, 2 * CONCURRENCY, CONCURRENCY, CONCURRENCY);
  await pass(wide);
  await record("start all the rest", wide, size, 0, size - 2 * CONCURRENCY);
  await agentsReport();
  await record("finish all", wide, size, size);
  return rows;
}

try {
  if (!sizes.every((size) => size >= 2 * CONCURRENCY)) throw new Error(`Give sizes of at least ${2 * CONCURRENCY}`);
  const rows: string[][] = [];
  for (const size of sizes.toSorted((a, b) => a - b)) {
    console.error(`${size} clusters`);
    rows.push(...(await measure(size)));
  }
  printTable(["Clusters", "Pass", "Reads", "Writes", "Milliseconds", "Run, KB"], rows);
} finally {
  await sandbox.stop();
}
