// The batch loop of every function, on Lambda and in a process alike.
import { messageOf, UserError } from "../core/errors.ts";
import { descendantsOf } from "../core/links.ts";
import { groupKindOf, type Kind, type Ref, targetKey, targetTo } from "../core/objects.ts";
import { type Declaration, declarationsOf, type Part, type System } from "../core/system.ts";
import { groupBy, upsert } from "../core/values.ts";
import { watchesOf } from "../core/watches.ts";
import { type Address, decodeMessage, type Message } from "./message.ts";
import type { Context, Received, Work } from "./pass/context.ts";
import type { PassOutcome } from "./pass/outcome.ts";
import { runPass } from "./pass/pass.ts";
import { outcomeReporter } from "./pass/reports.ts";
import type { Incoming, Reporter } from "./ports.ts";
import { fetchAnswer, ReadCache } from "./read/cache.ts";
import { FurtherKinds } from "./read/further.ts";
import { mergingLists } from "./read/merged-lists.ts";
import { selectedParts } from "./selection.ts";
import { untilAborted } from "./signals.ts";
import { Checkpoints } from "./state/checkpoints.ts";
import { RENEWAL, renewHold } from "./takeover/renewal.ts";

/** Of JSON. Parsed, it takes about three times as much. */
const CACHE_BYTES = 6_000_000;

export interface WorkerOptions extends Omit<Context, "cache" | "reducersOf" | "checkpoints"> {
  readonly report: Reporter;
  /** For a queue without dead letters, which would deliver a malformed message for ever. */
  readonly dropsMalformed?: boolean;
  onOutcome?(outcome: PassOutcome): void;
}

/**
 * Handles a batch, its targets side by side, and resolves to the ids of the messages that must come again.
 * When `deadline` fires it resolves at once, counting the unfinished ones among those.
 */
export type Worker = (batch: readonly Incoming[], deadline?: AbortSignal) => Promise<string[]>;

interface Batched extends Work {
  readonly ids: string[];
  readonly messages: Received[];
}

export function createWorker(options: WorkerOptions): Worker {
  const { selection, store, clock, report, dropsMalformed, onOutcome } = options;
  const cluster = withMergedLists(options);
  const cache = new ReadCache((request) => fetchAnswer(cluster, request), clock, CACHE_BYTES);
  const context = {
    ...options,
    cluster,
    cache,
    reducersOf: reducersIn(selectedParts(options.system, selection)),
    checkpoints: new Checkpoints(store),
  };
  const reportOutcome = outcomeReporter(options.system.name, report);
  const further = new FurtherKinds(options.system, options.cluster);

  return async (batch, deadline) => {
    // The watcher has found a kind of `--kinds` before this worker has.
    if (further.isOpen && batch.some(({ body }) => isOfUnknownKind(further.system, body))) {
      try {
        await further.refresh();
      } catch (error) {
        report({ level: "warn", event: "failed", system: options.system.name, message: messageOf(error) });
        return batch.map(({ id }) => id);
      }
    }
    const { system } = further;
    const running = declarationsOf(selectedParts(system, selection));
    const unfinished = new Set<string>();
    const targets = new Map<string, Batched>();
    const renewals = new Map<Part, Ref>();
    for (const { id, body, again } of batch) {
      try {
        const message = decodeMessage(body);
        if (message.target.kind === RENEWAL) {
          const part = system.parts.find(({ name }) => name === message.target.name && selection.write.has(name));
          if (part) renewals.set(part, message.target);
          continue;
        }
        const declaration = declarationFor(system, message.target);
        if (!running.includes(declaration)) continue;
        const target = targetTo(declaration.kind, message.target);
        const work = upsert(targets, targetKey(target), () => ({ declaration, target, ids: [], messages: [] }));
        work.ids.push(id);
        work.messages.push({ ...withGroups(system, message), again });
        unfinished.add(id);
      } catch (error) {
        const message = `Message ${id} is malformed: ${messageOf(error)}. ${dropsMalformed ? "It is dropped." : "Correct its sender."}`;
        report({ level: dropsMalformed ? "warn" : "error", event: "malformed-message", system: system.name, message });
        if (!dropsMalformed) unfinished.add(id);
      }
    }

    const passes = [...targets.values()].map(async (work) => {
      const outcome = await runPass(context, work);
      if (!outcome?.failure || outcome.failure.retryAt !== undefined) for (const id of work.ids) unfinished.delete(id);
      if (!outcome) return;
      reportOutcome(outcome);
      onOutcome?.(outcome);
    });
    const renewed = [...renewals].map(([part, target]) => renewHold({ ...options, system: system.name }, part, target));
    await untilAborted(Promise.all([...passes, ...renewed]), deadline);
    return [...unfinished];
  };
}

function reducersIn(parts: readonly Part[]): Context["reducersOf"] {
  const byKind = groupBy(declarationsOf(parts).flatMap(descendantsOf), ({ kind }) => groupKindOf(kind));
  const reducers = new Map(
    [...byKind].map(([kind, children]) => [kind, [...new Set(children.flatMap(({ reduce }) => reduce ?? []))]]),
  );
  return (kind) => reducers.get(groupKindOf(kind)) ?? [];
}

function withMergedLists({ cluster, clock }: WorkerOptions): Context["cluster"] {
  return {
    list: mergingLists(cluster, clock),
    serves: (...args) => cluster.serves(...args),
    get: (...args) => cluster.get(...args),
    watch: (...args) => cluster.watch(...args),
    patch: (...args) => cluster.patch(...args),
    create: (...args) => cluster.create(...args),
    delete: (...args) => cluster.delete(...args),
  };
}

function isOfKind({ group, kind }: Address, candidate: Kind): boolean {
  return kind === candidate.kind && (group ?? candidate.group) === candidate.group;
}

function isOfUnknownKind(system: System, body: string): boolean {
  try {
    const { target } = decodeMessage(body);
    return !system.kinds.some(({ kind }) => isOfKind(target, kind));
  } catch {
    return false;
  }
}

function declarationFor(system: System, target: Address): Declaration {
  const [found, rival] = declarationsOf(system.parts).filter(({ kind }) => isOfKind(target, kind));
  if (!found) throw new UserError(`${system.name} has no targets of kind ${target.kind}`);
  if (rival) throw new UserError(`its target needs a group, since ${system.name} has two kinds ${target.kind}`);
  if (found.kind.namespaced === (target.namespace !== undefined)) return found;
  throw new UserError(`a ${target.kind} ${found.kind.namespaced ? "needs a" : "has no"} namespace`);
}

/** A change without a group is taken to be of the watched kind of that name. */
function withGroups(system: System, { changed, rebuild, routine, asOf }: Message): Received {
  const watches = changed.some(({ group }) => group === undefined) ? watchesOf(system.parts) : [];
  const groupOf = (change: Address): string =>
    change.group ?? watches.find(({ kind }) => isOfKind(change, kind))?.kind.group ?? "";
  return { rebuild, routine, asOf, changed: changed.map((change) => ({ ...change, group: groupOf(change) })) };
}
