// Kinds that Rollcall only judges: it writes nothing to them, and needs no more than to read them.
import { groupKindOf, type Kind } from "./objects.ts";
import type { Part } from "./system.ts";

/** The kinds of one product, which `--only` switches on together. Children come before their parents. */
export type Product = Pick<Part, "name" | "kinds">;

/** The part of the kinds that `--kinds` adds. It runs whatever `--only` says. */
export const FURTHER_PART = "kinds";

export function judgingPart(product: Product): Part {
  return { ...product, owns: [], handOver: { by: "nothing", why: "it only judges, and writes nothing" } };
}

/** Why a verdict cannot rest on a kind of which nothing has been found. */
export function unread(kind: Kind, isForbidden: boolean): string {
  return isForbidden
    ? `${groupKindOf(kind)} may not be read`
    : `the files hold no ${kind.kind}, though its status shows some`;
}
