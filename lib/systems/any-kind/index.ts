// One function for all that is only judged: the products that Rollcall knows, and whichever kinds it is told.
import { isSecret } from "../../core/catalog.ts";
import { CRD } from "../../core/crd.ts";
import { UserError } from "../../core/errors.ts";
import { FURTHER_PART, judgingPart, type Product } from "../../core/judged.ts";
import { groupOf, type Kind, resourceOf, sameKind } from "../../core/objects.ts";
import { type Rule, type Ruling, ruleFor } from "../../core/rules.ts";
import { type Declaration, declareKind, type Part, type System } from "../../core/system.ts";
import { anyKindJudge, type Lent } from "./judge.ts";

export interface Judging {
  /** Further kinds to cover, by any name that kubectl takes. */
  readonly kinds?: readonly string[] | undefined;
  readonly rules?: readonly Rule[] | undefined;
}

interface Known {
  readonly products: readonly ((ruling: Ruling) => Product)[];
  /** The systems that write status. */
  readonly writers: readonly System[];
  readonly lent: Lent;
}

/** Only its CRD tells that a kind has no status. */
function furtherPart(kinds: readonly Declaration[]): Part {
  const names = kinds.filter(({ kind }) => kind.group.includes(".")).map(({ kind }) => resourceOf(kind));
  const reads = names.length > 0 ? [{ kind: CRD, verbs: ["get" as const], names, auxiliary: true }] : [];
  return { ...judgingPart({ name: FURTHER_PART, kinds }), reads };
}

/** @throws UserError if a rule names a kind whose status Rollcall writes. A rule for a whole group leaves those out. */
export function verdicts({ kinds: spellings = [], rules = [] }: Judging, { products, writers, lent }: Known): System {
  const written = writers.flatMap(({ kinds }) => kinds.filter(({ judge }) => judge).map(({ kind }) => kind));
  const refused = rules.find((rule) => written.some(({ group, kind }) => group === rule.group && kind === rule.kind));
  if (refused) {
    throw new UserError(
      `${refused.place}: Rollcall writes the status of a ${refused.kind}, and takes no rule for it. Remove the rule.`,
    );
  }
  const ruling: Ruling = (object) =>
    rules.length > 0
      ? ruleFor(rules, { group: groupOf(object.apiVersion), kind: object.kind })?.verdict(object)
      : undefined;
  const parts = products.map((product) => judgingPart(product(ruling)));
  // A parent is shown before its children.
  const known = parts.flatMap(({ kinds }) => kinds.toReversed());

  function declarationOf(found: Kind): Declaration {
    const kind = isSecret(found) ? { ...found, metadataOnly: true } : found;
    return (
      known.find((one) => sameKind(one.kind, kind)) ??
      declareKind({ kind, auxiliary: true, judge: anyKindJudge(kind, ruling, lent) })
    );
  }

  function judging(kinds: readonly Kind[]): System {
    const further = kinds.filter((kind) => !written.some((other) => sameKind(other, kind))).map(declarationOf);
    return {
      name: "verdicts",
      kinds: [...new Set([...known, ...further])],
      parts: further.length + spellings.length > 0 ? [...parts, furtherPart(further)] : parts,
      further: { spellings, declared: { written, judged: known.map(({ kind }) => kind) }, with: judging },
    };
  }
  return judging([]);
}
