// The engine's reports as JSON log lines and CloudWatch's embedded metrics, both on standard output.
import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics, MetricUnit } from "@aws-lambda-powertools/metrics";
import type { Context } from "aws-lambda";
import { HEALTHS, type Health } from "../core/health.ts";
import { withControlsEscaped } from "../core/printable.ts";
import type { Census } from "../engine/journal/census.ts";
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
  LapsedLeases: ({ event }) => event === "takeover-lapsed",
  RefusedAlerts: ({ event }) => event === "alert-refused",
} satisfies Record<string, (report: Report) => boolean>;

/** How many objects have each health. */
export const HEALTH_METRICS = {
  failed: "FailedObjects",
  unknown: "UnknownObjects",
  drifted: "DriftedObjects",
  waiting: "WaitingObjects",
  ready: "ReadyObjects",
} as const satisfies Record<Health, string>;

/** The same by kind, with the further dimensions `kind` and `health`. */
export const OBJECTS_METRIC = "Objects";

export type Metric =
  | keyof typeof METRICS
  | (typeof HEALTH_METRICS)[Health]
  | "UnsentEvents"
  | "CriticalIncidents"
  | "WarningIncidents"
  | "UnsentAlerts";

export interface Telemetry {
  readonly report: Reporter;
  /** Names the invocation in the lines that follow. */
  begin(context: Context): void;
}

export function createJsonLog(serviceName: string): Telemetry {
  // Logs are read in terminals, and JSON itself escapes only the first 32 control characters.
  const jsonReplacerFn = (_: string, value: unknown): unknown =>
    typeof value === "string" ? withControlsEscaped(value) : value;
  const logger = new Logger({ serviceName, jsonReplacerFn });
  return {
    begin: (context) => logger.addContext(context),
    report: ({ level, message, ...details }) => logger[level](message, details),
  };
}

/** CloudWatch bills for each combination of dimensions, so one without objects is left out. The totals never are. */
function publishCensus(metrics: Metrics, { objects, unsentEvents, incidents }: Census): void {
  for (const health of HEALTHS) {
    let total = 0;
    for (const [kind, { [health]: count }] of Object.entries(objects)) {
      if (!count) continue;
      total += count;
      const single = metrics.singleMetric();
      single.addDimension("kind", kind);
      single.addDimension("health", health);
      single.addMetric(OBJECTS_METRIC, MetricUnit.Count, count);
    }
    metrics.addMetric(HEALTH_METRICS[health], MetricUnit.Count, total);
  }
  metrics.addMetric("UnsentEvents" satisfies Metric, MetricUnit.Count, unsentEvents);
  if (!incidents) return;
  metrics.addMetric("CriticalIncidents" satisfies Metric, MetricUnit.Count, incidents.critical);
  metrics.addMetric("WarningIncidents" satisfies Metric, MetricUnit.Count, incidents.warning);
  metrics.addMetric("UnsentAlerts" satisfies Metric, MetricUnit.Count, incidents.unsent);
}

/** Rollcall's own metrics have `serviceName` as their only dimension. */
export function createTelemetry(serviceName: string): Telemetry {
  const log = createJsonLog(serviceName);
  const metrics = new Metrics({ namespace: METRICS_NAMESPACE, serviceName });
  return {
    begin: log.begin,
    report(report) {
      log.report(report);
      if (report.census) publishCensus(metrics, report.census);
      for (const [name, counts] of Object.entries(METRICS)) {
        if (counts(report)) metrics.addMetric(name, MetricUnit.Count, 1);
      }
      if (!metrics.hasStoredMetrics()) return;
      if (report.manager) metrics.addMetadata("manager", withControlsEscaped(report.manager));
      // At once, because a watcher's invocation lasts minutes and its heartbeat must not wait for the end.
      metrics.publishStoredMetrics();
    },
  };
}
