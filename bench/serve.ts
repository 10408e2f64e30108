// `rollcall serve` on a large fleet, in a real browser: how soon a change is on screen, and what viewers cost.
// Usage: npm run bench serve [-- CLUSTERS]. Exits 1 if a target is missed.
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { launchChromium } from "../test/support/chromium.ts";
import { spawnCli, tempFolder } from "../test/support/cli.ts";
import { troubles } from "../test/support/estate.ts";
import { openWatches } from "../test/support/live-fleet.ts";
import { figure, median, peakMiB, printTable, untilIdle } from "./rig.ts";
import { objectsOf, startSeeded } from "./shapes.ts";

const CHANGES = 10;
const FURTHER_VIEWERS = 20;
const TARGET = { ms: 2_000, mebibytes: 300 };

const clusters = Number(process.argv[2] ?? 1_000);
const { parents, deployments } = objectsOf({ repos: 1, bundles: 5, clusters });
const sandbox = await startSeeded([...parents, ...deployments]);
const browser = await launchChromium();
const over = new AbortController();
let changes = 0;

/** From sending the write until the frame that shows it. */
async function latencies(page: Page): Promise<number[]> {
  const found: number[] = [];
  for (let round = 0; round < CHANGES; round++) {
    // Causes that differ only in a number would be one.
    const word = `fault-${"x".repeat(++changes)}-here`;
    const startedAt = Date.now();
    await sandbox.patch(
      deployments[0],
      troubles.failed(() => word),
    );
    await page.waitForFunction((text) => document.querySelector(".troubles")?.textContent?.includes(text), word);
    found.push(Date.now() - startedAt);
    await sleep(300 + 170 * round);
  }
  return found;
}

/** Asks as the page does, without the cost of a browser on this machine. */
async function view(url: string, key: string): Promise<void> {
  for (let query = ""; !over.signal.aborted; ) {
    const { mark, hubs } = await (await fetch(`${url}updates?${query}`, { headers: { "rollcall-key": key } })).json();
    query = `mark=${mark}&have=${hubs[0].version}`;
  }
}

/** Fleet's agents check in every 15 minutes, each at its own time. */
async function keepCheckingIn(): Promise<void> {
  for (const cluster of parents.filter(({ kind }) => kind === "Cluster")) {
    if (over.signal.aborted) return;
    await sandbox.patch(cluster, { status: { agent: { lastSeen: new Date().toISOString() } } });
    await sleep(900_000 / clusters);
  }
}

try {
  const options = { kubeconfig: sandbox.kubeconfig };
  const state = tempFolder();
  // It leaves true statuses and a journal, as on a hub in use.
  const watcher = spawnCli(["run", "--write", "--state", state], options);
  await untilIdle(watcher.pid, sandbox);
  await watcher.stop();
  const server = spawnCli(["serve", "--listen", "0", "--state", state], options);
  await server.logged(/Open this link/, 300_000);
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  const [url, key] = server.stdout.trim().split("#token=");
  await page.goto(server.stdout.trim());
  await page.getByText(`${clusters} clusters × 5 bundles`).waitFor();

  const alone = { ms: await latencies(page), watches: await openWatches(sandbox), mebibytes: peakMiB(server.pid) };
  const others = [keepCheckingIn(), ...Array.from({ length: FURTHER_VIEWERS }, () => view(url, key))];
  const busy = { ms: await latencies(page), watches: await openWatches(sandbox), mebibytes: peakMiB(server.pid) };
  over.abort();
  await Promise.all(others);
  await server.stop();

  const rows = { "One viewer": alone, [`${FURTHER_VIEWERS + 1} viewers, and agents that check in`]: busy };
  console.log(`${figure(clusters)} clusters × 5 bundles, ${CHANGES} changes a row\n`);
  printTable(
    ["Load", "On screen, median ms", "Slowest ms", "Watches of Fleet's kinds", "Peak MiB"],
    Object.entries(rows).map(([load, { ms, watches, mebibytes }]) => [
      load,
      ...[median(ms), Math.max(...ms), watches, mebibytes].map(figure),
    ]),
  );
  const misses = [
    Math.max(...alone.ms, ...busy.ms) > TARGET.ms && `a change took over ${TARGET.ms} ms`,
    busy.mebibytes >= TARGET.mebibytes && `memory reached ${TARGET.mebibytes} MiB`,
    busy.watches > alone.watches && "further viewers cost further watches",
  ].filter(Boolean);
  console.log(misses.length > 0 ? `Missed: ${misses.join("; ")}.` : "Every target is met.");
  if (misses.length > 0) process.exitCode = 1;
} finally {
  over.abort();
  await browser.close();
  await sandbox.stop();
}
