// `history` from the journal.
import { describe } from "../../core/objects.ts";
import { timestamp } from "../../core/values.ts";
import { counted } from "../../core/words.ts";
import { notReadyClusters, type Subject, seenAtOf } from "../../engine/journal/entry.ts";
import type { Store } from "../../engine/ports.ts";
import { readLease } from "../../engine/watcher/lease.ts";
import { keepHeapSmall } from "../../process/v8-settings.ts";
import {
  type Change,
  entriesIn,
  type Flapper,
  flappersIn,
  type Scope,
  subjectOf,
  withDurations,
} from "../../views/history/changes.ts";
import { type Commit, commitsIn } from "../../views/history/commits.ts";
import { say } from "../print/log.ts";
import { printLines } from "../print/output.ts";
import { openStore } from "../wiring/store.ts";
import { type HistoryFlags, using, warnOfOtherHubs } from "./request.ts";
import {
  durationText,
  type Layout,
  printRows,
  revisionCell,
  SUBJECT_COLUMNS,
  textLines,
  wholeSeconds,
} from "./table.ts";

function lasted({ until, durationSeconds }: Change): string {
  return durationSeconds === undefined ? "-" : durationText(durationSeconds) + (until ? "" : " so far");
}

function causeOf(change: Change): string {
  const { event, time, stateSince, message, cause, causes = [], moreCauses = 0, peakNotReady = 0, skipped } = change;
  const told = cause && !message.includes(cause) ? `${message}; ${cause}` : message;
  const causeCount = causes.length + moreCauses;
  const notes = [
    event === "seen" && `first seen${stateSince < time ? `, so since ${wholeSeconds(stateSince)}` : ""}`,
    causeCount > 1 && `${causeCount} causes`,
    peakNotReady > notReadyClusters(change.counts) && `${peakNotReady} not ready at worst`,
    skipped && `flapping: ${counted(skipped, "change")} left out`,
  ].filter(Boolean);
  return notes.length > 0 ? `${told} (${notes.join("; ")})` : told;
}

const CHANGES: Layout<Change> = {
  text: {
    TIME: (change) => wholeSeconds(seenAtOf(change)),
    OBJECT: describe,
    HEALTH: ({ health }) => health,
    STATE: ({ state }) => state,
    REVISION: revisionCell,
    LASTED: lasted,
    CAUSE: causeOf,
  },
  csvColumns: [
    ...["time", "hub", ...SUBJECT_COLUMNS, "event", "health", "state", "revision", "milestones"],
    ...["until", "durationSeconds", "message", "cause", "notReadySince", "peakNotReady", "skipped"],
  ],
  csvRow: ({ counts, causes, previous, milestones, ...flat }) => ({ ...flat, milestones: milestones?.join(" ") }),
  none: "No change is recorded.",
};

function timeTo(seconds: number | undefined): string {
  return seconds === undefined ? "-" : durationText(seconds);
}

const COMMITS: Layout<Commit> = {
  text: {
    REVISION: revisionCell,
    OBJECT: describe,
    STARTED: ({ time, startSeen }) => `${startSeen ? "" : "before "}${wholeSeconds(time)}`,
    "TO 50%": ({ secondsTo50 }) => timeTo(secondsTo50),
    "TO 95%": ({ secondsTo95 }) => timeTo(secondsTo95),
    "TO ALL": ({ secondsToAll }) => timeTo(secondsToAll),
    OUTCOME: ({ outcome }) => outcome,
  },
  csvColumns: [
    ...SUBJECT_COLUMNS,
    "revision",
    "time",
    "startSeen",
    "outcome",
    "secondsTo50",
    "secondsTo95",
    "secondsToAll",
  ],
  none: "No commit is recorded.",
};

const FLAPPERS: Layout<Flapper> = {
  text: {
    OBJECT: describe,
    CHANGES: ({ changes }) => String(changes),
    FAILURES: ({ failures }) => String(failures),
    "NOT READY": ({ notReadySeconds }) => durationText(notReadySeconds),
    NOW: ({ state }) => state,
    "LAST CAUSE": ({ lastCause = "-" }) => lastCause,
  },
  csvColumns: [
    ...SUBJECT_COLUMNS,
    "changes",
    "failures",
    "notReadySeconds",
    "lastChange",
    "health",
    "state",
    "lastCause",
  ],
  none: "Nothing has changed.",
};

/** The text of a single object does not name it in every row. */
function fitted<Row extends Subject>(layout: Layout<Row>, scope: Scope): Layout<Row> {
  const { OBJECT, ...others } = layout.text;
  return subjectOf(scope) ? { ...layout, text: others } : layout;
}

/** Longer than the pause between two scheduled watchers. */
const WATCHER_GAP_MS = 3 * 60_000;

/** Nothing is known of the time since the last watcher stopped, so no state is counted into it. */
async function watchedUntil(store: Store, { untilMs = Infinity }: Scope): Promise<number> {
  const lastSeenMs = (await readLease(store))?.renewedAt ?? Infinity;
  if (Math.min(Date.now(), untilMs) - lastSeenMs < WATCHER_GAP_MS) return Date.now();
  say("warn", `No watcher has run since ${timestamp(lastSeenMs)}. The latest states are counted up to then.`);
  return lastSeenMs;
}

export async function showChanges(scope: Scope, flags: HistoryFlags): Promise<void> {
  keepHeapSmall();
  await using(await openStore(flags, "read"), async (opened) => {
    const { store } = opened;
    const { output } = flags;
    const print = <Row extends object>(layout: Layout<Row>, rows: readonly Row[]): Promise<void> => {
      if (rows.length === 0) warnOfOtherHubs(opened);
      return printRows(output, layout, rows);
    };
    if (flags.commits) return print(fitted(COMMITS, scope), await commitsIn(store, scope));
    // What lasted beyond the span is counted up to its end.
    const endMs = Math.min(await watchedUntil(store, scope), scope.untilMs ?? Infinity);
    if (flags.flapping) return print(FLAPPERS, await flappersIn(store, scope, endMs));
    const changes = withDurations(await entriesIn(store, scope), endMs);
    if (output !== "text") return print(CHANGES, changes);

    const commits = subjectOf(scope) ? await commitsIn(store, scope) : [];
    const states = changes.filter(({ event }) => event !== "milestone");
    await print(fitted(CHANGES, scope), states);
    if (commits.length > 0) await printLines(["", ...textLines(fitted(COMMITS, scope), commits)]);
  });
}
