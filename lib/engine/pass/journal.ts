// Step 4 of a pass: judge the target, and journal a verdict that has changed. It comes after the writes, so that it
// never delays a status. A status that cannot be computed or written still leaves a verdict, if only `unknown`.
import { messageOf, UserError } from "../../core/errors.ts";
import type { Judge } from "../../core/judge.ts";
import { descendantsOf } from "../../core/links.ts";
import { resourceOf } from "../../core/objects.ts";
import type { Remembered } from "../../core/plan.ts";
import { plainVerdict } from "../../core/verdict.ts";
import { append } from "../journal/append.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { DELETED, type Sighting, sightingDigest, UNTRACKED } from "../journal/next.ts";
import { failedWith } from "../ports.ts";
import { loadState, type TargetState } from "../state/state.ts";
import { setRecheck } from "../state/timers.ts";
import { judgeObject } from "../verdicts.ts";
import type { Context, Work } from "./context.ts";
import type { Loaded } from "./load.ts";
import type { Planned } from "./plan.ts";
import type { Written } from "./write.ts";

export interface Journaled {
  readonly state: TargetState;
  /** What the pass has added to the journal. */
  readonly entry?: JournalEntry | undefined;
  /** What the judge wants in the checkpoint. */
  readonly remembered?: Remembered | undefined;
  /** The first failure of the pass. */
  readonly error?: unknown;
}

/** Never rejects. */
export async function journal(
  context: Context,
  { declaration, target }: Work,
  { partition, stored }: Loaded,
  planned: Planned,
  written: Written,
): Promise<Journaled> {
  const { system, store, clock, journal: settings } = context;
  const { state, error } = written;
  if (!settings || !declaration.judge) return { state, error };

  const isOvertaken = async (): Promise<boolean> => (await loadState(store, partition)).revision !== stored.revision;
  const findRemovedKind = async (): Promise<string | undefined> => {
    const kinds = descendantsOf(declaration).flatMap(({ kind, optional }) => (optional ? [] : [kind]));
    const lasting = await Promise.all(kinds.map((kind) => context.cluster.serves(kind, { lasting: true })));
    return kinds.map(resourceOf)[lasting.indexOf(false)];
  };
  let entry: JournalEntry | undefined;
  try {
    const { sighting, remembered } = await sight(context, declaration, declaration.judge, planned, written);
    if (!sighting) return { state, remembered, error };
    const journaled = sightingDigest(sighting);
    if (journaled !== state.journaled) {
      const occasion = { hub: settings.hub, system: system.name, subject: target, nowMs: clock.now() };
      entry = await append(sighting, { ...occasion, store, isOvertaken, findRemovedKind });
    }
    const at = nextRecheck(state, sighting.verdict.changesAt, clock.now());
    if (at !== undefined) await setRecheck(store, { system: system.name, target, at, rebuild: false });
    return { state: { ...state, journaled, recheckAt: at ?? state.recheckAt }, entry, remembered, error };
  } catch (cause) {
    const failure = error ?? new UserError(`its verdict could not be journaled: ${messageOf(cause)}`);
    return { state: { ...state, journaled: undefined }, entry, error: failure };
  }
}

/** What there is to say of the target. Nothing, if it could not be read for a reason that may pass. */
async function sight(
  { clock, journal: settings }: Context,
  { selects, home, isCluster }: Work["declaration"],
  judge: Judge,
  { object, reads, reader, error }: Planned,
  written: Written,
): Promise<{ sighting?: Sighting | undefined; remembered?: Remembered }> {
  if (!object && error === undefined) return { sighting: DELETED };
  if (!object) {
    // A target that may no longer be read must not go on counting as ready.
    const isRefused = failedWith(error, "Forbidden", "NotInstalled");
    return isRefused ? { sighting: { verdict: plainVerdict("unknown", "Unknown", error.message) } } : {};
  }
  if (selects?.(written.object ?? object) === false) return { sighting: UNTRACKED };

  reads.rewind();
  const viewpoint = { nowMs: clock.now(), silentAfterMs: settings?.silentAfterMs, brief: true };
  const { verdict, checkpoint, covers } = await judgeObject(judge, object, reader, viewpoint);
  return {
    sighting: verdict && { verdict, home: home?.(object), metadata: object.metadata, isCluster },
    remembered: { checkpoint, covers },
  };
}

/** The time moves on with each of an agent's check-ins. A timer that is too early only costs one pass, so it stays. */
function nextRecheck({ recheckAt }: TargetState, at: number | undefined, nowMs: number): number | undefined {
  return at !== undefined && recheckAt !== undefined && recheckAt > nowMs && recheckAt <= at ? undefined : at;
}
