// The user's rules, which say what ready means for a kind and outrank every other judge of it.
import type { KubeObject } from "./objects.ts";
import type { Verdict } from "./verdict.ts";

export interface Rule {
  readonly group: string;
  /** Absent for every kind of the group. */
  readonly kind?: string | undefined;
  /** `FILE:LINE` */
  readonly place: string;
  /** Never throws, and takes under a second. */
  verdict(object: KubeObject): Verdict;
}

/** An object's verdict by the user's rules. Undefined if there is none for its kind. */
export type Ruling = (object: KubeObject) => Verdict | undefined;

/** A rule that names the kind wins over one for its whole group. */
export function ruleFor(
  rules: readonly Rule[],
  of: { readonly group: string; readonly kind: string },
): Rule | undefined {
  const ofGroup = rules.filter(({ group }) => group === of.group);
  return ofGroup.find(({ kind }) => kind === of.kind) ?? ofGroup.find(({ kind }) => kind === undefined);
}
