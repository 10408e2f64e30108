// Alertmanager's API v2. An alert's labels are its identity, so all that can change is an annotation.
import type { Severity } from "../../engine/incidents/incident.ts";
import { clusterWords, errorOf } from "../../engine/incidents/wording.ts";
import { type Format, linkOf } from "./format.ts";

/** Alertmanager resolves an alert that is not renewed. A Rollcall that is down for a while must not look like a cure. */
const VALID_FOR_MS = 24 * 3_600_000;

export const alertmanager: Format = {
  repeatMs: 60_000,
  defaultPath: "/api/v2/alerts",
  body([notice], rendering) {
    const { incident } = notice;
    const { id, hub, began, steps } = incident;
    // It refuses an alert that ends before it starts, and keeps one firing until an end that lies ahead of its clock.
    const at = (time: string): string => (time > began ? time : began);
    const alert = (severity: Severity, endsAt: string): object => ({
      labels: { alertname: "RollcallIncident", hub, incident: id, severity },
      annotations: {
        summary: incident.summary,
        description: `${errorOf(incident)}\nNext: ${incident.command}`,
        cluster_count: String(incident.clusterCount),
        clusters: clusterWords(incident) || incident.clusters[0],
        command: incident.command,
      },
      startsAt: began,
      endsAt: at(endsAt),
      generatorURL: linkOf(notice, rendering),
    });
    // Routes match on the severity, so it is a label, and a rise ends the warning.
    const rise = steps.find(({ severity }) => severity !== steps[0]?.severity);
    const endsAt = incident.resolved ?? new Date(rendering.nowMs + VALID_FOR_MS).toISOString();
    return [alert(incident.severity, endsAt), ...(rise ? [alert("warning", rise.time)] : [])];
  },
};
