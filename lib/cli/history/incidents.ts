// `incidents`: the list, and one incident's timeline.
import { UserError } from "../../core/errors.ts";
import { describe } from "../../core/objects.ts";
import { someOf } from "../../core/words.ts";
import type { Incident } from "../../engine/incidents/incident.ts";
import { readIncident, readIncidents } from "../../engine/incidents/read.ts";
import { durationMsOf, errorOf } from "../../engine/incidents/wording.ts";
import type { Store } from "../../engine/ports.ts";
import { type Happening, type IncidentWithTimeline, withTimeline } from "../../views/incidents/timeline.ts";
import type { ClusterFlags, StoreFlags } from "../flags/options.ts";
import { checkSpan, type SpanFlags } from "../flags/span.ts";
import { printable } from "../print/log.ts";
import { markdownText } from "../print/markdown.ts";
import { printJson, printLines } from "../print/output.ts";
import { openStore } from "../wiring/store.ts";
import { using, warnOfOtherHubs } from "./request.ts";
import { durationText, type Format, type Layout, printRows, revisionCell, wholeSeconds } from "./table.ts";

interface IncidentFlags extends ClusterFlags, StoreFlags, SpanFlags {
  readonly output: Format;
  readonly open?: boolean;
}

type Timed<T extends Incident> = T & { readonly durationSeconds: number };

function timed<T extends Incident>(incident: T): Timed<T> {
  return { ...incident, durationSeconds: Math.floor(durationMsOf(incident, Date.now()) / 1000) };
}

function lasted({ durationSeconds, ended }: Timed<Incident>): string {
  return durationText(durationSeconds) + (ended ? "" : " so far");
}

function stateOf({ state, silenced }: Incident): string {
  return silenced ? "silenced" : state;
}

/** A resolved incident's own summary tells of its end, which the list has columns for. */
function whatOf({ summary, resolved }: Incident): string {
  return resolved ? summary.replace(/^.*?\. It was: /, "") : summary;
}

function pairsOf({ labels }: Incident): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(" ");
}

const INCIDENTS: Layout<Timed<Incident>> = {
  text: {
    ID: ({ id }) => id,
    STATE: stateOf,
    SEVERITY: ({ severity }) => severity,
    BEGAN: ({ began }) => wholeSeconds(began),
    LASTED: lasted,
    WHAT: whatOf,
  },
  csvColumns: [
    ...["id", "hub", "state", "severity", "began", "opened", "ended", "resolved", "durationSeconds", "silenced"],
    ...["peakClusters", "summary", "error", "objects", "labels", "revisions", "lastGoodRevision"],
  ],
  csvRow(incident) {
    const { cause, clusters, objects, sources, labels, revisions, steps, ...flat } = incident;
    const lists = {
      objects: objects.map(describe).join(", "),
      labels: pairsOf(incident),
      revisions: revisions.join(" "),
    };
    return { ...flat, ...lists, summary: whatOf(incident), error: errorOf(incident) };
  },
  none: "No incident is recorded.",
};

const TIMELINE: Layout<Happening> = {
  text: {
    TIME: ({ time }) => wholeSeconds(time),
    OF: ({ object = "incident" }) => object,
    WHAT: ({ event, state, severity }) => state ?? (severity && event !== "resolved" ? `${event}, ${severity}` : event),
    REVISION: revisionCell,
    MESSAGE: ({ message }) => message,
  },
  csvColumns: ["time", "event", "object", "health", "state", "revision", "severity", "message"],
  none: "",
};

function factsOf(incident: Timed<Incident>): [string, string][] {
  const { hub, severity, began, ended, clusters, clusterCount, peakClusters, objects, sources, revisions } = incident;
  const named = clusters.slice(0, 10).join(", ") + (clusterCount > 10 ? ` and ${clusterCount - 10} more` : "");
  const facts = {
    State: `${stateOf(incident)}, ${severity}`,
    Hub: hub,
    Began: wholeSeconds(began),
    Ended: ended && wholeSeconds(ended),
    Lasted: lasted(incident),
    Error: errorOf(incident),
    Objects: someOf([...sources, ...objects].map(describe), 10),
    Clusters: peakClusters > 0 && `${peakClusters} at its peak; ${ended ? "then" : "now"} ${named}`,
    Labels: pairsOf(incident),
    Revisions: revisions.join(", "),
    "Last good": incident.lastGoodRevision,
    Next: !ended && incident.command,
  };
  return Object.entries(facts).flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : []));
}

async function printOne(incident: Timed<IncidentWithTimeline>, output: Format): Promise<void> {
  if (output === "json") return printJson([incident]);
  const [title, facts] = [`Incident ${incident.id}`, factsOf(incident)];
  if (output === "markdown") {
    const list = facts.map(([name, value]) => `- **${name}:** ${markdownText(value)}`);
    await printLines([`# ${title}`, "", markdownText(whatOf(incident)), "", ...list, "", "## Timeline", ""]);
  } else if (output === "text") {
    const list = facts.map(([name, value]) => `${`${name}:`.padEnd(11)}${value}`);
    await printLines([`${title}: ${whatOf(incident)}`, "", ...list, ""].map(printable));
  }
  await printRows(output, TIMELINE, incident.timeline);
}

async function findIncident(store: Store, id: string): Promise<Incident> {
  const isShort = /^[\da-f]{6}$/.test(id);
  const found = isShort
    ? (await readIncidents(store)).find((one) => one.id.endsWith(id))
    : await readIncident(store, id);
  if (found) return found;
  throw new UserError(
    `No incident ${id} is recorded. rollcall incidents lists them; check --state, --table and --cluster-name.`,
  );
}

export async function showIncidents(id: string | undefined, flags: IncidentFlags): Promise<void> {
  const { since: sinceMs, until: untilMs, open, output } = flags;
  checkSpan(flags);
  if (id !== undefined && (sinceMs ?? untilMs ?? open) !== undefined) {
    throw new UserError("--since, --until and --open narrow the list. Leave them out, or the ID.");
  }
  await using(await openStore(flags, "read"), async (opened) => {
    const { store } = opened;
    if (id !== undefined) return printOne(timed(await withTimeline(store, await findIncident(store, id))), output);
    const incidents = await readIncidents(store, { sinceMs: open ? Infinity : sinceMs, untilMs });
    if (incidents.length === 0) warnOfOtherHubs(opened);
    await printRows(output, open ? { ...INCIDENTS, none: "No incident is open." } : INCIDENTS, incidents.map(timed));
  });
}
