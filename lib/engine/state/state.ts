// What the engine remembers of one target between passes. All of it is a cache: losing it costs a rebuild.

import * as z from "zod";
import { digestOf } from "../../core/digest.ts";
import { isNewer, type Target, targetKey } from "../../core/objects.ts";
import { compiled } from "../../core/schema.ts";
import { sameValue } from "../../core/values.ts";
import type { Key, Store } from "../ports.ts";

export const CACHE_TTL_MS = 30 * 24 * 3_600_000;

const lastWrite = z.object({
  uid: z.string(),
  /** Of the owned fields as we last wrote them, or found them right. Absent when a write's outcome is unknown. */
  digest: z.string().optional(),
  /** The server's time on our managedFields entry. */
  stamp: z.string(),
  /** The update's words for the log, which hold its counts. */
  summary: z.string().optional(),
  /** When a stock controller is last known to have written these fields. */
  sharedAt: z.number().optional(),
  /** The stored value that a stock controller has been given time to refresh, and since when. */
  stale: z.object({ digest: z.string(), since: z.number() }).optional(),
  /** How often in a row we have put back a value that was dropped, and when last. */
  restores: z.object({ count: z.number(), at: z.number() }).optional(),
  /** When we found it replaced. */
  contests: z.array(z.number()),
  yielded: z.object({ until: z.number(), manager: z.string(), part: z.string(), object: z.string() }).optional(),
});
export type LastWrite = z.output<typeof lastWrite>;

const stateSchema = z.object({
  /** The checkpoint's pages. Small ones are held here, the others in items beside this one. */
  pages: z.record(z.string(), z.object({ digest: z.string(), value: z.unknown().optional() })).optional(),
  /** The resourceVersion at which the last pass read the target, or to which it wrote it. */
  echo: z.string().optional(),
  /** As the last plan gave it. */
  covers: z.record(z.string(), z.string()).optional(),
  /** By kind, the version of the shared list that the last pass used. */
  listed: z.record(z.string(), z.string()).optional(),
  /** By part and object, oldest first. */
  wrote: z.record(z.string(), lastWrite).optional(),
  /** A stock controller writes this target sooner than we can, so a pass lets it go first. */
  goesSecond: z.literal(true).optional(),
  /** More than can ever be outstanding is damage, which would stop the target's writes for good. */
  spent: z.object({ bytes: z.number().max(100_000_000), at: z.number() }).optional(),
  /** Of the object that the last write gave back. */
  bytes: z.number().optional(),
  /** The smallest content that the server has refused for its size. */
  refusedBytes: z.number().optional(),
  failing: z.object({ failures: z.number(), since: z.number(), message: z.string() }).optional(),
  /** The digest of the verdict that the journal is known to hold. */
  journaled: z.string().optional(),
  /** When a timer will have the verdict looked at again. */
  recheckAt: z.number().optional(),
  /** A trouble item exists. */
  troubled: z.literal(true).optional(),
});
export type TargetState = z.output<typeof stateSchema>;

export interface LoadedState {
  readonly state: TargetState;
  readonly revision: string | null;
}

export function statePartition(system: string, target: Target): string {
  return `state/${system}/${targetKey(target)}`;
}

function headKey(partition: string): Key {
  return { partition, id: "head" };
}

export async function loadState(store: Store, partition: string): Promise<LoadedState> {
  const item = await store.get(headKey(partition));
  return { state: compiled(stateSchema).safeParse(item?.value).data ?? {}, revision: item?.revision ?? null };
}

/** Whether `after` says no more than `before`, but that it was read later. */
export function hasOnlyAged(before: TargetState, after: TargetState): boolean {
  const pairsHold = <T>(
    a: Record<string, T> = {},
    b: Record<string, T> = {},
    holds: (a: T, b: T) => boolean,
  ): boolean =>
    Object.keys(a).length === Object.keys(b).length &&
    Object.entries(a).every(([key, value]) => b[key] !== undefined && holds(value, b[key]));
  // After an etcd restore the stored versions lie in the future, and must be replaced.
  const isNoNewer = (a: string, b: string): boolean => !isNewer(a, b);
  const rest = ({ pages, covers, listed, ...others }: TargetState): object => others;
  return (
    sameValue(rest(before), rest(after)) &&
    pairsHold(before.covers, after.covers, isNoNewer) &&
    pairsHold(before.listed, after.listed, isNoNewer) &&
    pairsHold(before.pages, after.pages, (a, b) =>
      a.value === undefined || b.value === undefined
        ? a.digest === b.digest && a.value === b.value
        : digestOf(JSON.stringify(a.value)) === a.digest &&
          (typeof a.value === "string" && typeof b.value === "string"
            ? isNoNewer(a.value, b.value)
            : a.digest === b.digest),
    )
  );
}

/**
 * Resolves to false if another worker has saved since `loaded` was read. It saves even if nothing has changed: only
 * that tells a stalled worker, whose write may have landed since, that it has been overtaken.
 */
export async function saveState(
  store: Store,
  partition: string,
  loaded: LoadedState,
  state: TargetState,
  nowMs: number,
): Promise<boolean> {
  // A restart must not renew a fight that a yield has ended.
  const afterRestart = Object.values(state.wrote ?? {}).some(({ yielded }) => yielded)
    ? { wrote: state.wrote }
    : undefined;
  const options = { expect: loaded.revision, expiresAt: nowMs + CACHE_TTL_MS, afterRestart };
  return (await store.put(headKey(partition), state, options)) !== undefined;
}

export async function dropState(store: Store, partition: string, { revision }: LoadedState): Promise<void> {
  if (revision) await store.delete(headKey(partition), revision);
}
