// What `/metrics` serves. All of it is in memory: a scrape reads neither the cluster nor the store.
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { keyOf } from "../../core/objects.ts";
import type { Roll } from "../../engine/journal/roll.ts";
import type { PassOutcome } from "../../engine/pass/outcome.ts";
import type { Clock, Report, Reporter } from "../../engine/ports.ts";
import { registerFleetMetrics } from "./fleet-metrics.ts";
import { registerIncidentMetrics } from "./incident-metrics.ts";

/** By the report that each counts. */
const COUNTERS = {
  wrote: ["writes", "Writes to the cluster."],
  "would-write": ["withheld_writes", "Writes that an observing part would have made, each counted when it is logged."],
  failed: ["failures", "Passes that failed, and are tried again."],
  yielded: ["yields", "Times that an object was left to another writer."],
  "watch-failed": ["outages", "Outages of the API server, the queue or the store that have begun."],
  verdict: ["verdict_changes", "Entries added to the journal, but for first sights of ready objects."],
} as const satisfies Partial<Record<Report["event"], readonly [name: string, help: string]>>;

export interface MetricsOptions {
  readonly hub: string;
  /** The names of those that run. Their counters start at zero, so that the first increase shows. */
  readonly systems: readonly string[];
  readonly clock: Pick<Clock, "now">;
}

export interface Metrics {
  readonly contentType: string;
  readonly report: Reporter;
  onOutcome(outcome: PassOutcome): void;
  onRoll(roll: Roll | undefined): void;
  /** Given a function that tells how long the oldest change has been waiting for its pass to end. */
  onBacklog(oldestWaitMs: () => number): void;
  scrape(): Promise<string>;
}

export function createMetrics({ hub, systems, clock }: MetricsOptions): Metrics {
  const registry = new Registry();
  registry.setDefaultLabels({ hub });
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `rollcall_${name}`, help, labelNames, registers: [registry] });
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `rollcall_${name}_total`, help, labelNames, registers: [registry] });
  const bySystem = (name: string, help: string): Counter => {
    const series = counter(name, help, "system");
    for (const system of systems) series.inc({ system }, 0);
    return series;
  };

  const showFleet = registerFleetMetrics(registry);
  const incidents = registerIncidentMetrics(registry);
  const counters = new Map(Object.entries(COUNTERS).map(([event, [name, help]]) => [event, bySystem(name, help)]));
  const passes = bySystem("passes", "Passes over one target.");
  const sent = counter("events_sent", "Events that the sink has taken.");
  const refused = counter("event_failures", "Attempts to send an event that failed.");
  const unsent = gauge("unsent_events", "Events that wait for the sink.");
  const failing = gauge("failing_objects", "Targets whose last pass failed.", "system");
  const yielding = gauge("yielded_objects", "Objects that are being left to another writer.", "part", "manager");
  const active = gauge("watcher_active", "1 while this process is the active watcher.");
  const heartbeat = gauge("watcher_heartbeat_timestamp_seconds", "When this watcher last renewed its lease.");
  const blind = gauge("watcher_failing_systems", "Systems whose changes are not getting through.");
  const leases = gauge("takeover_lease_expiry_timestamp_seconds", "When a taken-over part's Hold ends.", "part");

  let roll: Roll | undefined;
  /** The last outcome of each target that failed or yielded. */
  const troubled = new Map<string, PassOutcome>();

  function showTrouble(): void {
    yielding.reset();
    for (const system of systems) failing.set({ system }, 0);
    for (const { system, failure, yielded = [] } of troubled.values()) {
      if (failure) failing.inc({ system });
      for (const { part, manager, until } of yielded) if (until > clock.now()) yielding.inc({ part, manager });
    }
  }

  return {
    contentType: registry.contentType,
    report(line) {
      const { event, system = "", part = "", failures = 0, expiresAt } = line;
      incidents.report(line);
      counters.get(event)?.inc({ system });
      if (event === "notified") sent.inc();
      if (event === "notify-failed") refused.inc();
      if (event === "heartbeat") {
        heartbeat.set(clock.now() / 1000);
        blind.set(failures);
      }
      if (event !== "takeover") return;
      if (expiresAt === undefined) leases.remove({ part });
      else leases.set({ part }, expiresAt / 1000);
    },
    onOutcome(outcome) {
      const { system, target, failure, yielded = [] } = outcome;
      passes.inc({ system });
      const key = `${system} ${target.group} ${keyOf(target)}`;
      if (failure || yielded.length > 0) troubled.set(key, { ...outcome, actions: [] });
      else troubled.delete(key);
    },
    onRoll(current) {
      roll = current;
      if (roll) return;
      leases.reset();
      blind.set(0);
    },
    onBacklog(oldestWaitMs) {
      new Gauge({
        name: "rollcall_lag_seconds",
        help: "How long the oldest queued change has been waiting for its pass to end.",
        registers: [registry],
        collect() {
          this.set(oldestWaitMs() / 1000);
        },
      });
    },
    scrape() {
      showFleet(roll?.objects() ?? []);
      incidents.show(roll?.incidents);
      showTrouble();
      active.set(roll ? 1 : 0);
      unsent.set(roll?.unsentEvents() ?? 0);
      return registry.metrics();
    },
  };
}
