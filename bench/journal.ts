// What the journal costs: a storm's CPU with and without it, its bytes, and a scrape of /metrics.
// Usage: npm run bench journal [-- CLUSTERS [OBJECTS [ROUNDS]]]. Exits 1 if a target is missed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { createMetrics } from "../lib/adapters/prometheus/metrics.ts";
import { serveHealth } from "../lib/cli/wiring/health.ts";
import { openStore } from "../lib/cli/wiring/store.ts";
import { systemClock } from "../lib/engine/clock.ts";
import { entryTime, type JournalEntry } from "../lib/engine/journal/entry.ts";
import type { Present } from "../lib/engine/journal/roll.ts";
import { importJournal } from "../lib/engine/journal/transfer.ts";
import type { Sandbox } from "../lib/sandbox/index.ts";
import { tempFolder } from "../test/support/cli.ts";
import { exportedEntries } from "../test/support/history.ts";
import { cpuSeconds, drive, figure, printTable, startFleetSandbox } from "./rig.ts";

const [clusters = 1000, objects = 10_000, rounds = 3] = process.argv.slice(2).map(Number);
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The journal is written after the status that the driver waits for, so its end must be waited for too. */
async function cpuWhenIdle(pid: number): Promise<number> {
  for (let before = -1; ; await sleep(2_000)) {
    const now = cpuSeconds(pid);
    if (now - before < 0.05) return now;
    before = now;
  }
}

/** Every deployment turns not ready, and then ready again. */
async function storm(sandbox: Sandbox, mode: "with" | "without", state = tempFolder()): Promise<number> {
  const args = ["--import", "tsx", "bench/journal-subject.ts", sandbox.kubeconfig, state, mode];
  const subject = spawn(process.execPath, args, { stdio: ["ignore", "ignore", "pipe"] });
  subject.stderr.setEncoding("utf8").on("data", (log) => {
    for (const warning of log.match(/(warning|error): .*/gi) ?? []) console.error(warning);
  });
  try {
    await once(subject.stderr, "data");
    await drive(sandbox, clusters, "settle");
    const before = await cpuWhenIdle(subject.pid as number);
    await drive(sandbox, clusters, "storm");
    return (await cpuWhenIdle(subject.pid as number)) - before;
  } finally {
    if (subject.kill()) await once(subject, "exit");
  }
}

async function storms(): Promise<{ withJournal: number[]; without: number[]; entries: JournalEntry[] }> {
  const sandbox = await startFleetSandbox();
  const [withJournal, without]: number[][] = [[], []];
  let state = "";
  try {
    await drive(sandbox, clusters, "seed");
    for (let round = 0; round < rounds; round++) {
      state = tempFolder();
      without.push(await storm(sandbox, "without"));
      withJournal.push(await storm(sandbox, "with", state));
    }
  } finally {
    await sandbox.stop();
  }
  const { store, close } = await openStore({ state, clusterName: "hub" }, "read");
  return { withJournal, without, entries: await exportedEntries(store).finally(close) };
}

/** What a state folder takes for each entry, found by repeating the storm's entries an hour apart. */
async function bytesOnDisk(entries: JournalEntry[]): Promise<number> {
  const repeated = Array.from({ length: Math.ceil(5_000 / entries.length) }, (_, hour) =>
    entries.map((entry) => ({ ...entry, time: entryTime(Date.parse(entry.time) + hour * 3_600_000) })),
  ).flat();
  const state = tempFolder();
  const { store, close } = await openStore({ state, clusterName: "hub" }, "write");
  await importJournal(store, repeated).finally(close);
  const files = readdirSync(state, { recursive: true, encoding: "utf8" });
  return files.reduce((sum, file) => sum + statSync(join(state, file)).size, 0) / repeated.length;
}

/** Over HTTP, for Bundles that each have clusters of three healths. */
async function scrapes(): Promise<{ ms: number[]; series: number }> {
  const counts = { clustersReady: 990, clustersWaiting: 7, clustersFailed: 3 };
  const bundle = { group: "fleet.cattle.io", kind: "Bundle", namespace: "fleet-default", home: undefined };
  const present = Array.from(
    { length: objects },
    (_, n): Present => ({ ...bundle, name: `apps-${n}`, health: "failed", sinceMs: Date.now(), clusters: counts }),
  );
  const metrics = createMetrics({ hub: "hub", systems: [], clock: systemClock });
  metrics.onRoll({ objects: () => present, unsentEvents: () => 0 });
  const address = { host: "127.0.0.1", port: await getPort({ host: "127.0.0.1" }) };
  const stop = await serveHealth(address, async () => true, metrics);
  const ms: number[] = [];
  let text = "";
  while (ms.length < 9) {
    const startedAt = performance.now();
    text = await (await fetch(`http://${address.host}:${address.port}/metrics`)).text();
    ms.push(performance.now() - startedAt);
  }
  stop();
  return { ms, series: text.match(/^rollcall_object_/gm)?.length ?? 0 };
}

const { withJournal, without, entries } = await storms();
const extra = 100 * (median(withJournal) / median(without) - 1);
const { ms, series } = await scrapes();
const seconds = (values: number[]): string => `${figure(median(values))} s (${values.map(figure).join(", ")})`;
printTable(
  ["Row", "Measured", "Target"],
  [
    [`CPU for a storm over ${figure(clusters)} clusters and back, without the journal`, seconds(without), ""],
    ["… with it", seconds(withJournal), ""],
    ["… more", `${figure(extra)}%`, "10%"],
    ["Entries from the first sight and that storm", figure(entries.length), ""],
    ["An entry as JSON", `${figure(JSON.stringify(entries).length / entries.length)} bytes`, ""],
    ["… in the state folder", `${figure(await bytesOnDisk(entries))} bytes`, ""],
    [
      `A scrape of ${figure(objects)} objects, ${figure(series)} series`,
      `${figure(median(ms))} ms, at most ${figure(Math.max(...ms))}`,
      "1,000 ms",
    ],
  ],
);
if (extra > 10 || Math.max(...ms) >= 1_000) process.exitCode = 1;
