// A span of time for each source: how often it released, how often that went wrong, and how long both took.
import { compareText, groupBy, sortBy } from "../../core/values.ts";
import type { Incident } from "../../engine/incidents/incident.ts";
import { readIncidents } from "../../engine/incidents/read.ts";
import { durationMsOf } from "../../engine/incidents/wording.ts";
import { type JournalEntry, type Subject, subjectKey } from "../../engine/journal/entry.ts";
import type { Head } from "../../engine/journal/layout.ts";
import type { Store } from "../../engine/ports.ts";
import { entriesByObject, isIn, type Scope } from "./changes.ts";
import { type Commit, commitsOf } from "./commits.ts";

const WORST_CLUSTERS = 5;

export interface SourceSummary extends Subject {
  /** New revisions whose start was seen in the span. */
  readonly releases: number;
  /** Those of them that opened an incident. */
  readonly failedReleases: number;
  /** `failedReleases` over `releases`, from 0 to 1. */
  readonly failedShare?: number | undefined;
  /** Over the releases that reached all their clusters. */
  readonly medianSecondsToAll?: number | undefined;
  readonly p90SecondsToAll?: number | undefined;
  /** Those that were open in the span, whether a release brought them or not. */
  readonly incidents: number;
  /** From a cause's beginning to its end, over the incidents that were mended. */
  readonly medianSecondsToRecover?: number | undefined;
  readonly p90SecondsToRecover?: number | undefined;
  /** Those in the most incidents, then in the longest. */
  readonly worstClusters: readonly { cluster: string; incidents: number; incidentSeconds: number }[];
}

/** Interpolated between the two nearest values, as spreadsheets do. */
function percentile(values: readonly number[], share: number): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below === undefined || above === undefined ? undefined : Math.round(below + (above - below) * (rank % 1));
}

/** An object without downstream clusters has released a revision everywhere once it is ready at it. */
function asRollout(entry: JournalEntry): JournalEntry {
  if (!entry.revision || entry.counts.clusters !== undefined) return entry;
  const isReady = entry.health === "ready";
  return { ...entry, counts: { clusters: 1, clustersAtRevision: Number(isReady) }, milestones: isReady ? [100] : [] };
}

function worstClusters(incidents: readonly Incident[], nowMs: number): SourceSummary["worstClusters"] {
  const visits = incidents.flatMap((incident) =>
    incident.clusters.map((cluster) => ({ cluster, ms: durationMsOf(incident, nowMs) })),
  );
  return [...groupBy(visits, ({ cluster }) => cluster)]
    .map(([cluster, own]) => ({
      cluster,
      incidents: own.length,
      incidentSeconds: Math.round(own.reduce((sum, { ms }) => sum + ms, 0) / 1000),
    }))
    .sort(
      (a, b) => b.incidents - a.incidents || b.incidentSeconds - a.incidentSeconds || compareText(a.cluster, b.cluster),
    )
    .slice(0, WORST_CLUSTERS);
}

/** `commits` are oldest first. A revision that is released twice is blamed for what began after each release. */
function summaryOf(
  source: Subject,
  commits: readonly Commit[],
  incidents: readonly Incident[],
  nowMs: number,
): SourceSummary {
  const releases = commits.filter(({ startSeen }) => startSeen);
  const failed = new Set(
    incidents.flatMap(
      ({ revisions, opened }) =>
        commits.findLast(({ revision, time }) => revisions.includes(revision) && time <= opened) ?? [],
    ),
  );
  const failedReleases = releases.filter((release) => failed.has(release)).length;
  const toAll = releases.flatMap(({ secondsToAll }) => secondsToAll ?? []);
  const toRecover = incidents.flatMap((incident) =>
    incident.ended && !incident.silenced ? durationMsOf(incident, nowMs) / 1000 : [],
  );
  const { group, kind, namespace, name } = source;
  return {
    group,
    kind,
    namespace,
    name,
    releases: releases.length,
    failedReleases,
    failedShare: releases.length > 0 ? failedReleases / releases.length : undefined,
    medianSecondsToAll: percentile(toAll, 0.5),
    p90SecondsToAll: percentile(toAll, 0.9),
    incidents: incidents.length,
    medianSecondsToRecover: percentile(toRecover, 0.5),
    p90SecondsToRecover: percentile(toRecover, 0.9),
    worstClusters: worstClusters(incidents, nowMs),
  };
}

/** Every source that released or had an incident. What belongs to one, as a Bundle does, counts for it unless it is asked for. */
export async function summarize(store: Store, scope: Scope, nowMs: number): Promise<SourceSummary[]> {
  const children = new Set<string>();
  const isSource = (subject: Subject): boolean => isIn(scope, subject) && !children.has(subjectKey(subject));
  const commits: Commit[] = [];
  // Most of a fleet's entries are those of its clusters, which release nothing.
  const mayRelease = async ({ facts }: Head): Promise<boolean> => !facts?.clusterLabels;
  for await (const own of entriesByObject(store, scope, mayRelease)) {
    const child = scope.kind ? undefined : own.find(({ partOf }) => partOf);
    if (child) children.add(subjectKey(child));
    else commits.push(...(await commitsOf(store, own.map(asRollout))));
  }
  const blamed = (await readIncidents(store, scope)).flatMap((incident) =>
    [...incident.sources, ...incident.objects].filter(isSource).map((source) => ({ source, incident })),
  );
  const sources = [...commits.filter(({ startSeen }) => startSeen), ...blamed.map(({ source }) => source)];
  const [releasesOf, blamesOf] = [groupBy(commits, subjectKey), groupBy(blamed, ({ source }) => subjectKey(source))];
  const summaries = [...new Map(sources.map((source) => [subjectKey(source), source]))].map(([key, source]) => {
    const incidents = new Set(blamesOf.get(key)?.map(({ incident }) => incident));
    return summaryOf(source, releasesOf.get(key) ?? [], [...incidents], Math.min(nowMs, scope.untilMs ?? nowMs));
  });
  return sortBy(summaries, subjectKey).sort((a, b) => b.incidents - a.incidents || b.releases - a.releases);
}
