import type { HistoryEntry } from "./kinds.ts";

/** The most entries that the CRD admits. */
const MAX_ENTRIES = 100;
const ALWAYS_KEPT = 5;
/** Above 1, so that no two ranks are equal. */
const AGE_PENALTY = 1.01;
const WEIGHT = { protected: 1000, edgeOfMinor: 30, betweenMinors: 20, betweenPatches: -20, ordinary: 0 };

interface Ranked {
  readonly entry: HistoryEntry;
  readonly minor: string;
  readonly patch: string | undefined;
}

function withFields(entry: HistoryEntry): Ranked {
  const [major, minor, patch] = entry.version.split(".");
  return { entry, minor: `${major}.${minor}`, patch };
}

/** For each entry, the nearest Completed one before it in the list. */
function precedingCompleted(entries: readonly Ranked[]): (Ranked | undefined)[] {
  let last: Ranked | undefined;
  return entries.map((item) => {
    const before = last;
    if (item.entry.state === "Completed") last = item;
    return before;
  });
}

function weightOf({ entry, minor }: Ranked, newer: Ranked | undefined, older: Ranked | undefined): number {
  if (entry.state === "Completed") {
    if (!newer) return WEIGHT.protected;
    return newer.minor === minor && older?.minor === minor ? WEIGHT.ordinary : WEIGHT.edgeOfMinor;
  }
  if (!newer || !older) return WEIGHT.ordinary;
  if (newer.minor !== older.minor) return WEIGHT.betweenMinors;
  return newer.patch === older.patch ? WEIGHT.ordinary : WEIGHT.betweenPatches;
}

function lowestRanked(entries: readonly Ranked[]): number {
  const newer = precedingCompleted(entries);
  const older = precedingCompleted(entries.toReversed()).reverse();
  const ranks = entries.map((item, index) => {
    const kept = index < ALWAYS_KEPT || index === entries.length - 1;
    return (kept ? WEIGHT.protected : weightOf(item, newer[index], older[index])) - AGE_PENALTY * index;
  });
  return ranks.indexOf(ranks.reduce((a, b) => Math.min(a, b)));
}

/** Drops the least telling entries of a history, newest first, until it fits the CRD. */
export function prune(history: readonly HistoryEntry[]): HistoryEntry[] {
  const entries = history.map(withFields);
  while (entries.length > MAX_ENTRIES) entries.splice(lowestRanked(entries), 1);
  return entries.map(({ entry }) => entry);
}
