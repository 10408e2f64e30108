// One system's true status, worked out by the engine that `run` uses, on a scratch copy.
import { expectedChildren } from "../../core/judge.ts";
import { type Kind, type KubeObject, keyOf, pathOf, type Ref, refOf, sameKind } from "../../core/objects.ts";
import type { Reconciler, System } from "../../core/system.ts";
import { discover } from "../../engine/read/discovery.ts";
import { reconcilersOf, type Selection } from "../../engine/selection.ts";
import { gapInDump, judgeOf } from "../../engine/verdicts.ts";
import { type Notice, settleAll } from "../../offline/compute.ts";
import type { Asked } from "./asked.ts";
import { type Coverage, warningsOf } from "./coverage.ts";
import { statusParts } from "./kinds.ts";
import { type Question, readOnly } from "./question.ts";
import { Scratch } from "./scratch.ts";

export interface Recomputed extends Coverage {
  /** The objects with their true status. */
  readonly scratch: Scratch;
  readonly reconcilers: readonly Reconciler[];
  /** The asked objects of a kind, and those that were read on their account, as they are stored. */
  touched(kind: Kind): readonly KubeObject[];
  /** Why the true status of objects of this kind is not known, where it is not. */
  problemsOf(kind: Kind): (object: KubeObject) => string | undefined;
}

/** The parts that can run here, and their reconcilers as far as the question needs them. */
async function runnable(
  system: System,
  selection: Selection,
  { source, named }: Question,
): Promise<{ parts: Set<string>; reconcilers: Reconciler[]; warnings: string[] }> {
  const { parts, watches, off } = await discover(source, system, selection);
  const installed = reconcilersOf(statusParts(parts)).filter(({ kind }) =>
    watches.some((watch) => sameKind(watch.kind, kind)),
  );
  // Children come before their parents, so nothing after the named kind can matter to it.
  const needed = named ? installed.findIndex(({ kind }) => sameKind(kind, named.kind)) + 1 : installed.length;
  return {
    parts: new Set(parts.map(({ name }) => name)),
    reconcilers: installed.slice(0, needed),
    warnings: off
      .filter(({ installed }) => installed)
      .map(({ part, reason }) => `${part} is left out of the comparison with the stored status: ${reason}`),
  };
}

/** Each system writes to a scratch of its own, so that a run's next steps do not show in its placement as if done. */
export async function recompute(
  system: System,
  selection: Selection,
  asked: Asked,
  question: Question,
): Promise<Recomputed> {
  const { source, store, nowMs, named, namespace, onProgress } = question;
  const { parts, reconcilers, warnings } = await runnable(system, selection, question);
  const isAskedWhole = (kind: Kind): boolean => !named && !namespace && asked.of(kind).length > 0;
  const scratch = new Scratch(
    source,
    reconcilers.map(({ kind }) => kind).filter((kind) => !isAskedWhole(kind)),
    nowMs,
  );
  const touched = (kind: Kind): readonly KubeObject[] => {
    const read = [...scratch.readOf(kind)];
    if (read.length === 0) return asked.of(kind);
    return [...new Map([...read, ...asked.of(kind)].map((object) => [pathOf(object.metadata), object])).values()];
  };
  const gapsOf = (kind: Kind): ((object: KubeObject) => string | undefined) => {
    const judge = judgeOf([system], kind);
    const mayHaveGaps =
      judge && expectedChildren(judge).some((need) => question.lacks?.(need.kind) || question.mayLack?.(need.kind));
    return (object) => (judge && mayHaveGaps ? gapInDump(judge, object, question) : undefined);
  };
  const targetsOf = ({ kind, selects }: Reconciler): Ref[] => {
    const gapIn = gapsOf(kind);
    return touched(kind)
      .filter((object) => (selects?.(object) ?? true) && !gapIn(object))
      .map(refOf);
  };

  // What the asked objects read may itself be stale, so it is computed too, until nothing new is read.
  const countTouched = (): number => reconcilers.reduce((sum, { kind }) => sum + touched(kind).length, 0);
  let notices: Notice[] = [];
  // Objects that live outside their owner's namespace are found only by computing.
  const isNeeded = !question.verdictsOnly || reconcilers.some(({ home }) => home);
  for (let computed = 0; isNeeded && computed < countTouched(); ) {
    computed = countTouched();
    onProgress?.(`Computing ${system.name}`);
    const targets = new Map(reconcilers.map((reconciler) => [reconciler, targetsOf(reconciler)]));
    notices = await settleAll(reconcilers, parts, {
      cluster: scratch,
      store: readOnly(store),
      clock: { now: () => nowMs },
      targetsOf: (reconciler) => targets.get(reconciler) ?? [],
    });
  }

  const failures = notices.filter(({ level }) => level === "error");
  const errors = new Map(failures.map(({ target, message }) => [keyOf(target), message]));
  return {
    scratch,
    reconcilers,
    touched,
    problemsOf(kind) {
      const gapIn = gapsOf(kind);
      return (object) => errors.get(keyOf(refOf(object))) ?? gapIn(object);
    },
    warnings: [...warnings, ...warningsOf(notices.filter(({ level }) => level !== "info"))],
    complete: !scratch.refused && errors.size === 0,
  };
}
