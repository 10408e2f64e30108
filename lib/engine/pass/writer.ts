// Carries out a plan: the only place that changes the cluster.

import { isDeepStrictEqual } from "node:util";
import { describe, type Fields, type KubeObject, keyOf, type Ref, refOf } from "../../core/objects.ts";
import type { Create, Delete, Plan, Step, Update, Write } from "../../core/plan.ts";
import type { Part } from "../../core/system.ts";
import { type Cluster, ClusterError, failedWith, type Store } from "../ports.ts";
import type { Selection } from "../selection.ts";
import { addToArchive } from "../state/archive.ts";
import type { TargetState } from "../state/state.ts";
import { holdObject, isHeld } from "../takeover/probe.ts";
import { recordRight } from "./last-write.ts";
import { type Decision, isShared, type Mending, mend, restore, staleForm, type Timing } from "./mending.ts";
import { changedNames, checkOwnership, patchFor } from "./owned.ts";
import { type Fitted, fitToSize, noteRefusal, spacedUntil, spend } from "./size.ts";
import { contest, forgetContests, type Yielded } from "./yielding.ts";

/** A request that was made, or that an observing part would have made. */
export interface Action {
  readonly verb: "patch" | "create" | "delete";
  readonly applied: boolean;
  readonly parts: readonly string[];
  readonly object: Ref;
  readonly subresource?: "status" | undefined;
  readonly summary: string;
  /** The merge patch, or the new object. */
  readonly body?: Fields;
}

export interface WriterOptions {
  readonly cluster: Cluster;
  readonly store: Store;
  readonly selection: Selection;
  /** Given these, it changes no status field that they do not declare as owned. */
  readonly parts?: readonly Part[];
  /**
   * Updated in place, so that what was written is known even if a later step throws. Without it nothing is
   * remembered, so writes are neither spaced nor yielded.
   */
  readonly state?: TargetState;
  readonly timing?: Timing;
  readonly nowMs: number;
  onAction(action: Action): void;
}

export interface WriteResult {
  /** The server's last answer for each object written, by `keyOf`. */
  readonly responses: Map<string, KubeObject>;
  readonly yielded: Yielded[];
  /** The ids of the records that were added or changed. */
  readonly archived: string[];
  /** Set if the writes were put off, to space them. */
  spacedUntil?: number | undefined;
  /** Set if a write was put off, to let another writer finish. */
  graceUntil?: number | undefined;
  /** A write would undo another writer's, and waits for a plan that `isFresh`. */
  needsFreshPlan?: boolean;
  shed?: string | undefined;
  refusal?: string | undefined;
}

export async function carryOut(plan: Plan, options: WriterOptions): Promise<WriteResult> {
  const writer = new Writer(options);
  const written = (object: KubeObject): KubeObject | undefined => writer.result.responses.get(keyOf(refOf(object)));
  let known: Step[] = [];
  for (const step of plan.steps ?? []) {
    if (typeof step !== "function") known.push(step);
    else {
      await writer.run(known);
      known = [...step(written, writer.result.refusal)];
    }
  }
  await writer.run(known);
  return writer.result;
}

/** Joins neighbouring updates of one object's section. */
function requestsOf(steps: readonly Step[]): (Exclude<Step, Update> | Update[])[] {
  const requests: (Exclude<Step, Update> | Update[])[] = [];
  for (const step of steps) {
    const last = requests.at(-1);
    if (step.verb !== "update") requests.push(step);
    else if (Array.isArray(last) && last[0]?.object === step.object && last[0].section === step.section)
      last.push(step);
    else requests.push([step]);
  }
  return requests;
}

class Writer {
  readonly result: WriteResult = { responses: new Map(), yielded: [], archived: [] };
  readonly #options: WriterOptions;
  readonly #state: TargetState;
  readonly #spacedUntil: number | undefined;

  constructor(options: WriterOptions) {
    this.#options = options;
    this.#state = options.state ?? {};
    this.#spacedUntil = spacedUntil(this.#state, options.nowMs);
  }

  async run(steps: readonly Step[]): Promise<void> {
    for (const request of requestsOf(steps)) {
      if (Array.isArray(request)) await this.#update(request).catch((error) => this.#refused(error, request));
      else if (request.verb !== "archive")
        await this.#createOrDelete(request).catch((error) => this.#refused(error, [request]));
      else if (await addToArchive(this.#options.store, request)) this.result.archived.push(request.id);
    }
  }

  #refused(error: unknown, writes: readonly Write[]): void {
    if (
      !writes.every((write) => write.mayBeRefused) ||
      !failedWith(error, "Forbidden", "Refused", "TooLarge", "NotInstalled")
    )
      throw error;
    this.result.refusal = error.message;
  }

  /** A write that is held back also holds back the later ones of its part, which may depend on it. */
  #mayWrite({ part }: Write): boolean {
    this.result.spacedUntil = this.#spacedUntil;
    return this.#spacedUntil === undefined && !this.result.yielded.some((yielded) => yielded.part === part);
  }

  async #update(updates: readonly Update[]): Promise<void> {
    const { selection, parts, state, nowMs } = this.#options;
    const [first] = updates;
    if (!first) return;
    const object = this.result.responses.get(keyOf(refOf(first.object))) ?? first.object;
    const fitted = updates
      .filter(({ part }) => selection.parts.has(part))
      .map((update) => fitToSize(this.#state, update));
    this.result.shed = fitted.find((update) => update.without)?.without ?? this.result.shed;

    const shared = state !== undefined && isShared(state, object, fitted, nowMs);
    const isSecond = shared && fitted.some(({ part, stock }) => stock?.isQuicker && selection.write.has(part));
    this.#state.goesSecond = isSecond || undefined;
    const observed: Fitted[] = [];
    const { wrote } = this.#state;
    const allowed: Fitted[] = [];
    for (const update of fitted) {
      if (parts) checkOwnership(parts, update);
      if (!selection.write.has(update.part)) {
        const stale = shared ? staleForm(object, update) : changedNames(object, update).length > 0 && update;
        if (stale) observed.push(stale);
        continue;
      }
      const decision = await this.#decide(object, update, shared);
      if (decision.next === "wait") {
        this.result.graceUntil = Math.min(decision.until, this.result.graceUntil ?? Infinity);
        this.result.needsFreshPlan ||= decision.needsFreshPlan === true;
      }
      if (decision.next !== "write" || !this.#mayWrite(update)) continue;
      if (!(await this.#yields(object, decision.update, decision.isContest))) allowed.push(decision.update);
    }
    try {
      await this.#patch(object, allowed, true);
    } catch (error) {
      // Nothing was stored, so the next attempt must still see whether another writer has replaced our last write.
      if (failedWith(error, "Conflict")) this.#state.wrote = wrote;
      if (failedWith(error, "TooLarge") && noteRefusal(this.#state, allowed)) return this.#update(updates);
      throw error;
    }
    await this.#patch(object, observed, false);
  }

  async #decide(object: KubeObject, update: Fitted, shared: boolean): Promise<Decision<Fitted>> {
    const { cluster, state, nowMs, timing } = this.#options;
    const isChange = (): boolean => changedNames(object, update).length > 0;
    const plain = (): Decision<Fitted> => (isChange() ? { next: "write", update, isContest: true } : { next: "leave" });
    if (!state) return plain();
    const mending: Mending = {
      state,
      nowMs,
      ...timing,
      isHeld: (held, isInDoubt) => (isInDoubt ? holdObject : isHeld)(cluster, held, object, nowMs),
    };
    if (update.stock?.hasDropped && isChange()) return restore(object, update, mending);
    return shared ? mend(object, update, mending) : plain();
  }

  async #yields(object: KubeObject, update: Update, isContest: boolean): Promise<boolean> {
    const { cluster, state, nowMs } = this.#options;
    const yielded = state && contest(state, object, update, nowMs, isContest);
    if (!yielded) return false;
    if (await holdObject(cluster, update, object, nowMs)) {
      forgetContests(state, object, update);
      return false;
    }
    this.result.yielded.push(yielded);
    return true;
  }

  async #patch(object: KubeObject, updates: readonly Fitted[], applied: boolean): Promise<void> {
    const [first, ...rest] = updates;
    if (!first) return;
    const body = patchFor(object, [first, ...rest]);
    const subresource = first.section === "status" ? "status" : undefined;
    if (applied) {
      for (const update of updates) await this.#confirmPremise(update);
      const response = await this.#options.cluster.patch(first.kind, object.metadata, body, subresource);
      if (this.#options.state) for (const update of updates) recordRight(this.#state, response, update);
      this.#keep(response);
      // An older CRD prunes the fields it lacks, and the server then stores nothing.
      if (isDeepStrictEqual(response, object)) return;
    }
    const summary = first.summary ?? `set ${updates.flatMap((update) => changedNames(object, update)).join(", ")}`;
    const parts = [...new Set(updates.map(({ part }) => part))];
    this.#options.onAction({ verb: "patch", applied, parts, object: refOf(object), subresource, summary, body });
  }

  async #createOrDelete(write: Create | Delete): Promise<void> {
    const { cluster, selection, onAction } = this.#options;
    const { verb, kind, part, object, summary = `${verb}d` } = write;
    const applied = selection.write.has(part);
    if (!selection.parts.has(part) || (applied && !this.#mayWrite(write))) return;
    if (applied) await this.#confirmPremise(write);
    if (applied && verb === "create") this.#keep(await cluster.create(kind, object));
    if (applied && verb === "delete") {
      if (write.survivor) await this.#confirmSurvivor(write, write.survivor);
      await cluster.delete(kind, this.result.responses.get(keyOf(refOf(object))) ?? object);
    }
    onAction({
      verb,
      applied,
      parts: [part],
      object: refOf(object),
      summary,
      ...(verb === "create" && { body: object }),
    });
  }

  async #confirmPremise({ premise }: Write): Promise<void> {
    if (!premise) return;
    const { metadata } = premise.object;
    const found = await this.#options.cluster.get(premise.kind, metadata, { metadataOnly: true });
    if (found && found.metadata.uid === metadata.uid && found.metadata.generation === metadata.generation) return;
    throw new ClusterError("Conflict", `${describe(refOf(premise.object))} has changed during the pass.`);
  }

  async #confirmSurvivor({ kind }: Delete, survivor: KubeObject): Promise<void> {
    const found = await this.#options.cluster.get(kind, survivor.metadata, { metadataOnly: true });
    if (found && found.metadata.uid === survivor.metadata.uid && !found.metadata.deletionTimestamp) return;
    throw new ClusterError("Conflict", `${describe(refOf(survivor))} was to survive, but is gone.`);
  }

  #keep(response: KubeObject): void {
    this.result.responses.set(keyOf(refOf(response)), response);
    if (this.#options.state) spend(this.#state, JSON.stringify(response).length, this.#options.nowMs);
  }
}
