// What a verdict adds to an object's journal. Pure.

import { digestOf } from "../../core/digest.ts";
import { HEALTHS } from "../../core/health.ts";
import { type Counts, countKey, plainVerdict, type Verdict } from "../../core/verdict.ts";
import { cutText } from "../../core/words.ts";
import { factsAfter, type Traits, timelessFacts } from "../incidents/facts.ts";
import { causeLine, causesOf } from "./causes.ts";
import {
  entryTime,
  type JournalEntry,
  MAX_CAUSE_LENGTH,
  MAX_CAUSES,
  MAX_COUNTS,
  MAX_NAMED_CLUSTERS,
  MAX_TEXT_LENGTH,
  MAX_WORD_LENGTH,
  MILESTONES,
  notReadyClusters,
  notReadySinceOf,
  type Subject,
  subjectKey,
} from "./entry.ts";
import { type Head, presentEntry } from "./layout.ts";
import { bucketAfterEntry, mayAddEntry } from "./rate-limit.ts";

/** What a pass has found of its target. */
export interface Sighting extends Traits {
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

/** Writers' clocks may differ by this much. A time that is further ahead came from a clock that was wrong. */
export const CLOCK_TOLERANCE_MS = 60_000;

const CLUSTER_COUNTS = HEALTHS.map((health) => countKey("clusters", health));

function clustersOf(counts: Counts): Head["clusters"] {
  return Object.fromEntries(CLUSTER_COUNTS.flatMap((key) => (counts[key] === undefined ? [] : [[key, counts[key]]])));
}

/** The sum of the totals: `bundles` is one, because there is a `bundlesReady`. */
export function childrenIn(counts: Counts): number {
  const totals = Object.entries(counts).filter(([key]) => countKey(key, "ready") in counts);
  return totals.reduce((sum, [, count]) => sum + count, 0);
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

/** The head of an object whose latest entry is `entry`. */
export function headAfter(entry: JournalEntry, before: Head | undefined): Head {
  const rollout = entry.event === "gone" ? undefined : rolloutAfter(entry, before);
  return { ...before, entry, held: undefined, filed: true, clusters: clustersOf(entry.counts), rollout };
}

type Content = Pick<
  JournalEntry,
  "health" | "state" | "message" | "cause" | "causes" | "moreCauses" | "counts" | "revision" | "partOf"
>;

/** The part of an entry that is the verdict's, cut to size. */
function contentOf({ verdict, gone, isCluster }: Sighting): Content {
  const own = verdict.ownCauses?.filter(({ health, symptom }) => health === verdict.health && !symptom);
  const cause = causeLine(own) ?? causeLine(verdict.causes);
  const causes = gone ? [] : causesOf(verdict);
  return {
    health: verdict.health,
    state: cutText(verdict.state, MAX_WORD_LENGTH),
    message: cutText(verdict.message, MAX_TEXT_LENGTH),
    cause: cause && cutText(cause, MAX_TEXT_LENGTH),
    causes: causes.slice(0, MAX_CAUSES).map(({ state, message, clusters, varies: _, ...rest }) => ({
      ...rest,
      state: cutText(state, MAX_WORD_LENGTH),
      message: cutText(message, MAX_CAUSE_LENGTH),
      clusterCount: clusters.length,
      clusters: clusters.slice(0, MAX_NAMED_CLUSTERS).map((id) => cutText(id, MAX_WORD_LENGTH)),
    })),
    moreCauses: causes.length > MAX_CAUSES ? causes.length - MAX_CAUSES : undefined,
    counts: Object.fromEntries(
      Object.entries(verdict.counts)
        .filter(([key, count]) => key.length <= MAX_WORD_LENGTH && Number.isFinite(count))
        .slice(0, MAX_COUNTS),
    ),
    revision: verdict.revision ? cutText(verdict.revision, MAX_WORD_LENGTH) : undefined,
    // A cluster is explained by its bundles, and belongs to none of them.
    partOf: isCluster ? undefined : verdict.explainedBy?.[0],
  };
}

/** Equal for sightings that leave the same head. */
export function sightingDigest(sighting: Sighting): string {
  const { health, state, revision, counts, causes = [], moreCauses } = contentOf(sighting);
  const spread = causes.map(({ key, clusterCount }) => [key, clusterCount]);
  const clusters = [clustersOf(counts), milestoneOf(counts), childrenIn(counts)];
  const facts = sighting.gone ? undefined : timelessFacts(sighting.verdict, sighting);
  return digestOf(JSON.stringify([health, state, revision, clusters, spread, moreCauses, sighting.home, facts]));
}

function hasDoubledOrHalved(before = 0, after = 0): boolean {
  return after !== before && (after >= 2 * before || 2 * after <= before);
}

/** Whether the causes are others, or they or the whole outage have doubled or halved. */
function hasOtherCauses(last: JournalEntry, { causes = [], moreCauses, counts }: Content): boolean {
  const before = new Map(last.causes?.map(({ key, clusterCount }) => [key, clusterCount]));
  return (
    before.size !== causes.length ||
    last.moreCauses !== moreCauses ||
    causes.some(({ key, clusterCount }) => !before.has(key) || hasDoubledOrHalved(before.get(key), clusterCount)) ||
    hasDoubledOrHalved(notReadyClusters(last.counts), notReadyClusters(counts))
  );
}

/** The most clusters that were not ready at once, in the stretch that `content` continues or ends. */
function peakAfter(last: JournalEntry | undefined, content: Content): number | undefined {
  const before = last && last.health !== "ready" ? (last.peakNotReady ?? notReadyClusters(last.counts)) : 0;
  return Math.max(before, content.health === "ready" ? 0 : notReadyClusters(content.counts)) || undefined;
}

/** Without this, an object that was judged under a clock that was ahead would have a negative age, and never alert. */
function withPastAges(entry: JournalEntry, nowMs: number): JournalEntry {
  const past = (time: string): string => (Date.parse(time) > nowMs + CLOCK_TOLERANCE_MS ? entryTime(nowMs) : time);
  const { healthSince, stateSince, notReadySince } = entry;
  if (past(stateSince) === stateSince) return entry;
  return {
    ...entry,
    healthSince: past(healthSince),
    stateSince: past(stateSince),
    notReadySince: notReadySince && past(notReadySince),
  };
}

export interface EntryContext {
  readonly hub: string;
  readonly subject: Subject;
  readonly nowMs: number;
}

/**
 * What the sighting makes of the object's present entry: a new one, or that one with its peak and ages brought up to
 * date. Undefined for the end of an object that the journal does not hold as present.
 */
function entryFor(head: Head | undefined, sighting: Sighting, context: EntryContext): JournalEntry | undefined {
  const { hub, subject, nowMs } = context;
  const content = contentOf(sighting);
  const present = head && withPastAges(presentEntry(head), nowMs);
  const last = present?.event === "gone" ? undefined : present;
  if (sighting.gone && !last) return undefined;

  const sameHealth = !sighting.gone && last?.health === content.health;
  const sameState = sameHealth && last.state === content.state;
  const unchanged = sameState && last.revision === content.revision && !hasOtherCauses(last, content);
  // What had been reached before the first sight was reached at a time that nobody knows.
  const reached = last && content.revision ? reachedBy(content.revision, head) : Infinity;
  const milestones = MILESTONES.filter((percent) => percent > reached && percent <= (milestoneOf(content.counts) ?? 0));
  const peakNotReady = peakAfter(last, content);
  if (unchanged && milestones.length === 0) {
    return (peakNotReady ?? 0) > (last.peakNotReady ?? 0) ? { ...last, peakNotReady } : last;
  }

  const atMs = Math.max(nowMs, present ? Date.parse(present.time) + 1 : 0);
  const time = entryTime(atMs);
  const seenAt = atMs > nowMs + CLOCK_TOLERANCE_MS ? entryTime(nowMs) : undefined;
  const toldMs = present ? Number.NaN : Date.parse(sighting.verdict.since ?? "");
  const began = toldMs > 0 && toldMs < atMs ? entryTime(toldMs) : (seenAt ?? time);
  const isUnready = !sighting.gone && content.health !== "ready";
  return {
    id: digestOf(JSON.stringify([hub, subjectKey(subject), time])),
    time,
    seenAt,
    hub: cutText(hub, MAX_TEXT_LENGTH),
    ...subject,
    event: sighting.gone ? "gone" : !last ? "seen" : unchanged && !head?.held ? "milestone" : "changed",
    ...content,
    milestones: milestones.length > 0 ? milestones : undefined,
    healthSince: sameHealth ? last.healthSince : began,
    stateSince: sameState ? last.stateSince : began,
    notReadySince: isUnready ? ((last && notReadySinceOf(last)) ?? began) : undefined,
    // A stretch that began and ended while entries were held back leaves its peak to the entry that stands for it.
    peakNotReady: Math.max(peakNotReady ?? 0, head?.held?.peakNotReady ?? 0) || undefined,
    skipped: head?.held && (head.held.skipped ?? 0) + 1,
    previous: head && { health: head.entry.health, state: head.entry.state, time: head.entry.time },
  };
}

/** These cannot be made up for by a later entry, so the limit on flapping does not hold them back. */
function isLandmark({ event, milestones, revision }: JournalEntry, head: Head): boolean {
  const isNewRollout = revision !== undefined && head.rollout !== undefined && revision !== head.rollout.revision;
  return event === "seen" || event === "gone" || milestones !== undefined || isNewRollout;
}

/** The head after a sighting. Its entry has the id that `head`'s has if the sighting adds none. */
export function nextHead(head: Head | undefined, sighting: Sighting, context: EntryContext): Head | undefined {
  const entry = entryFor(head, sighting, context);
  if (!entry) return head;
  const { nowMs } = context;
  const facts = sighting.gone ? undefined : factsAfter(head?.facts, sighting.verdict, sighting, nowMs);
  const { counts } = sighting.verdict;
  const current = { clusters: clustersOf(counts), children: childrenIn(counts), home: sighting.home, facts };
  if (head?.entry.id === entry.id) return { ...head, ...current, entry };
  if (head && !isLandmark(entry, head) && !mayAddEntry(head, nowMs)) return { ...head, ...current, held: entry };
  return { ...headAfter(entry, head), ...current, bucket: bucketAfterEntry(head, nowMs) };
}
