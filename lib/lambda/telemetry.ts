// The engine's reports as JSON log lines and CloudWatch's embedded metrics, both on standard output.
import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics, MetricUnit } from "@aws-lambda-powertools/metrics";
import type { Context } from "aws-lambda";
import type { Report, Reporter } from "../engine/ports.ts";

export const METRICS_NAMESPACE = "Rollcall";
const REPEATED_FROM_FAILURES = 5;

const METRICS = {
  Heartbeats: ({ event }) => event === "heartbeat",
  WatchFailures: ({ event, failures = 0 }) => event === "watch-failed" || (event === "heartbeat" && failures > 0),
  Writes: ({ event }) => event === "wrote",
  WouldWrites: ({ event }) => event === "would-write",
  Failures: ({ event }) => event === "failed",
  RepeatedFailures: ({ event, failures = 0 }) => event === "failed" && failures >= REPEATED_FROM_FAILURES,
  Yields: ({ event }) => event === "yielded",
  Sheds: ({ event }) => event === "shed",
  MalformedMessages: ({ event }) => event === "malformed-message",
} satisfies Record<string, (report: Report) => boolean>;

export type Metric = keyof typeof METRICS;

export interface Telemetry {
  readonly report: Reporter;
  /** Names the invocation in the lines that follow. */
  begin(context: Context): void;
}

/** `serviceName` is the only dimension, since CloudWatch bills for each combination. */
export function createTelemetry(serviceName: string): Telemetry {
  const logger = new Logger({ serviceName });
  const metrics = new Metrics({ namespace: METRICS_NAMESPACE, serviceName });
  return {
    begin: (context) => logger.addContext(context),
    report(report) {
      const { level, message, ...details } = report;
      logger[level](message, details);
      for (const [name, counts] of Object.entries(METRICS)) {
        if (counts(report)) metrics.addMetric(name, MetricUnit.Count, 1);
      }
      if (!metrics.hasStoredMetrics()) return;
      if (report.manager) metrics.addMetadata("manager", report.manager);
      // At once, because a watcher's invocation lasts minutes and its heartbeat must not wait for the end.
      metrics.publishStoredMetrics();
    },
  };
}
