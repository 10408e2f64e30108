// Copies the record of a format-1 folder into the database. The old files stay as they are.
import type { Chain } from "../chain.ts";
import { Damaged } from "../errors.ts";
import type { Layout } from "../layout.ts";
import { type RowContent, splitKey } from "../rows.ts";
import { isCache } from "../run-store.ts";
import { fingerprintOf, MIGRATED, oldFiles, readOldStore } from "./items.ts";

/** The row that remembers the old files as they were when they were copied. */
const MIGRATION = "#migration";

export function hasOldStore({ oldData }: Layout): boolean {
  return oldFiles(oldData).length > 0;
}

/** True too if they have never been copied. */
export function usedSinceMigration(layout: Layout, chain: Chain): boolean {
  return hasOldStore(layout) && chain.get(MIGRATION)?.value !== JSON.stringify(fingerprintOf(layout.oldData));
}

/** Adds what is missing, and updates only what this format has not written. The cache is left behind. */
export function addOldEntries(chain: Chain, entries: readonly RowContent[]): void {
  for (const entry of entries.filter(({ key }) => !isCache(splitKey(key).partition))) {
    chain.write(entry.key, entry, (row) => !row || row.revision.startsWith(MIGRATED));
  }
}

/** `again` is for a folder that has a database already: someone went back to the earlier release, and has returned. */
export function migrate(
  layout: Layout,
  chain: Chain,
  { again, warn }: { readonly again: boolean; warn(message: string): void },
): void {
  if (!usedSinceMigration(layout, chain)) return;
  const value = JSON.stringify(fingerprintOf(layout.oldData));
  try {
    addOldEntries(chain, readOldStore(layout.oldData, warn));
  } catch (error) {
    if (!again || !(error instanceof Damaged) || error.file === layout.database) throw error;
    warn(`${error.file} is damaged: ${error.symptom}. Whatever it has gained since its migration is left out.`);
    return;
  }
  chain.write(MIGRATION, { key: MIGRATION, revision: "", expires: null, value });
}
