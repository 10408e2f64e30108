// One target's pass: load its state, plan, write, journal its verdict, and save what the next pass needs.

import { messageOf, UserError } from "../../core/errors.ts";
import type { Judge } from "../../core/judge.ts";
import { isNewer, type KubeObject, keyOf, type Ref, sameKind } from "../../core/objects.ts";
import type { Checkpoint, Finding, Plan } from "../../core/plan.ts";
import type { Change, Part, Reconciler } from "../../core/system.ts";
import { backoffMs } from "../clock.ts";
import type { JournalEntry } from "../journal/entry.ts";
import {
  type JournalPass,
  type JournalSettings,
  journalTarget,
  journalUnreadable,
  rememberBoth,
} from "../journal/in-pass.ts";
import type { Message } from "../message.ts";
import { type Clock, type Cluster, failedWith, type Incoming, type Store } from "../ports.ts";
import { oldestUsable, type Versions } from "../read/indexed-lists.ts";
import type { Recent } from "../read/recent.ts";
import type { Selection } from "../selection.ts";
import type { Checkpoints } from "../state/checkpoints.ts";
import {
  dropState,
  hasOnlyAged,
  type LoadedState,
  loadState,
  saveState,
  statePartition,
  type TargetState,
} from "../state/state.ts";
import { setTimer } from "../state/timers.ts";
import { recordTrouble } from "../state/trouble.ts";
import { type Look, lookAt, planFrom } from "./pass.ts";
import { courtesyMs, hasManyChildren } from "./size.ts";
import { type Action, carryOut, type WriteResult } from "./writer.ts";
import type { Yielded } from "./yielding.ts";

const MAX_CONFLICTS = 3;
const FIRST_RETRY_MS = 1_000;
const MAX_RETRY_MS = 120_000;

export interface Context {
  readonly system: string;
  readonly parts: readonly Part[];
  readonly selection: Selection;
  readonly cluster: Cluster;
  readonly store: Store;
  readonly clock: Clock;
  readonly checkpoints: Checkpoints;
  readonly recent: Recent;
  /** The cluster for one look at a target, whose reads may be shared with other passes. */
  sharedCluster(floors: Versions, changed: readonly Change[]): Cluster;
  readonly judges: readonly Judge[];
  readonly journal?: JournalSettings | undefined;
}

export type Received = Message & Pick<Incoming, "again">;

/** What came of a target's messages. */
export interface PassOutcome {
  readonly system: string;
  readonly target: Ref;
  readonly actions: Action[];
  /** The target does not exist. */
  missing?: boolean;
  findings?: readonly Finding[] | undefined;
  yielded?: readonly Yielded[];
  archived?: readonly string[];
  shed?: string | undefined;
  wakeAt?: number | undefined;
  /** What the pass has added to the journal. */
  entry?: JournalEntry;
  /** `retryAt` is absent if no timer could be saved: the messages must then come again. */
  failure?: { readonly message: string; readonly failures: number; readonly retryAt?: number | undefined };
}

/** Never rejects. Resolves to undefined if the messages held only the echo of our own write, or changes already covered. */
export function reconcile(
  context: Context,
  reconciler: Reconciler,
  target: Ref,
  messages: readonly Received[],
): Promise<PassOutcome | undefined> {
  return new TargetPass(context, reconciler, target, messages).run();
}

function isWakeUp({ rebuild, changed }: Message): boolean {
  return !rebuild && changed.length === 0;
}

class TargetPass {
  readonly #outcome: PassOutcome;
  readonly #partition: string;
  readonly #changed: readonly Change[];
  #loaded: LoadedState | undefined;
  #state: TargetState = {};
  #listed: Versions = {};
  /** The latest of the pass's looks at its target. */
  #look: Look | undefined;

  constructor(
    private readonly context: Context,
    private readonly reconciler: Reconciler,
    private readonly target: Ref,
    private readonly messages: readonly Received[],
  ) {
    this.#outcome = { system: context.system, target, actions: [] };
    this.#partition = statePartition(context.system, target);
    this.#changed = messages.flatMap((message) => message.changed);
  }

  async run(): Promise<PassOutcome | undefined> {
    try {
      const loaded = await loadState(this.context.store, this.#partition);
      this.#loaded = loaded;
      this.#state = { ...loaded.state };
      if (this.#isOldNews()) return undefined;
      if (!this.#state.failing) this.#listed = oldestUsable(this.#state.listed, this.messages);
      // Taken before any wait, so that the other parents of a changed child share one read of it.
      const cluster = this.context.sharedCluster(this.#listed, this.#changed);
      const waitMs = courtesyMs(this.#state);
      if (waitMs > 0) await this.context.clock.sleep(waitMs);
      // A failed pass has not added its changes to the checkpoint.
      const rebuild = this.#state.failing || this.messages.some((message) => message.rebuild);
      const checkpoint = rebuild ? undefined : await this.context.checkpoints.load(this.#partition, this.#state.pages);
      // A worker that stalled or died may have written to the journal since, so such a pass reads what it holds.
      if (rebuild || this.messages.some(({ again }) => again)) this.#state.journaled = undefined;
      // The rest of the object may have shrunk, or the server's limit been raised, so shed detail is tried again.
      if (rebuild) this.#state.refusedBytes = undefined;
      if (this.#state.failing || this.messages.some(isWakeUp)) this.#state.recheckAt = undefined;
      const done = await this.#planAndWrite(cluster, checkpoint).catch((error) => this.#journalDespite(error));
      await (done ? this.#save(loaded, checkpoint, ...done) : this.#forget(loaded));
    } catch (error) {
      await this.#fail(messageOf(error));
    }
    return this.#outcome;
  }

  #isOldNews(): boolean {
    const { echo, covers } = this.#state;
    const isKnown = (change: Change): boolean =>
      keyOf(change) === keyOf(this.target)
        ? change.resourceVersion === echo
        : !isNewer(change.resourceVersion, covers?.[change.kind] ?? "");
    return this.messages.every(
      ({ rebuild, again, changed }) => !rebuild && !again && changed.length > 0 && changed.every(isKnown),
    );
  }

  async #planAndWrite(first: Cluster, checkpoint: Checkpoint | undefined): Promise<[Plan, WriteResult] | undefined> {
    const changed = this.#changed;
    let cluster = first;
    const onAction = (action: Action): void => void this.#outcome.actions.push(action);
    const { wrote } = this.#state;
    let latest = checkpoint;
    let presumed = checkpoint && this.#presumedTarget(changed);
    for (let conflicts = presumed ? -1 : 0; ; conflicts++) {
      this.#look = undefined;
      const sources = { ...this.context, cluster };
      this.#look = await lookAt(this.reconciler, this.target, sources, latest, changed, presumed);
      if (hasManyChildren(this.#state)) await this.#letOthersWrite(this.#look);
      const plan = await planFrom(this.reconciler, this.#look, this.context.clock);
      if (!plan) return undefined;
      try {
        const nowMs = this.context.clock.now();
        const result = await carryOut(plan, { ...this.context, state: this.#state, nowMs, onAction });
        if (!presumed || result.responses.has(keyOf(this.target)) || (await this.#isCurrent(presumed)))
          return [plan, result];
      } catch (error) {
        if (!failedWith(error, "Conflict") || conflicts === MAX_CONFLICTS) throw error;
      }
      latest = plan.checkpoint;
      // An outdated copy has hidden whether someone has replaced our last write.
      if (presumed) this.#state.wrote = wrote;
      presumed = undefined;
      cluster = this.context.sharedCluster(this.#listed, changed);
    }
  }

  /** The parents of a child are handed one read of it at the same moment, and no request leaves while one computes. */
  async #letOthersWrite({ readAhead }: Look): Promise<void> {
    await readAhead;
    await this.context.clock.sleep(1);
  }

  /** The target as the last pass has left it, if this worker has that, and no message says that it has changed. */
  #presumedTarget(changed: readonly Change[]): KubeObject | undefined {
    const { left } = this.#state;
    const isNews = (change: Change): boolean =>
      keyOf(change) === keyOf(this.target) && change.resourceVersion !== left?.version;
    return left && !changed.some(isNews) ? this.context.recent.findTarget(this.target, left.digest) : undefined;
  }

  async #isCurrent({ metadata }: KubeObject): Promise<boolean> {
    const found = await this.context.cluster.get(this.reconciler.kind, this.target, { metadataOnly: true });
    return found?.metadata.resourceVersion === metadata.resourceVersion && found?.metadata.uid === metadata.uid;
  }

  /** Undefined if no journal is kept, or the kind has no verdict. */
  #journalPass(): JournalPass | undefined {
    const { context, reconciler, target } = this;
    const judge = context.judges.find(({ kind }) => sameKind(kind, reconciler.kind));
    if (!context.journal || !judge) return undefined;
    return {
      ...context,
      ...context.journal,
      reconciler,
      judge,
      target,
      state: this.#state,
      isOvertaken: async () => (await loadState(context.store, this.#partition)).revision !== this.#loaded?.revision,
      onEntry: (entry) => Object.assign(this.#outcome, { entry }),
    };
  }

  async #journal(written?: KubeObject): Promise<Pick<Plan, "checkpoint" | "covers">> {
    const pass = this.#journalPass();
    if (!pass || !this.#look) return {};
    return journalTarget(pass, this.#look, written).catch((error) => {
      throw new UserError(`its verdict could not be journaled: ${messageOf(error)}`);
    });
  }

  /** A status that cannot be computed or written still leaves a verdict, if only `unknown`. */
  async #journalDespite(error: unknown): Promise<never> {
    const pass = this.#journalPass();
    // The pass will be repeated in any case, and its first failure is the one to tell.
    if (pass) await (this.#look ? this.#journal() : journalUnreadable(pass, error)).catch(() => undefined);
    throw error;
  }

  async #save(loaded: LoadedState, checkpoint: Checkpoint | undefined, plan: Plan, result: WriteResult): Promise<void> {
    const { store, clock, system, checkpoints } = this.context;
    const { target } = this;
    const { yielded, archived, shed } = result;
    const times = [plan.wakeAt, result.spacedUntil, ...yielded.map(({ until }) => until)].filter(
      (at) => at !== undefined,
    );
    const wakeAt = times.length > 0 ? Math.min(...times) : undefined;
    Object.assign(this.#outcome, { findings: plan.findings, yielded, archived, shed, wakeAt });
    const written = result.responses.get(keyOf(target));
    const latest = this.reconciler.optimistic ? (written ?? this.#look?.object) : undefined;
    const left = latest && { version: latest.metadata.resourceVersion, digest: this.context.recent.keepTarget(latest) };
    if (wakeAt !== undefined) await setTimer(store, { system, target, at: wakeAt, rebuild: false });
    const remembered = rememberBoth(plan, await this.#journal(written));
    const incomplete = plan.retry ?? result.refusal;
    if (incomplete !== undefined) throw new UserError(incomplete);

    const state = this.#state;
    state.failing = undefined;
    state.listed = Object.keys(this.#listed).length > 0 ? this.#listed : undefined;
    state.covers = remembered.covers;
    state.pages = await checkpoints.save(this.#partition, state.pages, checkpoint, remembered.checkpoint, clock.now());
    if (this.reconciler.ignoresEcho) state.echo = written?.metadata.resourceVersion ?? state.echo;
    // Where nothing is ever written, only a read could prove a copy current.
    state.left = state.echo ? left : undefined;
    await recordTrouble(store, { system, target, shed, leftAlone: plan.leftAlone }, state, clock.now());
    // A stalled worker's messages come again, and their pass overtakes it. So a resync that has found nothing need not.
    const isRoutine =
      this.messages.every(({ routine, again }) => routine && !again) && !state.troubled && result.responses.size === 0;
    if (isRoutine && hasOnlyAged(loaded.state, state, this.reconciler)) return;
    if (!(await saveState(store, this.#partition, loaded, state, clock.now()))) {
      throw new UserError("another worker handled it at the same time");
    }
  }

  async #forget(loaded: LoadedState): Promise<void> {
    const { store, clock, system, checkpoints } = this.context;
    const { pages, troubled } = loaded.state;
    this.#outcome.missing = true;
    await this.#journal();
    await checkpoints.save(this.#partition, pages, undefined, undefined, clock.now());
    await recordTrouble(store, { system, target: this.target }, { troubled }, clock.now());
    await dropState(store, this.#partition, loaded);
  }

  /** A failed message would block its group for the visibility timeout, so a timer stands in for it. */
  async #fail(message: string): Promise<void> {
    const { store, clock, system } = this.context;
    const { target } = this;
    const now = clock.now();
    const before = this.#loaded?.state.failing;
    const failures = (before?.failures ?? 0) + 1;
    const retryAt = now + backoffMs(clock, failures, FIRST_RETRY_MS, MAX_RETRY_MS);
    this.#outcome.failure = { message, failures };
    try {
      await setTimer(store, { system, target, at: retryAt, rebuild: true });
      this.#outcome.failure = { message, failures, retryAt };
      if (!this.#loaded) return;
      const state = { ...this.#state, failing: { failures, since: before?.since ?? now, message } };
      // In `run` that item is on a disk, which may be full. The state must still be saved, or there is no back-off.
      await recordTrouble(store, { system, target }, state, now).catch(() => undefined);
      await saveState(store, this.#partition, this.#loaded, state, now);
    } catch {
      // With the timer saved, the rest only lengthens the back-off. Without it, the outcome says so.
    }
  }
}
