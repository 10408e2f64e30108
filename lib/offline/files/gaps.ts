// A dump that lacks a whole kind reads like a fleet with nothing in it.
import { expectedChildren, type Judge } from "../../core/judge.ts";
import type { Child } from "../../core/links.ts";
import { groupKindOf, isKind, type Kind, type KubeObject, resourceOf, sameKind } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { isFields, upsert } from "../../core/values.ts";
import type { KnownKinds } from "./kinds.ts";

function folded(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z]/g, "");
}

/** A warning for each kind that is ours but for case or punctuation. Like any foreign kind, it counts for nothing. */
export function misspeltKinds(given: Iterable<string>, known: KnownKinds): string[] {
  const spellings = new Map(known.all.map(groupKindOf).map((key) => [folded(key), key]));
  return [...given].flatMap((key) => {
    const right = spellings.get(folded(key)) ?? key;
    return right === key ? [] : `Objects of kind "${key}" are not counted. Did you mean ${right}?`;
  });
}

/** Whether anyone has ever rolled its children up into its status. */
function hasRollup({ status }: KubeObject, kind: Kind, { parts }: System): boolean {
  const fields = parts.flatMap(({ owns }) => owns).flatMap((owned) => (sameKind(owned.kind, kind) ? owned.fields : []));
  return isFields(status) && (fields.length === 0 || fields.some((field) => field in status));
}

/** A parent that has no such status yet cannot tell whether it has children, except those that Rollcall would make. */
function mayHave(need: Child, { kind, schema }: Judge, system: System, parent: KubeObject): boolean {
  if (!hasRollup(parent, kind, system)) {
    const writes = system.parts.flatMap((part) => part.writes ?? []);
    return !writes.some(({ kind, verbs }) => sameKind(kind, need.kind) && verbs.includes("create"));
  }
  const { data } = schema.safeParse(parent);
  return data !== undefined && need.isExpected?.({ ...data, raw: parent }) === true;
}

/** A warning for each kind of child that is absent altogether, although a parent may have some. */
export function missingChildren(
  objects: readonly KubeObject[],
  systems: readonly System[],
  lacks: (kind: Kind) => boolean,
): string[] {
  const gaps = new Map<string, { child: Kind; parents: string[] }>();
  for (const system of systems) {
    for (const { judge, selects = () => true } of system.kinds) {
      if (!judge) continue;
      for (const need of expectedChildren(judge).filter(({ kind }) => lacks(kind))) {
        if (
          !objects.some(
            (object) => isKind(object, judge.kind) && selects(object) && mayHave(need, judge, system, object),
          )
        )
          continue;
        upsert(gaps, groupKindOf(need.kind), () => ({ child: need.kind, parents: [] })).parents.push(judge.kind.kind);
      }
    }
  }
  return [...gaps.values()].map(
    ({ child, parents }) =>
      `The files hold ${new Intl.ListFormat("en").format(parents.sort())} objects but no ${child.kind}, so their status is unknown, or computed as if there were none. If there are any, add: kubectl get ${resourceOf(child)} -A -o yaml`,
  );
}
