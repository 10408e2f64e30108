// A message for people, in plain text. Slack and Teams lay it out in their own ways.
import { counted, cutText } from "../../core/words.ts";
import type { Notice, Notices } from "../../engine/incidents/incident.ts";
import { clusterWords, errorOf, labelOf, leadOf, oneLine } from "../../engine/incidents/wording.ts";
import { linkOf, type Rendering } from "./format.ts";

const DIGEST_LINES = 12;
const MAX_DIGEST_LINE_LENGTH = 350;
const MAX_HUB_LENGTH = 100;

export interface ChatMessage {
  readonly tone: "critical" | "warning" | "resolved";
  /** Short, and without a fault's own words. */
  readonly title: string;
  /** What a notification shows. */
  readonly lead: string;
  readonly paragraphs: readonly string[];
  /** Set in small print. */
  readonly footnote: string;
  readonly command: string;
  readonly link: string | undefined;
}

function toneOf(notices: readonly Notice[]): ChatMessage["tone"] {
  const open = notices.filter(({ event }) => event !== "resolved");
  if (open.length === 0) return "resolved";
  return open.some(({ incident }) => incident.severity === "critical") ? "critical" : "warning";
}

function hubOf([{ incident }]: Notices): string {
  return cutText(oneLine(incident.hub), MAX_HUB_LENGTH);
}

function single(notice: Notice, rendering: Rendering): ChatMessage {
  const { incident } = notice;
  const clusters = clusterWords(incident);
  return {
    tone: toneOf([notice]),
    title: `${labelOf(notice)} on ${hubOf([notice])}`,
    lead: leadOf(notice),
    paragraphs: [incident.summary, errorOf(incident)],
    footnote: [clusters && `Clusters: ${clusters}`, `Incident ${incident.id}`].filter(Boolean).join(" · "),
    command: incident.command,
    link: linkOf(notice, rendering),
  };
}

function digest(notices: Notices, { link }: Rendering): ChatMessage {
  // An incident that has opened and resolved while the sink was down is told once, as it stands.
  const latest = [...new Map(notices.map((notice) => [notice.incident.id, notice])).values()];
  const rank = ({ event, incident }: Notice): number =>
    event === "resolved" ? 2 : incident.severity === "critical" ? 0 : 1;
  const ranked = latest.toSorted((a, b) => rank(a) - rank(b) || b.incident.clusterCount - a.incident.clusterCount);
  const counts = ["critical", "warning", "resolved"].flatMap((word, grade) => {
    const count = latest.filter((notice) => rank(notice) === grade).length;
    return count > 0 ? `${count} ${word}` : [];
  });
  const title = `${counted(latest.length, "incident")} on ${hubOf(notices)}: ${counts.join(", ")}`;
  const line = (notice: Notice): string =>
    cutText(`${leadOf(notice)}. ${errorOf(notice.incident)}`, MAX_DIGEST_LINE_LENGTH);
  const more = ranked.length - DIGEST_LINES;
  return {
    tone: toneOf(ranked),
    title,
    lead: title,
    paragraphs: ranked.slice(0, DIGEST_LINES).map(line),
    footnote: more > 0 ? `and ${more} more` : "",
    command: "rollcall incidents",
    link,
  };
}

export function chatMessage(notices: Notices, rendering: Rendering): ChatMessage {
  return notices.length === 1 ? single(notices[0], rendering) : digest(notices, rendering);
}
