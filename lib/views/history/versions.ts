// Questions to a system's archive of versions.

import { unknownWord } from "../../core/names.ts";
import { describe, type Name, pathOf, refTo } from "../../core/objects.ts";
import { sortBy } from "../../core/values.ts";
import type { Store } from "../../engine/ports.ts";
import { readArchive } from "../../engine/state/archive.ts";
import type { ArchivedVersion, VersionArchive, VersionHistory } from "../../systems/commands.ts";
import { type NotRecorded, notRecorded, secondsBetween } from "./answers.ts";

/** A system's archive, and the store that holds it. */
export interface StoredArchive {
  readonly archive: VersionArchive;
  readonly store: Store;
}

export interface Selected {
  readonly shown: VersionHistory;
  /** The ids of the other objects that have had this name. */
  readonly namesakes: readonly string[];
}

/** One entry of a history, flat. */
export interface Upgrade extends Name, ArchivedVersion {
  readonly id: string;
  /** The version of the entry before. Absent for the first install. */
  readonly from?: string | undefined;
  /** So far, for one that is running. Absent where its end was not recorded. */
  readonly durationSeconds?: number | undefined;
}

/** Every name that a recorded object has had. */
export async function archivedNames({ archive, store }: StoredArchive): Promise<Name[]> {
  const paths = [...(await readArchive(store, archive.directory)).keys()].map((path) => path.split("/"));
  return paths.map(([namespace, name = ""]) => ({ namespace, name }));
}

/** The archive with what the object holds now, which may not have reached the store yet. Nothing is saved. */
export async function historiesOf(
  { archive, store }: StoredArchive,
  name: Name,
  live?: VersionHistory,
): Promise<VersionHistory[]> {
  const collection = archive.collectionOf(name);
  const records = await readArchive(store, collection);
  for (const step of live ? archive.steps(live, records, "live") : []) {
    if (step.collection === collection) records.set(step.id, step.merge(records.get(step.id)));
  }
  const histories = archive.historiesIn(records, name);
  return live && !histories.some(({ id }) => id === live.id) ? [live, ...histories] : histories;
}

export async function notArchived(stored: StoredArchive, name: Name): Promise<NotRecorded> {
  return notRecorded(describe(refTo(stored.archive.kind, name)), name, await archivedNames(stored));
}

/** The history of the object with this id, else of the one that has the name now, else of the last that had it. */
export async function selectHistory(
  stored: StoredArchive,
  name: Name,
  live: VersionHistory | undefined,
  id: string | undefined = live?.id,
): Promise<Selected> {
  const histories = await historiesOf(stored, name, live);
  if (histories.length === 0) throw await notArchived(stored, name);
  const ids = histories.map((history) => history.id);
  const shown = histories.find((history) => id === undefined || history.id === id);
  if (!shown) throw unknownWord(`${stored.archive.noun} id`, id ?? "", ids);
  return { shown, namesakes: ids.filter((other) => other !== shown.id) };
}

/** `nowMs` is given only for an object that exists, whose newest upgrade may still be running. */
export function upgradesIn({ namespace, name, id, history }: VersionHistory, nowMs: number | undefined): Upgrade[] {
  return history.map((entry, index) => {
    const endMs = entry.completionTime ? Date.parse(entry.completionTime) : index === 0 ? nowMs : undefined;
    const durationSeconds = endMs === undefined ? undefined : secondsBetween(entry.startedTime, endMs);
    return { namespace, name, id, from: history[index + 1]?.version, ...entry, durationSeconds };
  });
}

/** By object, then newest first. `live` holds the objects that exist, and `wanted` picks among all names. */
export async function allUpgrades(
  stored: StoredArchive,
  live: readonly VersionHistory[],
  wanted: (name: Name) => boolean,
  nowMs: number,
): Promise<Upgrade[]> {
  const existing = new Map(live.map((history) => [pathOf(history), history]));
  const names = new Map([...(await archivedNames(stored)), ...live].map((name) => [pathOf(name), name]));
  const upgrades: Upgrade[][] = [];
  for (const name of sortBy(names.values(), pathOf).filter(wanted)) {
    const present = existing.get(pathOf(name));
    for (const history of await historiesOf(stored, name, present)) {
      upgrades.push(upgradesIn(history, history.id === present?.id ? nowMs : undefined));
    }
  }
  return upgrades.flat();
}

/** Whether an upgrade may have been running at or after this time. */
export function ranSince({ startedTime, completionTime }: ArchivedVersion, sinceMs = -Infinity): boolean {
  return !completionTime || Math.max(Date.parse(startedTime), Date.parse(completionTime)) >= sinceMs;
}
