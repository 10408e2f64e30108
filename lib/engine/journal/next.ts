// What a verdict adds to an object's journal. Pure.
import { HEALTHS, worstFirst } from "../../core/health.ts";
import { type Cause, type Counts, countKey, plainVerdict, type Verdict } from "../../core/verdict.ts";
import { digestOf } from "../digest.ts";
import {
  entryTime,
  type JournalEntry,
  MAX_COUNTS,
  MAX_TEXT_LENGTH,
  MAX_WORD_LENGTH,
  MILESTONES,
  type Subject,
  subjectKey,
} from "./entry.ts";
import type { Head } from "./layout.ts";

/** What a pass has found of its target. */
export interface Sighting {
  readonly verdict: Verdict;
  /** It no longer exists, or is no longer a target. */
  readonly gone?: boolean;
  readonly home?: string | undefined;
}

export const DELETED: Sighting = { verdict: plainVerdict("unknown", "Deleted", "it no longer exists"), gone: true };
export const UNTRACKED: Sighting = {
  verdict: plainVerdict("unknown", "Untracked", "it still exists, but Rollcall no longer follows it"),
  gone: true,
};

const CLUSTER_COUNTS = HEALTHS.map((health) => countKey("clusters", health));

function cut(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The message of a drift is its patch, which may hold anything that the resource does, so only its state is told. */
function worstCause(causes: readonly Cause[] = []): string | undefined {
  const [worst] = worstFirst(causes);
  if (!worst || worst.health === "ready") return undefined;
  const told = (worst.health !== "drifted" && worst.message) || worst.state;
  return `${worst.subject}: ${worstCause(worst.causes) ?? told}`;
}

function clustersOf(counts: Counts): Head["clusters"] {
  return Object.fromEntries(CLUSTER_COUNTS.flatMap((key) => (counts[key] === undefined ? [] : [[key, counts[key]]])));
}

/** The highest milestone that the counts show, or 0. Undefined for a kind that rolls out no revisions. */
function milestoneOf({ clusters = 0, clustersAtRevision }: Counts): number | undefined {
  if (clustersAtRevision === undefined) return undefined;
  return MILESTONES.findLast((percent) => clusters > 0 && clustersAtRevision * 100 >= percent * clusters) ?? 0;
}

/** A verdict without a revision, such as one that is unknown for a while, leaves the rollout as it was. */
function rolloutAfter({ revision, counts }: Pick<JournalEntry, "revision" | "counts">, before?: Head): Head["rollout"] {
  const reached = milestoneOf(counts);
  if (!revision || reached === undefined) return before?.rollout;
  return { revision, reached: Math.max(reached, reachedBy(revision, before)) };
}

function reachedBy(revision: string, head: Head | undefined): number {
  return head?.rollout?.revision === revision ? head.rollout.reached : 0;
}

/** The head of an object whose latest entry is `entry`, not filed yet. */
export function headAfter(entry: JournalEntry, before: Head | undefined): Head {
  const rollout = entry.event === "gone" ? undefined : rolloutAfter(entry, before);
  return { entry, filed: false, clusters: clustersOf(entry.counts), rollout, home: before?.home };
}

/** Equal for sightings that leave the same head. */
export function sightingDigest({ verdict: { health, state, revision, counts }, home }: Sighting): string {
  return digestOf(JSON.stringify([health, state, revision, clustersOf(counts), milestoneOf(counts), home]));
}

/** The part of an entry that is the verdict's, cut to size. */
function contentOf(
  verdict: Verdict,
): Pick<JournalEntry, "health" | "state" | "message" | "cause" | "counts" | "revision"> {
  const cause = worstCause(verdict.causes);
  return {
    health: verdict.health,
    state: cut(verdict.state, MAX_WORD_LENGTH),
    message: cut(verdict.message, MAX_TEXT_LENGTH),
    cause: cause && cut(cause, MAX_TEXT_LENGTH),
    counts: Object.fromEntries(
      Object.entries(verdict.counts)
        .filter(([key, count]) => key.length <= MAX_WORD_LENGTH && Number.isFinite(count))
        .slice(0, MAX_COUNTS),
    ),
    revision: verdict.revision ? cut(verdict.revision, MAX_WORD_LENGTH) : undefined,
  };
}

export interface Occasion {
  readonly hub: string;
  readonly subject: Subject;
  readonly nowMs: number;
}

/** The head after a sighting. It holds the very entry of `head` if the sighting adds none. */
export function nextHead(head: Head | undefined, sighting: Sighting, occasion: Occasion): Head | undefined {
  const { hub, subject, nowMs } = occasion;
  const content = contentOf(sighting.verdict);
  const previous = head?.entry;
  const last = previous?.event === "gone" ? undefined : previous;
  if (sighting.gone && !last) return head;

  const sameHealth = !sighting.gone && last?.health === content.health;
  const sameState = sameHealth && last.state === content.state;
  const unchanged = sameState && last.revision === content.revision;
  // What had been reached before the first sight was reached at a time that nobody knows.
  const reached = last && content.revision ? reachedBy(content.revision, head) : Infinity;
  const milestones = MILESTONES.filter((percent) => percent > reached && percent <= (milestoneOf(content.counts) ?? 0));
  const home = sighting.home;
  if (head && unchanged && milestones.length === 0) return { ...head, clusters: clustersOf(content.counts), home };

  const atMs = Math.max(nowMs, previous ? Date.parse(previous.time) + 1 : 0);
  const time = entryTime(atMs);
  const toldMs = previous ? Number.NaN : Date.parse(sighting.verdict.since ?? "");
  const began = toldMs > 0 && toldMs < atMs ? entryTime(toldMs) : time;
  const entry: JournalEntry = {
    id: digestOf(JSON.stringify([hub, subjectKey(subject), time])),
    time,
    hub: cut(hub, MAX_TEXT_LENGTH),
    ...subject,
    event: sighting.gone ? "gone" : !last ? "seen" : unchanged ? "milestone" : "changed",
    ...content,
    milestones: milestones.length > 0 ? milestones : undefined,
    healthSince: sameHealth ? last.healthSince : began,
    stateSince: sameState ? last.stateSince : began,
    previous: previous && { health: previous.health, state: previous.state, time: previous.time },
  };
  return { ...headAfter(entry, head), home };
}
