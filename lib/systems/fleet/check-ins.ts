// When the agents of a Bundle's or a source's clusters last checked in. An ordinary check-in wakes no Bundle, so a
// remembered time may be older than the true one. It is read again before it would make its cluster silent.
import { unlessForbidden } from "../../core/errors.ts";
import { DEFAULT_SILENT_AFTER_MS, type Viewpoint } from "../../core/judge.ts";
import { pathOf } from "../../core/objects.ts";
import type { Checkpoint } from "../../core/plan.ts";
import type { Reader } from "../../core/reader.ts";
import { groupBy } from "../../core/values.ts";
import { type ClusterEntry, clusterEntry, type Obstacle } from "./entries.ts";
import { CLUSTER } from "./kinds.ts";
import { readNamed } from "./named.ts";
import { indexedList } from "./once.ts";

/** Agents check in every 15 minutes. A check-in after a longer gap than this does wake the cluster's Bundles. */
export const MISSED_CHECK_IN_MS = 20 * 60_000;
const MAX_GETS = 3;

function limitOf({ silentAfterMs = DEFAULT_SILENT_AFTER_MS }: Viewpoint): number {
  return silentAfterMs;
}

/** A time that cannot be read is no sign of life. */
function silenceOf(lastSeen: string, { nowMs }: Viewpoint): number {
  const at = Date.parse(lastSeen);
  return Number.isNaN(at) ? Infinity : nowMs - at;
}

/** A check-in that is dated too far ahead says nothing of when it was made. */
export function isAhead(lastSeen: string, viewpoint: Viewpoint): boolean {
  return -silenceOf(lastSeen, viewpoint) > limitOf(viewpoint);
}

export function isSilent(lastSeen: string | undefined, viewpoint: Viewpoint): lastSeen is string {
  return Boolean(lastSeen) && Math.abs(silenceOf(lastSeen as string, viewpoint)) > limitOf(viewpoint);
}

/** When the first of these clusters goes silent, or could come back from so short a silence that nobody is woken. */
export function nextSilence(lastSeen: readonly string[], viewpoint: Viewpoint): number | undefined {
  const limit = limitOf(viewpoint);
  const waitFor = (time: string): number => {
    const silence = silenceOf(time, viewpoint);
    if (silence < -limit) return -silence - limit;
    if (silence <= limit) return limit - silence + 1;
    return silence <= MISSED_CHECK_IN_MS ? limit : Infinity;
  };
  const wait = lastSeen.reduce((least, time) => Math.min(least, waitFor(time)), Infinity);
  return wait === Infinity ? undefined : viewpoint.nowMs + wait;
}

interface Remembered {
  /** By cluster ID. Empty for a Cluster that does not exist or has never checked in. */
  readonly lastSeen: Readonly<Record<string, string>>;
  /** The IDs that no Cluster has. */
  readonly absent: readonly string[];
  readonly obstacles: Readonly<Record<string, Obstacle>>;
}

export interface CheckIns extends Remembered {
  /** By ID, the Clusters that have just been read: all of them, unless the viewpoint is brief. */
  readonly clusters: ReadonlyMap<string, ClusterEntry>;
  readonly checkpoint: Checkpoint;
}

interface Page extends Remembered {
  /** The clusters that were found long silent. Their return wakes the target, so they are not read again. */
  readonly longSilent: readonly string[];
  /** Those whose clocks are ahead. Time alone would make their remembered check-ins look good, so they are read again. */
  readonly ahead: readonly string[];
}

async function readClusters(
  reader: Reader,
  ids: readonly string[],
  brief: boolean,
): Promise<Map<string, ClusterEntry>> {
  const clusters = new Map<string, ClusterEntry>();
  for (const [namespace, own] of groupBy(ids, (id) => id.slice(0, Math.max(0, id.indexOf("/"))))) {
    // A deployment that lacks a label has only half an ID.
    const names = namespace ? own.map((id) => id.slice(namespace.length + 1)).filter(Boolean) : [];
    if (names.length === 0) continue;
    // A command judges many objects through one reader, and `wait` can follow a list but must poll a GET.
    const all = brief ? undefined : await indexedList(reader, CLUSTER, namespace, ({ name }) => name);
    const found = all
      ? names.flatMap((name) => all.byKey.get(name) ?? [])
      : await readNamed(reader, CLUSTER, new Set(names), { namespace }, MAX_GETS);
    for (const raw of found) clusters.set(pathOf(raw.metadata), clusterEntry(raw));
  }
  return clusters;
}

function outdated(ids: readonly string[], page: Page, reader: Reader, viewpoint: Viewpoint): string[] {
  const changed = new Set(reader.changed.filter(({ kind }) => kind === CLUSTER.kind).map(pathOf));
  const longSilent = new Set(page.longSilent);
  for (const id of page.ahead) changed.add(id);
  const silences = ids.map((id) => {
    const lastSeen = page.lastSeen[id];
    return lastSeen && !longSilent.has(id) ? silenceOf(lastSeen, viewpoint) : 0;
  });
  // Those that would soon be due come along, or each would take a pass of its own.
  const limit = limitOf(viewpoint);
  const tooOld = silences.some((silence) => silence > limit) ? limit / 2 : limit;
  return ids.filter(
    (id, index) => page.lastSeen[id] === undefined || changed.has(id) || (silences[index] ?? 0) > tooOld,
  );
}

/** Undefined if Clusters may not be read. */
export async function readCheckIns(
  reader: Reader,
  ids: readonly string[],
  viewpoint: Viewpoint,
): Promise<CheckIns | undefined> {
  const { brief = false } = viewpoint;
  const before = brief ? (reader.checkpoint?.agents as Page | undefined) : undefined;
  const due = before ? outdated(ids, before, reader, viewpoint) : ids;
  const clusters = await unlessForbidden(readClusters(reader, due, brief));
  if (!clusters) return undefined;
  if (before && due.length === 0 && Object.keys(before.lastSeen).length === ids.length)
    return { ...before, clusters, checkpoint: { agents: before } };

  const read = new Set(due);
  const [wasSilent, wasAbsent] = [new Set(before?.longSilent), new Set(before?.absent)];
  const lastSeen: Record<string, string> = {};
  const obstacles: Record<string, Obstacle> = {};
  const [longSilent, ahead, absent]: [string[], string[], string[]] = [[], [], []];
  for (const id of ids) {
    const [isRead, cluster] = [read.has(id), clusters.get(id)];
    const time = (isRead ? cluster?.lastSeen : before?.lastSeen[id]) ?? "";
    const obstacle = isRead ? cluster?.obstacle : before?.obstacles[id];
    lastSeen[id] = time;
    if (obstacle) obstacles[id] = obstacle;
    // A deployment that lacks a label names no Cluster that could be missing.
    if (isRead ? !cluster && !id.startsWith("/") && !id.endsWith("/") : wasAbsent.has(id)) absent.push(id);
    if (!brief) continue;
    if (isAhead(time, viewpoint)) ahead.push(id);
    const isLong = (): boolean => isSilent(time, viewpoint) && silenceOf(time, viewpoint) > MISSED_CHECK_IN_MS;
    if (isRead ? isLong() : wasSilent.has(id)) longSilent.push(id);
  }
  const page: Page = { lastSeen, absent, obstacles, longSilent, ahead };
  return { ...page, clusters, checkpoint: brief ? { agents: page } : {} };
}
