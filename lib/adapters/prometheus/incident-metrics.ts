// Open incidents as series, and what their sinks have yet to get. No message is a label.
import { Counter, Gauge, type Registry } from "prom-client";
import { describe } from "../../core/objects.ts";
import type { Roll } from "../../engine/journal/roll.ts";
import type { Report } from "../../engine/ports.ts";

const OUTCOMES: Partial<Record<Report["event"], string>> = {
  alerted: "sent",
  "alert-failed": "failed",
  "alert-refused": "refused",
};

export interface IncidentMetrics {
  report(report: Report): void;
  /** Fills the gauges anew, so that each series goes with its incident. */
  show(incidents: Roll["incidents"]): void;
}

export function registerIncidentMetrics(registry: Registry): IncidentMetrics {
  const registers = [registry];
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `rollcall_${name}`, help, labelNames, registers });
  const ofOne = ["incident", "severity", "state", "object"];
  const open = gauge("open_incidents", "Incidents that are open.", "severity");
  const since = gauge("incident_since_timestamp_seconds", "When an open incident's cause began.", ...ofOne);
  const clusters = gauge("incident_clusters", "The clusters that have an open incident's cause.", ...ofOne);
  const unsent = gauge("unsent_alerts", "Alerts that wait for a sink.", "sink");
  const attempts = new Counter({
    name: "rollcall_alerts_total",
    help: "Attempts to send an alert: sent, failed and kept, or refused and passed over.",
    labelNames: ["sink", "outcome"],
    registers,
  });

  return {
    report({ event, sink }) {
      const outcome = OUTCOMES[event];
      if (outcome && sink) attempts.inc({ sink, outcome });
    },
    show(incidents) {
      for (const series of [open, since, clusters, unsent]) series.reset();
      if (!incidents) return;
      for (const severity of ["critical", "warning"]) open.set({ severity }, 0);
      for (const { id, severity, cause, objects, began, clusterCount } of incidents.open) {
        const labels = { incident: id, severity, state: cause.state, object: objects[0] ? describe(objects[0]) : "" };
        open.inc({ severity });
        since.set(labels, Date.parse(began) / 1000);
        clusters.set(labels, clusterCount);
      }
      for (const [sink, count] of incidents.unsent) {
        unsent.set({ sink }, count);
        // They start at zero, so that the first increase shows.
        for (const outcome of Object.values(OUTCOMES)) attempts.inc({ sink, outcome }, 0);
      }
    },
  };
}
