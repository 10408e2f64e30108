import { pathOf } from "../../core/objects.ts";
import type { JournalEntry } from "../../engine/journal/entry.ts";

/** An entry as a CloudEvent 1.0 in structured JSON. */
export function eventBody(entry: JournalEntry): string {
  return JSON.stringify({
    specversion: "1.0",
    id: entry.id,
    type: "kube-rollcall.verdict.changed",
    // A source must be a URI reference. A server's URL is one as it stands, and a name may be any text.
    source: /^https?:/.test(entry.hub) && URL.canParse(entry.hub) ? entry.hub : encodeURIComponent(entry.hub),
    subject: `${entry.kind}/${pathOf(entry)}`,
    time: entry.time,
    datacontenttype: "application/json",
    data: entry,
  });
}
