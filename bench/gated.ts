// Gated Deployments in one namespace: ten times as many may cost at most twelve times the CPU.
// Usage: npm run bench gated [-- --offline] [-- SMALL LARGE]. Exits 1 if a figure misses that.
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { createCluster } from "../lib/adapters/kube/cluster.ts";
import { connectByKubeconfig } from "../lib/adapters/kube/kubeconfig.ts";
import { DEPLOYMENT, POD, REPLICA_SET } from "../lib/systems/rollout/kinds.ts";
import { spawnCli, tempFile } from "../test/support/cli.ts";
import { names } from "../test/support/live-fleet.ts";
import { deployment, NOT_READY, pod, replicaSet } from "../test/support/rollout.ts";
import { type Json, startTestSandbox } from "../test/support/sandbox.ts";
import { cpuSeconds, figure, printTable } from "./rig.ts";

const ALLOWED_PER_TENFOLD = 12;
const TIMEOUT_MS = 600_000;
const REPORT_CPU = 'process.on("exit",()=>console.error(JSON.stringify(process.cpuUsage())))';

type Costs = Record<string, number>;

/** The CPU seconds of a command whose JSON must say `Settled` once for each workload. */
function commandCost(size: number, ...args: string[]): number {
  const preload = `--import=data:text/javascript,${encodeURIComponent(REPORT_CPU)}`;
  const options = { encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  const { stdout, stderr } = spawnSync(process.execPath, [preload, "dist/rollcall.js", ...args, "-o", "json"], options);
  const settled = JSON.parse(stdout).items.filter((item: Json) => (item.state ?? reasonOf(item)) === "Settled");
  if (settled.length !== size) throw new Error(`${args[0]} settled ${settled.length} of ${size}: ${stderr}`);
  const { user, system } = JSON.parse(stderr.trim().split("\n").at(-1));
  return (user + system) / 1e6;
}

function reasonOf({ status }: Json): string | undefined {
  return status?.conditions?.find(({ type }: Json) => type === "RolloutSettled")?.reason;
}

function offlineCosts(size: number): Costs {
  const items = names("app-", size).flatMap((name) => {
    const set = replicaSet(deployment(name));
    return [deployment(name), set, pod(set)];
  });
  const file = tempFile("dump.json", { apiVersion: "v1", kind: "List", items });
  return { "status -f": commandCost(size, "status", "-f", file), compute: commandCost(size, "compute", "-f", file) };
}

async function liveCosts(size: number): Promise<Costs> {
  const sandbox = await startTestSandbox({ crds: [] });
  const api = createCluster(connectByKubeconfig(sandbox));
  const stop = new AbortController();
  const limit = pLimit(16);
  const forEach = (items: Json[], act: (item: Json) => Promise<Json>) =>
    Promise.all(items.map((item) => limit(act, item)));
  const create = async (kind: Json, { status, ...object }: Json): Promise<Json> => {
    await api.create(kind, object);
    return api.patch(kind, object.metadata, { status }, "status");
  };
  try {
    await sandbox.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
    const pods = await forEach(names("app-", size), async (name) =>
      create(POD, pod(await create(REPLICA_SET, replicaSet(await create(DEPLOYMENT, deployment(name)))))),
    );
    const costs: Costs = {
      "status, live": commandCost(size, "status", "-n", "shop", "--kubeconfig", sandbox.kubeconfig),
    };

    const reasons = new Map<string, string | undefined>();
    const note = (object: Json) => reasons.set(object.metadata.name, reasonOf(object));
    const watching = {
      resourceVersion: await api.list(DEPLOYMENT, {}, note),
      timeoutSeconds: 3600,
      signal: stop.signal,
    };
    void api.watch(DEPLOYMENT, watching, (event) => event.type === "BOOKMARK" || note(event.object));

    const serverAtStart = cpuSeconds(sandbox.apiServer.pid);
    const run = spawnCli(["run", "--write", "--only", "rollout-gate"], { kubeconfig: sandbox.kubeconfig });
    let before = { own: 0, server: serverAtStart };
    const measureUntil = async (reason: string, phase: string): Promise<void> => {
      const deadline = performance.now() + TIMEOUT_MS;
      while ([...reasons.values()].some((given) => given !== reason)) {
        if (performance.now() > deadline) throw new Error(`Not every condition became ${reason}`);
        await sleep(100);
      }
      const now = { own: cpuSeconds(run.pid), server: cpuSeconds(sandbox.apiServer.pid) };
      costs[`run --write, ${phase}`] = now.own - before.own;
      costs[`The API server, ${phase}`] = now.server - before.server;
      before = now;
    };
    try {
      await measureUntil("Settled", "cold start");
      await forEach(pods, ({ metadata }) => api.patch(POD, metadata, NOT_READY, "status"));
      await measureUntil("PodsNotReady", "every pod fails");
    } finally {
      await run.stop();
    }
    return costs;
  } finally {
    stop.abort();
    await sandbox.stop();
  }
}

const { values, positionals } = parseArgs({ options: { offline: { type: "boolean" } }, allowPositionals: true });
const [small = 300, large = 3000] = positionals.map(Number);
const costsAt = async (size: number) => ({ ...offlineCosts(size), ...(values.offline ? {} : await liveCosts(size)) });
const [few, many] = [await costsAt(small), await costsAt(large)];
const allowed = (ALLOWED_PER_TENFOLD * large) / small / 10;
const rows = Object.keys(few).map((name) => {
  const ratio = many[name] / few[name];
  if (ratio > allowed) process.exitCode = 1;
  return [
    name,
    few[name].toFixed(2),
    many[name].toFixed(2),
    `${figure(ratio)}×${ratio > allowed ? `, missing ${figure(allowed)}×` : ""}`,
  ];
});
printTable(["CPU, s", figure(small), figure(large), "Ratio"], rows);
