// From the names of kinds, as they were typed, to systems that judge those kinds on one hub.
import { kindsSpelled } from "../../core/names.ts";
import { asDeclared, chooseKind, type Declared, isAmongAll } from "../../core/naming.ts";
import { groupKindOf, type Kind } from "../../core/objects.ts";
import type { Rule } from "../../core/rules.ts";
import type { System } from "../../core/system.ts";
import { kindsOf } from "./kinds.ts";
import type { Question } from "./question.ts";

export interface Naming {
  /** The kinds of the objects that are asked about. */
  readonly targets: readonly string[];
  readonly allKinds?: boolean | undefined;
}

export interface Resolved extends Pick<Question, "systems" | "whole"> {
  /** One for each of `targets`. */
  readonly targets: readonly Kind[];
}

/** For the library, which is given rules as text. */
export async function rulesIn(text: string | undefined): Promise<Rule[] | undefined> {
  return text === undefined ? undefined : (await import("../../adapters/rules/index.ts")).parseRules(text, "rules");
}

export function declaredBy(systems: readonly System[]): Declared {
  return {
    written: systems.filter(({ further }) => !further).flatMap(kindsOf),
    judged: systems.filter(({ further }) => further).flatMap(kindsOf),
  };
}

export function spellingsOf(systems: readonly System[]): string[] {
  return systems.flatMap(({ further }) => further?.spellings ?? []);
}

/** Discovery is asked only for a name that is no installed kind whose status Rollcall writes. */
export async function resolveKinds(
  { source, inMemory }: Pick<Question, "source" | "inMemory">,
  systems: readonly System[],
  { targets, allKinds }: Naming,
): Promise<Resolved> {
  const declared = declaredBy(systems);
  let discovered: Promise<readonly Kind[]> | undefined;
  const present = (): Promise<readonly Kind[]> => {
    discovered ??= source.kinds?.() ?? Promise.resolve([]);
    return discovered;
  };
  async function resolve(spelling: string): Promise<Kind> {
    const [kind, rival] = kindsSpelled(spelling, declared.written);
    if (kind && !rival && !inMemory && (await source.serves(kind))) return kind;
    return chooseKind(spelling, await present(), declared);
  }
  const [named, listed] = await Promise.all([
    Promise.all(targets.map(resolve)),
    Promise.all(spellingsOf(systems).map(resolve)),
  ]);
  const all = allKinds ? asDeclared(await present(), declared).filter(isAmongAll) : [];
  const added = [...new Map([...named, ...listed, ...all].map((kind) => [groupKindOf(kind), kind])).values()];
  return {
    systems: systems.map((system) => system.further?.with(added) ?? system),
    targets: named,
    whole: new Map([
      ...all.map((kind) => [groupKindOf(kind), "if readable"] as const),
      ...listed.map((kind) => [groupKindOf(kind), "required"] as const),
    ]),
  };
}
