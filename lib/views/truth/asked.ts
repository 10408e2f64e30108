// The objects of one system that a question is about.
import { groupKindOf, type Kind, type KubeObject, resourceOf, sameKind } from "../../core/objects.ts";
import { declarationsOf, type Reconciler, type System } from "../../core/system.ts";
import { someOf } from "../../core/words.ts";
import { failedWith } from "../../engine/ports.ts";
import { reconcilersOf, type Selection, selectedParts } from "../../engine/selection.ts";
import { judgeOf } from "../../engine/verdicts.ts";
import type { Coverage } from "./coverage.ts";
import { findNamed, kindsOf, statusParts } from "./kinds.ts";
import type { Question } from "./question.ts";

const NAMED_KINDS = 12;

export interface Asked extends Coverage {
  of(kind: Kind): readonly KubeObject[];
  /** At least one kind is installed and may be read. */
  readonly readable: boolean;
}

function ofKind(reconcilers: readonly Reconciler[], kind: Kind): Reconciler | undefined {
  return reconcilers.find((reconciler) => sameKind(reconciler.kind, kind));
}

async function objectsOf(system: System, kind: Kind, question: Question, only?: Reconciler): Promise<KubeObject[]> {
  const { source, namespace, named } = question;
  if (named?.name !== undefined) return findNamed(question, kind, named.name, judgeOf([system], kind));
  const objects: KubeObject[] = [];
  await (question.listed ?? source).list(kind, { namespace }, (object) => {
    if (named || question.whole?.has(groupKindOf(kind)) || (only?.selects?.(object) ?? true)) objects.push(object);
  });
  return objects;
}

export async function askedOf(system: System, selection: Selection, question: Question): Promise<Asked> {
  const { source, namespace, named, whole } = question;
  const declared = reconcilersOf(statusParts(system.parts));
  const selected = reconcilersOf(statusParts(selectedParts(system, selection)));
  const isOnlyJudged = system.further !== undefined;
  const isSelected = (kind: Kind): boolean => {
    if (whole?.has(groupKindOf(kind))) return true;
    if (isOnlyJudged)
      return Boolean(named) || declarationsOf(selectedParts(system, selection)).some((one) => sameKind(one.kind, kind));
    return ofKind(declared, kind) ? Boolean(ofKind(selected, kind)) : !question.only || selected.length > 0;
  };
  const kinds = kindsOf(system).filter((kind) => (!named || sameKind(kind, named.kind)) && isSelected(kind));
  const served = await Promise.all(kinds.map((kind) => source.serves(kind)));
  const objects = new Map<string, KubeObject[]>();
  const refusals: string[] = [];
  const leftOut: Kind[] = [];
  for (const kind of kinds.filter((_, index) => served[index])) {
    const reconciler = ofKind(selected, kind);
    try {
      objects.set(groupKindOf(kind), await objectsOf(system, kind, question, reconciler));
    } catch (error) {
      const need = whole?.get(groupKindOf(kind));
      // Among all kinds there may be an aggregated API that is down, or a CRD whose conversion fails.
      const isBroken = need === "if readable" && failedWith(error, "Unavailable", "Refused", "NotInstalled");
      if (named || !(isBroken || failedWith(error, "Forbidden"))) throw error;
      // A role for one namespace can list nothing cluster-scoped, and no part's role need list a kind that is only judged.
      const isAside = !reconciler || (namespace && !kind.namespaced);
      if (isBroken || need === "required" || !isAside) refusals.push(error.message);
      else if (isOnlyJudged && (kind.namespaced || !namespace)) leftOut.push(kind);
    }
  }
  return {
    of: (kind) => objects.get(groupKindOf(kind)) ?? [],
    readable: objects.size > 0,
    warnings: [
      ...refusals
        .slice(0, isOnlyJudged ? NAMED_KINDS : 1)
        .map((refusal) => `${isOnlyJudged ? "A kind" : system.name} is left out or incomplete. ${refusal}`),
      ...(leftOut.length > 0
        ? [`${someOf(leftOut.map(resourceOf), NAMED_KINDS)} may not be listed, and are left out.`]
        : []),
    ],
    complete: refusals.length === 0,
  };
}
