// The permanent record. There is one collection for each cluster name, with the entries of every cluster that ever had
// that name. A directory lists those names, since a store cannot enumerate its collections.
import { createHash } from "node:crypto";
import * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { type Name, pathOf } from "../../core/objects.ts";
import type { Archive } from "../../core/plan.ts";
import { firstIssue } from "../../core/schema.ts";
import { compareText, groupBy, sameValue, timestamp } from "../../core/values.ts";
import { type ControlPlane, clusterOf, type HistoryEntry, type HostedCluster, historyEntry } from "./kinds.ts";
import { inLinkOrder } from "./order.ts";
import type { Collection, HistorySource, VersionHistory } from "./versions.ts";

export const DIRECTORY = "hosted-clusters";

export type ClusterHistory = VersionHistory<HistoryEntry>;

const record = z.object({
  cluster: z.string(),
  /** Orders the entries that started within one second. */
  order: z.number(),
  entry: historyEntry,
  /** The ids of records that are known to be older. Release 0.1.0 stored none, so its records go by their times. */
  follows: z.array(z.string()).optional(),
});
type StoredRecord = z.output<typeof record>;
type ArchiveRecord = StoredRecord & { readonly id: string };

function parseRecord(stored: unknown, id: string): StoredRecord {
  const result = record.safeParse(stored);
  if (result.success) return result.data;
  throw new UserError(
    `History record ${id} is malformed at ${firstIssue(result.error)}. Restore the store from a backup.`,
  );
}

export function idOf({ metadata, spec }: ControlPlane | HostedCluster): string {
  return spec.clusterID || spec.infraID || metadata.uid;
}

export function identityOf(plane: ControlPlane): Omit<ClusterHistory, "history"> {
  return { ...clusterOf(plane.metadata), id: idOf(plane) };
}

export function collectionOf(cluster: Name): string {
  return `control-plane-version/${pathOf(cluster)}`;
}

/** Oldest first, each linked to the one before. A release that was started twice within one second is two entries. */
function recordsOf({ id: cluster, history }: ClusterHistory): ArchiveRecord[] {
  const counts = new Map<string, number>();
  const countOf = (key: string): number => {
    const earlier = counts.get(key) ?? 0;
    counts.set(key, earlier + 1);
    return earlier;
  };
  const records: ArchiveRecord[] = [];
  for (const entry of history.toReversed()) {
    const second = timestamp(Date.parse(entry.startedTime));
    const hash = createHash("sha256").update(JSON.stringify([cluster, entry.version, entry.image]));
    const key = `${second}/${hash.digest("hex").slice(0, 32)}`;
    const follows = records.slice(-1).map(({ id }) => id);
    records.push({ id: `${key}/${countOf(key)}`, cluster, order: countOf(second), entry, follows });
  }
  return records;
}

function byTime(a: ArchiveRecord, b: ArchiveRecord): number {
  const apart = Date.parse(a.entry.startedTime) - Date.parse(b.entry.startedTime);
  return apart || a.order - b.order || compareText(b.cluster, a.cluster) || compareText(a.id, b.id);
}

function oldestFirst(records: readonly ArchiveRecord[]): ArchiveRecord[] {
  return inLinkOrder(records.toSorted(byTime));
}

function recordsIn(collection: Collection): ArchiveRecord[] {
  return oldestFirst([...collection].map(([id, stored]) => ({ id, ...parseRecord(stored, id) })));
}

/** An entry only moves forward: from running, to superseded, to Completed. */
function progress({ state, completionTime }: HistoryEntry): number {
  return (state === "Completed" ? 2 : 0) + (completionTime ? 1 : 0);
}

/** Whether the records that are in both lists are in one order in both. */
function agree(archived: readonly ArchiveRecord[], places: ReadonlyMap<string, number>): boolean {
  const shared = archived.flatMap(({ id }) => places.get(id) ?? []);
  return shared.every((place, index) => place > (shared[index - 1] ?? -1));
}

/** What an object lists above all that is archived is the newest, even if the object has lost its older entries. */
function afterArchived(listed: readonly ArchiveRecord[], archived: readonly ArchiveRecord[]): ArchiveRecord[] {
  const known = new Set(archived.map(({ id }) => id));
  const firstNew = listed.findLastIndex(({ id }) => known.has(id)) + 1;
  const newest = archived.at(-1)?.id;
  if (!newest || listed.some(({ id }) => id === newest)) return [...listed];
  return listed.map((item, index) =>
    index === firstNew ? { ...item, follows: [...(item.follows ?? []), newest] } : item,
  );
}

/** The steps that add to the archive what it lacks of a history, its order included; none if it lacks nothing. */
export function archiveSteps(cluster: ClusterHistory, known: Collection, source: HistorySource = "live"): Archive[] {
  const archived = recordsIn(known).filter((item) => item.cluster === cluster.id);
  const listed = source === "live" ? afterArchived(recordsOf(cluster), archived) : recordsOf(cluster);
  const places = new Map(listed.map(({ id }, place) => [id, place]));
  // An export of release 0.1.0 is in the order of clocks, and must not undo the order that a control plane has shown.
  const mayReorder = source === "live" || agree(archived, places) || archived.every(({ follows }) => !follows);
  const added = listed.filter(({ id }) => !known.has(id));
  const relinks = mayReorder && !agree(oldestFirst([...archived, ...added]), places);

  const merged = ({ id, ...seen }: ArchiveRecord, stored: unknown): unknown => {
    if (stored === undefined) return seen;
    const kept = parseRecord(stored, id);
    const entry = progress(seen.entry) > progress(kept.entry) ? seen.entry : kept.entry;
    const unlisted = kept.follows?.filter((other) => !places.has(other)) ?? [];
    const follows = relinks ? [...new Set([...(seen.follows ?? []), ...unlisted])] : kept.follows;
    const next = { ...kept, entry, ...(follows && { follows }) };
    return sameValue(next, kept) ? stored : next;
  };
  const collection = collectionOf(cluster);
  const steps = listed
    .filter((seen) => merged(seen, known.get(seen.id)) !== known.get(seen.id))
    .map((seen): Archive => ({ verb: "archive", collection, id: seen.id, merge: (stored) => merged(seen, stored) }));
  if (steps.length === 0 || known.size > 0) return steps;
  // The name goes first, so that a crash cannot leave entries that an export would miss.
  const { namespace, name } = cluster;
  return [
    { verb: "archive", collection: DIRECTORY, id: pathOf(cluster), merge: () => ({ namespace, name }) },
    ...steps,
  ];
}

/** The histories of all clusters that have had this name, the one last upgraded first. */
export function historiesIn(collection: Collection, { namespace, name }: Name): ClusterHistory[] {
  return [...groupBy(recordsIn(collection).reverse(), ({ cluster }) => cluster)].map(([id, own]) => ({
    namespace,
    name,
    id,
    history: own.map(({ entry }) => entry),
  }));
}
