// The archive of hosted clusters and the journal in a store, as `history export` and `history import` see them.
import { exportJournal } from "../../lib/engine/journal/transfer.ts";
import type { Store } from "../../lib/engine/ports.ts";
import { versionArchive } from "../../lib/systems/hypershift/history.ts";
import { allHistories, historySchema, importHistories } from "../../lib/views/history/transfer.ts";
import type { Json } from "./sandbox.ts";

const archive = versionArchive({});

async function collected(items: AsyncIterable<unknown>): Promise<Json[]> {
  const all: Json[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function archivedClusters(store: Store): Promise<Json[]> {
  return collected(allHistories({ archive, store }));
}

export function exportedEntries(store: Store): Promise<Json[]> {
  return collected(exportJournal(store));
}

/** Resolves to the number of entries that were added. */
export async function importClusters(store: Store, clusters: Json[]): Promise<number> {
  const histories = clusters.map((cluster) => historySchema(archive).parse(cluster));
  return (await importHistories({ archive, store }, histories)).added;
}
