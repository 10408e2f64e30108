// One target's pass: load, plan, write, journal, save. Each step takes values and returns values, its failure among
// them. For a kind that is only judged, `plan` just reads the target and `write` does nothing.
import { targetKey } from "../../core/objects.ts";
import { failedWith } from "../ports.ts";
import { startDelayMs } from "../priority.ts";
import type { Context, Work } from "./context.ts";
import { journal } from "./journal.ts";
import { type Loaded, load } from "./load.ts";
import { GRACE_MS } from "./mending.ts";
import type { PassOutcome } from "./outcome.ts";
import { plan } from "./plan.ts";
import { save, saveFailure, wakeAtOf } from "./save.ts";
import { write } from "./write.ts";

const MAX_REPLANS = 3;
const NOTHING_KNOWN = { checkpoint: undefined, changed: [], listed: {} };

/** Never rejects. Resolves to undefined if the messages held no news. */
export async function runPass(context: Context, work: Work): Promise<PassOutcome | undefined> {
  const { cache, clock } = context;
  const about = { system: context.system.name, target: work.target };
  // Taken before any wait, so that all the parents of a changed child share one read of it.
  const startTick = cache.tick;
  let loaded: Loaded | undefined;
  try {
    loaded = await load(context, work);
  } catch (error) {
    return { ...about, actions: [], failure: await saveFailure(context, work, error) };
  }
  if (!loaded) return undefined;
  const ofOthers = loaded.changed.filter((change) => targetKey(change) !== targetKey(work.target));
  const hasWaited = loaded.state.goesSecond === true && ofOthers.length > 0;
  const delayMs = hasWaited ? GRACE_MS : startDelayMs(loaded.state);
  if (delayMs > 0) await clock.sleep(delayMs);

  let planned = await plan(context, work, loaded, startTick);
  let written = await write(context, work, planned, loaded.state, {
    hasWaited,
    isFresh: planned.reads.hasListed(ofOthers),
  });
  const actions = [...written.actions];
  for (let replans = 0; replans < MAX_REPLANS; replans++) {
    const isFresh = written.result?.needsFreshPlan === true;
    if (!isFresh && !failedWith(written.error, "Conflict")) break;
    const known = isFresh ? NOTHING_KNOWN : { checkpoint: planned.plan.checkpoint, listed: planned.reads.listed };
    planned = await plan(context, work, { ...loaded, ...known }, cache.tick);
    written = await write(context, work, planned, written.state, { hasWaited, isFresh });
    actions.push(...written.actions);
  }
  const journaled = await journal(context, work, loaded, planned, written);
  const failure = await save(context, work, { loaded, planned, written, journaled });

  const { yielded, archived, shed } = written.result ?? {};
  return {
    ...about,
    actions,
    missing: (!planned.object && planned.error === undefined) || undefined,
    findings: written.error === undefined ? planned.plan.findings : undefined,
    yielded,
    archived,
    shed,
    wakeAt: wakeAtOf(planned, written),
    entry: journaled.entry,
    failure,
  };
}
