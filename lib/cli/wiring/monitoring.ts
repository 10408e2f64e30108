// How a command that keeps running is watched: its log, its health checks and its metrics.
import { type Command, Option } from "commander";
import type { Metrics } from "../../adapters/prometheus/metrics.ts";
import type { System } from "../../core/system.ts";
import { systemClock as clock } from "../../engine/clock.ts";
import type { Reporter } from "../../engine/ports.ts";
import { logReport } from "../print/log.ts";
import { type Address, healthOption, serveHealth } from "./health.ts";

export interface MonitoringFlags {
  readonly health?: Address;
  readonly log: "text" | "json";
  readonly table?: string;
}

export function withMonitoringFlags(command: Command): Command {
  return command
    .addOption(healthOption())
    .addOption(
      new Option("--log <format>", "json goes to stdout, and with --table has CloudWatch's embedded metrics")
        .choices(["text", "json"])
        .default("text"),
    );
}

export async function openLog({ log, table }: MonitoringFlags): Promise<Reporter> {
  if (log === "text") return logReport;
  const { createJsonLog, createTelemetry } = await import("../../lambda/telemetry.ts");
  return table ? createTelemetry(table).report : createJsonLog("rollcall").report;
}

export interface Monitoring {
  /** Goes to the log and into the metrics. */
  readonly report: Reporter;
  /** Absent without `--health`. */
  readonly metrics?: Metrics;
  /** Serves the `--health` address, if there is one, until `work` has ended. */
  during(work: () => Promise<void>, isReady: () => Promise<boolean>): Promise<void>;
}

export async function monitor(
  { health }: MonitoringFlags,
  log: Reporter,
  hub: string,
  systems: readonly System[],
): Promise<Monitoring> {
  if (!health) return { report: log, during: (work) => work() };
  const { createMetrics } = await import("../../adapters/prometheus/metrics.ts");
  const metrics = createMetrics({ hub, systems: systems.map(({ name }) => name), clock });
  return {
    metrics,
    report(line) {
      log(line);
      metrics.report(line);
    },
    async during(work, isReady) {
      const stop = await serveHealth(health, isReady, metrics);
      await work().finally(stop);
    },
  };
}
