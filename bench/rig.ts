// A sandbox with the upstream Fleet CRDs, the load driver and the built program, for the Fleet benchmarks.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Sandbox } from "../lib/sandbox/index.ts";
import { type Running, spawnCli } from "../test/support/cli.ts";
import { startTestSandbox, type TestSandbox } from "../test/support/sandbox.ts";

const shared = resolve(process.env.ROLLCALL_SHARED ?? "../shared");

export const fleetCrds = join(shared, "crds", "fleet.yaml");

export function startFleetSandbox(): Promise<TestSandbox> {
  return startTestSandbox({ crds: [fleetCrds] });
}

export function startRollcall(sandbox: Sandbox, home?: string): Running {
  return spawnCli(["run", "--write"], { kubeconfig: sandbox.kubeconfig, home });
}

/** Runs one command of the load driver on a fleet of `clusters` × 5 bundles × 10 resources, and parses its report. */
export async function drive(sandbox: Sandbox, clusters: number, command: string, ...flags: (string | number)[]) {
  console.error(`${clusters} clusters: ${command}`);
  const server = ["--server", sandbox.url, "--token", sandbox.token, "--ca", sandbox.caFile];
  const size = ["--clusters", clusters, "--bundles", 5, "--resources", 10];
  const args = [join(shared, "bench", "fleet-load.mjs"), command, ...server, ...size, ...flags];
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [...args, "--apiserver-pid", sandbox.apiServer.pid].map(String),
  );
  return JSON.parse(stdout);
}

/** The driver's agents checked in long ago. Were they left offline, no change would reach a verdict or the journal. */
export async function checkIn(sandbox: TestSandbox): Promise<void> {
  const kind = { apiVersion: "fleet.cattle.io/v1alpha1", kind: "Cluster", metadata: { namespace: "fleet-default" } };
  for (const cluster of await sandbox.list(kind)) {
    await sandbox.patch(cluster, { status: { agent: { lastSeen: new Date().toISOString() } } });
  }
}

export function peakMiB(pid: number): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

export function cpuSeconds(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: value < 100 ? 1 : 0 });
}

export function printTable(head: string[], rows: string[][]): void {
  console.log([head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n"), "\n");
}

/**
 * Resolves, once Rollcall has used next to no CPU for three seconds, to the milliseconds that it was busy. Time in which
 * the server takes half a core counts as busy too, since Rollcall may be waiting for a slow list.
 */
export async function untilIdle(pid: number, { apiServer }: Pick<Sandbox, "apiServer">): Promise<number> {
  const startedAt = performance.now();
  let busyUntil = startedAt;
  while (performance.now() - busyUntil < 3_000) {
    const [own, server] = [cpuSeconds(pid), cpuSeconds(apiServer.pid)];
    await sleep(250);
    if (cpuSeconds(pid) - own > 0.025 || cpuSeconds(apiServer.pid) - server > 0.125) busyUntil = performance.now();
  }
  return busyUntil - startedAt;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
}

/** Sets exit code 1 if a score is above its target. */
export function printTargets(rows: readonly { row: string; score: number; target: number }[]): void {
  const isMet = ({ score, target }: (typeof rows)[number]) => score <= target;
  if (!rows.every(isMet)) process.exitCode = 1;
  printTable(
    ["Row", "Ratio", "Target", "Met"],
    rows.map((item) => [item.row, `${item.score.toFixed(2)}×`, `${item.target}×`, isMet(item) ? "yes" : "NO"]),
  );
}
