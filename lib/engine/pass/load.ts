// Step 1 of a pass: what the last pass has left, as far as this one may trust it.
import { groupKindOf, isNewer, targetKey } from "../../core/objects.ts";
import type { Checkpoint } from "../../core/plan.ts";
import type { Change } from "../../core/reader.ts";
import { newerVersions, type Versions } from "../message.ts";
import { type LoadedState, loadState, statePartition, type TargetState } from "../state/state.ts";
import type { Context, Received, Work } from "./context.ts";

export interface Loaded {
  readonly partition: string;
  /** As it is in the store. */
  readonly stored: LoadedState;
  /** Without what the messages cast doubt on. */
  readonly state: TargetState;
  /** Absent on a rebuild, and when it was lost. */
  readonly checkpoint: Checkpoint | undefined;
  readonly changed: readonly Change[];
  /** By kind, the oldest shared list that may be used. A kind that is absent needs a list made during the pass. */
  readonly listed: Versions;
}

/** Resolves to undefined if no pass is needed: the messages hold only changes that an earlier pass has seen or made. */
export async function load({ system, store, checkpoints }: Context, work: Work): Promise<Loaded | undefined> {
  const { target, messages } = work;
  const partition = statePartition(system.name, target);
  const stored = await loadState(store, partition);
  if (isOldNews(stored.state, work)) return undefined;

  const { failing, pages, journaled, refusedBytes, recheckAt, listed } = stored.state;
  // A failed pass has not added its changes to the checkpoint.
  const rebuild = failing !== undefined || messages.some((message) => message.rebuild);
  const state: TargetState = {
    ...stored.state,
    // A worker that stalled or died may have written to the journal since, so such a pass reads what it holds.
    journaled: rebuild || messages.some(({ again }) => again) ? undefined : journaled,
    // The rest of the object may have shrunk, or the server's limit been raised, so shed detail is tried again.
    refusedBytes: rebuild ? undefined : refusedBytes,
    recheckAt: failing || messages.some(isWakeUp) ? undefined : recheckAt,
  };
  return {
    partition,
    stored,
    state,
    // It is a cache. If the store is down, the save says so.
    checkpoint: rebuild ? undefined : await checkpoints.load(partition, pages).catch(() => undefined),
    changed: messages.flatMap((message) => message.changed),
    listed: failing ? {} : oldestUsable(listed, messages),
  };
}

function isWakeUp({ rebuild, changed }: Received): boolean {
  return !rebuild && changed.length === 0;
}

function isOldNews({ echo, covers }: TargetState, { target, messages }: Work): boolean {
  const isKnown = (change: Change): boolean =>
    !isNewer(
      change.resourceVersion,
      (targetKey(change) === targetKey(target) ? echo : covers?.[groupKindOf(change)]) ?? "",
    );
  return messages.every(
    ({ rebuild, again, changed }) => !rebuild && !again && changed.length > 0 && changed.every(isKnown),
  );
}

function oldestUsable(used: Versions | undefined, messages: readonly Received[]): Versions {
  if (messages.some(({ rebuild, asOf }) => rebuild && !asOf)) return {};
  return messages.reduce((floors, { asOf = {} }) => newerVersions(floors, asOf), { ...used });
}
