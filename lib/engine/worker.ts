// The batch loop of every function, on Lambda and in a process alike.

import { messageOf, UserError } from "../core/errors.ts";
import { keyOf, type Ref } from "../core/objects.ts";
import type { Part, Reconciler, System } from "../core/system.ts";
import { upsert } from "../core/values.ts";
import type { JournalSettings } from "./journal/in-pass.ts";
import { sharingHeads } from "./journal/shared-heads.ts";
import { decodeMessage } from "./message.ts";
import { type PassOutcome, type Received, reconcile } from "./pass/reconcile.ts";
import { outcomeReporter } from "./pass/reports.ts";
import type { Clock, Cluster, Incoming, Reporter, Store } from "./ports.ts";
import { Recent } from "./read/recent.ts";
import { sharingReads } from "./read/shared-reads.ts";
import { reconcilersOf, type Selection, selectedParts } from "./selection.ts";
import { untilAborted } from "./signals.ts";
import { Checkpoints } from "./state/checkpoints.ts";
import { RENEWAL, renewLease } from "./takeover/renewal.ts";

export interface WorkerOptions {
  readonly system: System;
  readonly selection: Selection;
  readonly cluster: Cluster;
  readonly store: Store;
  readonly clock: Clock;
  readonly report: Reporter;
  /** Without it no journal is kept. */
  readonly journal?: JournalSettings | undefined;
  onOutcome?(outcome: PassOutcome): void;
}

/**
 * Handles a batch, its targets side by side, and resolves to the ids of the messages that must come again.
 * When `deadline` fires it resolves at once, counting the unfinished ones among those.
 */
export type Worker = (batch: readonly Incoming[], deadline?: AbortSignal) => Promise<string[]>;

interface Work {
  readonly reconciler: Reconciler;
  readonly target: Ref;
  readonly ids: string[];
  readonly messages: Received[];
}

export function createWorker(options: WorkerOptions): Worker {
  const { system, selection, store, report, onOutcome } = options;
  const { name, parts, judges } = system;
  const context = {
    ...options,
    system: name,
    parts,
    judges,
    checkpoints: new Checkpoints(store),
    recent: new Recent(options.clock),
    sharedCluster: sharingReads(options.cluster, options.clock),
  };
  const running = reconcilersOf(selectedParts(system, selection));
  const reportOutcome = outcomeReporter(system.name, report);

  return async (batch, deadline) => {
    const unfinished = new Set<string>();
    const targets = new Map<string, Work>();
    const renewals = new Map<Part, Ref>();
    for (const { id, body, again } of batch) {
      try {
        const message = decodeMessage(body);
        const { target } = message;
        if (target.kind === RENEWAL) {
          const part = system.parts.find(({ name }) => name === target.name && selection.write.has(name));
          if (part) renewals.set(part, target);
          continue;
        }
        const reconciler = reconcilerFor(system, target);
        if (!running.includes(reconciler)) continue;
        const work = upsert(targets, keyOf(target), () => ({ reconciler, target, ids: [], messages: [] }));
        work.ids.push(id);
        work.messages.push({ ...message, again });
      } catch (error) {
        const message = `Message ${id} is malformed: ${messageOf(error)}. Correct its sender.`;
        report({ level: "error", event: "malformed-message", system: system.name, message });
      }
      unfinished.add(id);
    }

    const rebuilt = [...targets.values()].filter(({ messages }) => messages.some(({ rebuild }) => rebuild));
    const subjects = rebuilt.map(({ reconciler, target }) => ({ group: reconciler.kind.group, ...target }));
    const ofBatch = { ...context, store: sharingHeads(store, subjects) };
    const finished = Promise.all(
      [...targets.values()].map(async ({ reconciler, target, ids, messages }) => {
        const outcome = await reconcile(ofBatch, reconciler, target, messages);
        if (!outcome?.failure || outcome.failure.retryAt !== undefined) for (const id of ids) unfinished.delete(id);
        if (!outcome) return;
        reportOutcome(outcome);
        onOutcome?.(outcome);
      }),
    );
    const renewed = [...renewals].map(([part, target]) => renewLease(context, part, target));
    await untilAborted(Promise.all([finished, ...renewed]), deadline);
    return [...unfinished];
  };
}

function reconcilerFor(system: System, target: Ref): Reconciler {
  const found = reconcilersOf(system.parts).find(({ kind }) => kind.kind === target.kind);
  if (!found) throw new UserError(`${system.name} has no targets of kind ${target.kind}`);
  if (found.kind.namespaced === (target.namespace !== undefined)) return found;
  throw new UserError(`a ${target.kind} ${found.kind.namespaced ? "needs a" : "has no"} namespace`);
}
