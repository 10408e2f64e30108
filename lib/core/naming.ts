// Which kind a typed name means on one hub.
import { isSecret } from "./catalog.ts";
import { kindsSpelled, parseKind } from "./names.ts";
import { groupKindOf, type Kind } from "./objects.ts";

/** The kinds that the systems declare. */
export interface Declared {
  /** Those whose status Rollcall writes. Where one is installed it keeps its names, whoever shares them. */
  readonly written: readonly Kind[];
  readonly judged: readonly Kind[];
}

/** `present` under the systems' own declarations where there are any, with the short names of both. */
export function asDeclared(present: readonly Kind[], { written, judged }: Declared): Kind[] {
  const declared = new Map([...judged, ...written].map((kind) => [groupKindOf(kind), kind]));
  return present.map((kind) => {
    const own = declared.get(groupKindOf(kind));
    return own ? { ...own, shortNames: [...(own.shortNames ?? []), ...(kind.shortNames ?? [])] } : kind;
  });
}

/**
 * A declared kind that the hub lacks is still understood, so that the error can say what is missing.
 * @throws UserError if no kind has this name, or several do.
 */
export function chooseKind(spelling: string, present: readonly Kind[], declared: Declared): Kind {
  const here = asDeclared(present, declared);
  const written = new Set(declared.written.map(groupKindOf));
  const ranks = [here.filter((kind) => written.has(groupKindOf(kind))), here, declared.written, declared.judged];
  return parseKind(spelling, ranks.find((kinds) => kindsSpelled(spelling, kinds).length > 0) ?? ranks.flat());
}

/** `--all-kinds` leaves out Secrets, and what is only a record or a measurement of other objects. */
export function isAmongAll(kind: Pick<Kind, "group" | "kind">): boolean {
  return (
    !isSecret(kind) && !/^(?:Event(?:\.events\.k8s\.io)?|ComponentStatus|.*\.metrics\.k8s\.io)$/.test(groupKindOf(kind))
  );
}
