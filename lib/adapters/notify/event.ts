// Entries and incidents as CloudEvents 1.0 in structured JSON.
import { pathOf } from "../../core/objects.ts";
import type { Notice } from "../../engine/incidents/incident.ts";
import { type JournalEntry, subjectKey } from "../../engine/journal/entry.ts";

export interface CloudEvent {
  readonly id: string;
  readonly body: string;
  /** Events of one stream must stay in order. */
  readonly stream: string;
  /** For SNS's filter policies. */
  readonly attributes: Readonly<Record<string, string>>;
}

/** A URL or a topic that takes CloudEvents. */
export interface Channel {
  /** It holds no secret. */
  readonly name: string;
  /** Resolves to the answer, in words. */
  publish(event: CloudEvent, signal: AbortSignal): Promise<string>;
}

function bodyOf(hub: string, context: Record<"id" | "type" | "subject" | "time", string>, data: unknown): string {
  // A source must be a URI reference. A server's URL is one as it stands, and a name may be any text.
  const source = /^https?:/.test(hub) && URL.canParse(hub) ? hub : encodeURIComponent(hub);
  return JSON.stringify({ specversion: "1.0", ...context, source, datacontenttype: "application/json", data });
}

export function entryEvent(entry: JournalEntry): CloudEvent {
  const { id, time, hub, kind, health, event } = entry;
  const body = bodyOf(
    hub,
    { id, type: "kube-rollcall.verdict.changed", subject: `${kind}/${pathOf(entry)}`, time },
    entry,
  );
  return { id, body, stream: `${hub} ${subjectKey(entry)}`, attributes: { kind, health, event } };
}

export function incidentEvent({ id, event, time, incident }: Notice, link: string | undefined): CloudEvent {
  const { hub, severity } = incident;
  const body = bodyOf(
    hub,
    { id, type: `kube-rollcall.incident.${event}`, subject: incident.id, time },
    { ...incident, link },
  );
  return { id, body, stream: `${hub} ${incident.id}`, attributes: { kind: "Incident", severity, event } };
}
