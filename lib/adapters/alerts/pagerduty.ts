// PagerDuty's Events API v2. One incident is one page: its updates and its end have the same `dedup_key`.
import { describe } from "../../core/objects.ts";
import { cutText } from "../../core/words.ts";
import { clusterWords, errorOf } from "../../engine/incidents/wording.ts";
import { type Format, linkOf } from "./format.ts";

const MAX_SUMMARY_LENGTH = 1_024;
const MAX_SOURCE_LENGTH = 255;

export const pagerDuty: Format = {
  criticalOnly: true,
  gapMs: 500,
  takesKey: true,
  defaultPath: "/v2/enqueue",
  body([notice], rendering) {
    const { incident } = notice;
    const link = linkOf(notice, rendering);
    return {
      routing_key: rendering.key,
      event_action: notice.event === "resolved" ? "resolve" : "trigger",
      dedup_key: `rollcall-${incident.id}`,
      payload: {
        summary: cutText(`${incident.summary}. ${errorOf(incident)}`, MAX_SUMMARY_LENGTH),
        source: cutText(incident.hub, MAX_SOURCE_LENGTH),
        severity: incident.severity,
        timestamp: incident.began,
        class: incident.cause.state,
        custom_details: {
          error: errorOf(incident),
          clusters: clusterWords(incident) || incident.clusters[0],
          objects: incident.objects.map(describe),
          incident: incident.id,
          next: incident.command,
        },
      },
      client: "Rollcall",
      links: link ? [{ href: link, text: "Open in Rollcall" }] : undefined,
    };
  },
};
