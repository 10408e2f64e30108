// The permanent record. One collection a cluster name holds the entries of every cluster that ever had that name,
// and a directory lists those names, since a store cannot enumerate its collections.
import { createHash } from "node:crypto";
import * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { type Name, pathOf } from "../../core/objects.ts";
import type { Archive } from "../../core/plan.ts";
import { firstIssue } from "../../core/schema.ts";
import { compareText, groupBy, sameValue, timestamp } from "../../core/values.ts";
import { type ControlPlane, clusterOf, type HistoryEntry, type HostedCluster, historyEntry } from "./kinds.ts";

export const DIRECTORY = "hosted-clusters";

/** What a backup restore keeps and a namesake does not share. */
export interface ClusterIdentity extends Name {
  readonly id: string;
}

export interface ClusterHistory extends ClusterIdentity {
  /** Newest first. */
  readonly history: readonly HistoryEntry[];
}

export type Collection = ReadonlyMap<string, unknown>;

const record = z.object({
  cluster: z.string(),
  /** Orders the entries that started within one second. */
  order: z.number(),
  entry: historyEntry,
});
type ArchiveRecord = z.output<typeof record>;

function parseRecord(stored: unknown, id: string): ArchiveRecord {
  const result = record.safeParse(stored);
  if (result.success) return result.data;
  throw new UserError(
    `History record ${id} is malformed at ${firstIssue(result.error)}. Restore the store from a backup.`,
  );
}

export function idOf({ metadata, spec }: ControlPlane | HostedCluster): string {
  return spec.clusterID || spec.infraID || metadata.uid;
}

export function identityOf(plane: ControlPlane): ClusterIdentity {
  return { ...clusterOf(plane.metadata), id: idOf(plane) };
}

export function collectionOf(cluster: Name): string {
  return `control-plane-version/${pathOf(cluster)}`;
}

/** The entries by id. A release that was started twice within one second is two entries. */
function recordsOf({ id: cluster, history }: ClusterHistory): Map<string, ArchiveRecord> {
  const records = new Map<string, ArchiveRecord>();
  for (const [second, entries] of groupBy(history.toReversed(), (entry) => timestamp(Date.parse(entry.startedTime)))) {
    const repeats = new Map<string, number>();
    for (const [order, entry] of entries.entries()) {
      const hash = createHash("sha256").update(JSON.stringify([cluster, entry.version, entry.image]));
      const key = `${second}/${hash.digest("hex").slice(0, 32)}`;
      const repeat = repeats.get(key) ?? 0;
      repeats.set(key, repeat + 1);
      records.set(`${key}/${repeat}`, { cluster, order, entry });
    }
  }
  return records;
}

/** An entry only moves forward: from running, to superseded, to Completed. */
function progress({ state, completionTime }: HistoryEntry): number {
  return (state === "Completed" ? 2 : 0) + (completionTime ? 1 : 0);
}

function merged(id: string, stored: unknown, seen: ArchiveRecord): unknown {
  if (stored === undefined) return seen;
  const kept = parseRecord(stored, id);
  return progress(seen.entry) > progress(kept.entry) ? { ...kept, entry: seen.entry } : stored;
}

/** The steps that add to the archive what it lacks of a history; none if it lacks nothing. */
export function archiveSteps(cluster: ClusterHistory, known: Collection): Archive[] {
  const collection = collectionOf(cluster);
  const steps = [...recordsOf(cluster)]
    .filter(([id, seen]) => !sameValue(known.get(id), merged(id, known.get(id), seen)))
    .map(([id, seen]): Archive => ({ verb: "archive", collection, id, merge: (stored) => merged(id, stored, seen) }));
  if (steps.length === 0 || known.size > 0) return steps;
  // The name goes first, so that a crash cannot leave entries that an export would miss.
  const { namespace, name } = cluster;
  return [
    { verb: "archive", collection: DIRECTORY, id: pathOf(cluster), merge: () => ({ namespace, name }) },
    ...steps,
  ];
}

function newestFirst(a: ArchiveRecord, b: ArchiveRecord): number {
  const byTime = Date.parse(b.entry.startedTime) - Date.parse(a.entry.startedTime);
  return byTime || b.order - a.order || compareText(a.cluster, b.cluster);
}

/** The histories of all clusters that have had this name, the one last upgraded first. */
export function historiesIn(collection: Collection, { namespace, name }: Name): ClusterHistory[] {
  const records = [...collection].map(([id, stored]) => parseRecord(stored, id)).sort(newestFirst);
  return [...groupBy(records, ({ cluster }) => cluster)].map(([id, own]) => ({
    namespace,
    name,
    id,
    history: own.map(({ entry }) => entry),
  }));
}
