// Step 5 of a pass: store what the next one needs, or a timer to try again.
import { messageOf, UserError } from "../../core/errors.ts";
import { isNewer } from "../../core/objects.ts";
import type { Remembered } from "../../core/plan.ts";
import { backoffMs } from "../clock.ts";
import { dropState, hasOnlyAged, saveState, type TargetState } from "../state/state.ts";
import { setTimer } from "../state/timers.ts";
import { recordTrouble } from "../state/trouble.ts";
import type { Context, Work } from "./context.ts";
import type { Journaled } from "./journal.ts";
import type { Loaded } from "./load.ts";
import type { Failure } from "./outcome.ts";
import type { Planned } from "./plan.ts";
import type { Written } from "./write.ts";

const FIRST_RETRY_MS = 1_000;
const MAX_RETRY_MS = 120_000;

/** What the earlier steps have returned. */
export interface Steps {
  readonly loaded: Loaded;
  readonly planned: Planned;
  readonly written: Written;
  readonly journaled: Journaled;
}

/** When time alone makes another pass necessary. */
export function wakeAtOf({ plan }: Planned, { result, error }: Written): number | undefined {
  const times = [
    plan.wakeAt,
    result?.spacedUntil,
    result?.graceUntil,
    ...(result?.yielded ?? []).map(({ until }) => until),
  ];
  const due = times.filter((at) => at !== undefined);
  return due.length > 0 && error === undefined ? Math.min(...due) : undefined;
}

/** Never rejects. Resolves to the failure of the pass, if any step has failed. */
export async function save(context: Context, work: Work, steps: Steps): Promise<Failure | undefined> {
  const { loaded, planned, written, journaled } = steps;
  try {
    const at = wakeAtOf(planned, written);
    const timer = { system: context.system.name, target: work.target, rebuild: false };
    if (at !== undefined) await setTimer(context.store, { ...timer, at });
    const error = journaled.error ?? planned.plan.retry ?? written.result?.refusal;
    if (error !== undefined) return await saveFailure(context, work, error, loaded, journaled.state);
    await (planned.object ? saveSuccess(context, work, steps) : forget(context, work, loaded));
    return undefined;
  } catch (error) {
    return saveFailure(context, work, error, loaded, journaled.state);
  }
}

async function saveSuccess(context: Context, { declaration, target, messages }: Work, steps: Steps): Promise<void> {
  const { system, store, clock, checkpoints } = context;
  const { loaded, planned, written, journaled } = steps;
  const { partition, stored } = loaded;
  const { listed } = planned.reads;
  const { checkpoint, covers } = rememberBoth(planned.plan, journaled.remembered ?? {});
  const echo = declaration.reconciler?.ignoresEcho
    ? (written.object ?? planned.object)?.metadata.resourceVersion
    : undefined;
  const healthy: TargetState = {
    ...journaled.state,
    failing: undefined,
    listed: Object.keys(listed).length > 0 ? listed : undefined,
    covers,
    pages: await checkpoints.save(partition, stored.state.pages, loaded.checkpoint, checkpoint, clock.now()),
    echo,
  };
  const subject = { system: system.name, target, shed: written.result?.shed, leftAlone: planned.plan.leftAlone };
  const state = { ...healthy, troubled: await recordTrouble(store, subject, healthy, clock.now()) };

  // A stalled worker's messages come again, and their pass overtakes it. So a resync that has found nothing need not.
  const isResync = messages.every(({ routine, again }) => routine && !again);
  if (isResync && !state.troubled && !written.result?.responses.size && hasOnlyAged(stored.state, state)) return;
  if (!(await saveState(store, partition, stored, state, clock.now()))) {
    throw new UserError("another worker handled it at the same time");
  }
}

/** What the reconciler and the judge remember, as one. A change is accounted for only if both have seen it. */
function rememberBoth(plan: Remembered, judged: Remembered): Remembered {
  const covers = { ...judged.covers };
  for (const [kind, version] of Object.entries(plan.covers ?? {})) {
    if (!isNewer(version, covers[kind] ?? version)) covers[kind] = version;
  }
  return {
    checkpoint: (plan.checkpoint || judged.checkpoint) && { ...plan.checkpoint, ...judged.checkpoint },
    covers: (plan.covers || judged.covers) && covers,
  };
}

async function forget(context: Context, { target }: Work, { partition, stored }: Loaded): Promise<void> {
  const { system, store, clock, checkpoints } = context;
  const { pages, troubled } = stored.state;
  await checkpoints.save(partition, pages, undefined, undefined, clock.now());
  await recordTrouble(store, { system: system.name, target }, { troubled }, clock.now());
  await dropState(store, partition, stored);
}

/** Never rejects. A failed message would block its group for the visibility timeout, so a timer stands in for it. */
export async function saveFailure(
  { system, store, clock }: Context,
  { target }: Work,
  error: unknown,
  loaded?: Loaded,
  reached?: TargetState,
): Promise<Failure> {
  const [now, message] = [clock.now(), messageOf(error)];
  const before = loaded?.stored.state.failing;
  const failures = (before?.failures ?? 0) + 1;
  const retryAt = now + backoffMs(clock, failures, FIRST_RETRY_MS, MAX_RETRY_MS);
  try {
    await setTimer(store, { system: system.name, target, at: retryAt, rebuild: true });
  } catch {
    return { message, failures };
  }
  if (loaded) {
    // With the timer saved, the rest only lengthens the backoff. In `run` the trouble item is on a disk, which may be full.
    const state = { ...reached, failing: { failures, since: before?.since ?? now, message } };
    const troubled = await recordTrouble(store, { system: system.name, target }, state, now).catch(
      () => state.troubled,
    );
    await saveState(store, loaded.partition, loaded.stored, { ...state, troubled }, now).catch(() => undefined);
  }
  return { message, failures, retryAt };
}
