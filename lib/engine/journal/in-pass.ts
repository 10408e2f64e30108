// The journal's share of a pass. It comes after the writes, so that it never delays a status.
import type { Judge } from "../../core/judge.ts";
import { isNewer, type KubeObject, type Ref, refTo } from "../../core/objects.ts";
import type { Plan } from "../../core/plan.ts";
import type { Reconciler } from "../../core/system.ts";
import { plainVerdict } from "../../core/verdict.ts";
import type { Look } from "../pass/pass.ts";
import { type Clock, failedWith, type Store } from "../ports.ts";
import type { TargetState } from "../state/state.ts";
import { setRecheck } from "../state/timers.ts";
import { judgeObject } from "../verdicts.ts";
import { append } from "./append.ts";
import type { JournalEntry } from "./entry.ts";
import { DELETED, type Sighting, sightingDigest, UNTRACKED } from "./next.ts";

export interface JournalSettings {
  /** The cluster's name, as entries and events give it. */
  readonly hub: string;
  readonly silentAfterMs?: number | undefined;
  /** Awaited before a pass touches the journal, by a store that is cheaper for many at once. */
  awaitTurn?(target: Ref): Promise<void>;
}

export interface JournalPass extends JournalSettings {
  readonly system: string;
  readonly reconciler: Reconciler;
  readonly judge: Judge;
  readonly target: Ref;
  readonly store: Store;
  readonly clock: Clock;
  /** Updated in place. */
  readonly state: TargetState;
  isOvertaken(): Promise<boolean>;
  onEntry(entry: JournalEntry): void;
}

type Remembered = Pick<Plan, "checkpoint" | "covers">;

/**
 * Journals the target as the pass has seen it, and resolves to what its judge wants remembered.
 * `written` is the target as this pass's own write has left it.
 */
export async function journalTarget(pass: JournalPass, look: Look, written?: KubeObject): Promise<Remembered> {
  const { reconciler, judge, clock, silentAfterMs } = pass;
  const { object, reader } = look;
  if (!object || reconciler.selects?.(written ?? object) === false) {
    await note(pass, object ? UNTRACKED : DELETED);
    return {};
  }
  look.reuseReads();
  const viewpoint = { nowMs: clock.now(), silentAfterMs, brief: true };
  const { verdict, checkpoint, covers } = await judgeObject(judge, object, reader, viewpoint);
  if (verdict) await note(pass, { verdict, home: reconciler.home?.(object) });
  if (verdict?.changesAt !== undefined) await recheckAt(pass, verdict.changesAt);
  return { checkpoint, covers };
}

/** A target that may no longer be read must not go on counting as ready. */
export async function journalUnreadable(pass: JournalPass, error: unknown): Promise<void> {
  if (!failedWith(error, "Forbidden", "NotInstalled")) return;
  await note(pass, { verdict: plainVerdict("unknown", "Unknown", error.message) });
}

async function note(pass: JournalPass, sighting: Sighting): Promise<void> {
  const { judge, target, state, clock } = pass;
  const digest = sightingDigest(sighting);
  if (state.journaled === digest) return;
  state.journaled = undefined;
  const subject = { group: judge.kind.group, ...refTo(target, target) };
  const nowMs = clock.now();
  await pass.awaitTurn?.(target);
  const entry = await append(sighting, { ...pass, subject, nowMs });
  state.journaled = digest;
  if (entry) pass.onEntry(entry);
}

/** The time moves on with each of an agent's check-ins. A timer that is too early only costs one pass, so it stays. */
async function recheckAt({ store, system, target, state, clock }: JournalPass, at: number): Promise<void> {
  if (state.recheckAt !== undefined && state.recheckAt > clock.now() && state.recheckAt <= at) return;
  await setRecheck(store, { system, target, at, rebuild: false });
  state.recheckAt = at;
}

/** What the reconciler and the judge remember, as one. A change is accounted for only if both have seen it. */
export function rememberBoth(plan: Remembered, judged: Remembered): Remembered {
  const covers = { ...judged.covers };
  for (const [kind, version] of Object.entries(plan.covers ?? {})) {
    if (!isNewer(version, covers[kind] ?? version)) covers[kind] = version;
  }
  return {
    checkpoint: (plan.checkpoint || judged.checkpoint) && { ...plan.checkpoint, ...judged.checkpoint },
    covers: (plan.covers || judged.covers) && covers,
  };
}
