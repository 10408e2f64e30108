// `history --at` and `history --summary`.
import { lastName } from "../../core/causes.ts";
import { UserError } from "../../core/errors.ts";
import { describe } from "../../core/objects.ts";
import { timestamp } from "../../core/values.ts";
import { describeRetention, readRetention } from "../../engine/journal/expiry.ts";
import type { Store } from "../../engine/ports.ts";
import type { Scope } from "../../views/history/changes.ts";
import { type Stood, standingsAt } from "../../views/history/standings.ts";
import { type SourceSummary, summarize } from "../../views/history/summary.ts";
import { say } from "../print/log.ts";
import { markdownText } from "../print/markdown.ts";
import { printLines } from "../print/output.ts";
import { openStore } from "../wiring/store.ts";
import { type HistoryFlags, using, warnOfOtherHubs } from "./request.ts";
import { durationText, type Layout, printRows, revisionCell, SUBJECT_COLUMNS, wholeSeconds } from "./table.ts";

const STANDINGS: Layout<Stood> = {
  text: {
    OBJECT: describe,
    HEALTH: ({ health }) => health,
    STATE: ({ state }) => state,
    REVISION: revisionCell,
    SINCE: ({ stateSince, time }) => wholeSeconds(stateSince ?? time),
    CAUSE: ({ message = "(its entry has expired)", cause }) =>
      cause && !message.includes(cause) ? `${message}; ${cause}` : message,
  },
  csvColumns: ["hub", ...SUBJECT_COLUMNS, "health", "state", "revision", "time", "stateSince", "message", "cause"],
  csvRow: ({ counts, previous, milestones, causes, ...flat }) => flat,
  none: "No object is recorded for that time.",
};

function spread(median: number | undefined, p90: number | undefined): string {
  return median === undefined || p90 === undefined ? "-" : `${durationText(median)} / ${durationText(p90)}`;
}

function worst({ worstClusters }: SourceSummary, nameOf: (id: string) => string): string {
  return worstClusters.map(({ cluster, incidents }) => `${nameOf(cluster)} (${incidents})`).join(", ");
}

const SUMMARIES: Layout<SourceSummary> = {
  text: {
    SOURCE: describe,
    RELEASES: ({ releases }) => String(releases),
    "WITH INCIDENT": ({ failedReleases, failedShare }) =>
      failedShare === undefined ? "-" : `${failedReleases} (${Math.round(failedShare * 100)}%)`,
    "TO ALL (MEDIAN / P90)": (row) => spread(row.medianSecondsToAll, row.p90SecondsToAll),
    INCIDENTS: ({ incidents }) => String(incidents),
    "TO RECOVER (MEDIAN / P90)": (row) => spread(row.medianSecondsToRecover, row.p90SecondsToRecover),
    "WORST CLUSTERS": (row) => worst(row, lastName) || "-",
  },
  csvColumns: [
    ...SUBJECT_COLUMNS,
    ...["releases", "failedReleases", "failedShare", "medianSecondsToAll", "p90SecondsToAll"],
    ...["incidents", "medianSecondsToRecover", "p90SecondsToRecover", "worstClusters"],
  ],
  csvRow: (row) => ({ ...row, worstClusters: worst(row, String) }),
  none: "No release and no incident is recorded.",
};

async function warnIfExpired(store: Store, timeMs: number | undefined): Promise<void> {
  const retainMs = (await readRetention(store)) ?? Infinity;
  if (timeMs === undefined || timeMs >= Date.now() - retainMs) return;
  say("warn", `The journal keeps its entries ${describeRetention(retainMs)}, so this answer may lack some.`);
}

export async function showStandings(scope: Scope, atMs: number, flags: HistoryFlags): Promise<void> {
  if (atMs > Date.now())
    throw new UserError(`--at ${timestamp(atMs)} is in the future. rollcall status tells of the present.`);
  await using(await openStore(flags, "read"), async (opened) => {
    await warnIfExpired(opened.store, atMs);
    const standings = await standingsAt(opened.store, scope, atMs);
    if (standings.length === 0) warnOfOtherHubs(opened);
    await printRows(flags.output, STANDINGS, standings);
  });
}

export async function showSummary(scope: Scope, flags: HistoryFlags): Promise<void> {
  await using(await openStore(flags, "read"), async (opened) => {
    const { sinceMs, untilMs = Date.now() } = scope;
    await warnIfExpired(opened.store, sinceMs);
    const summaries = await summarize(opened.store, scope, Date.now());
    if (summaries.length === 0) warnOfOtherHubs(opened);
    if (flags.output === "markdown") {
      const span = `${sinceMs === undefined ? "Up" : `From ${timestamp(sinceMs)}`} to ${timestamp(untilMs)}.`;
      await printLines([`# Releases and incidents on ${markdownText(opened.clusterName)}`, "", span, ""]);
    }
    await printRows(flags.output, SUMMARIES, summaries);
  });
}
