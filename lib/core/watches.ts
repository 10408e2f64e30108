// The watches that follow from declarations: one for each kind that they name.
import { descendantsOf, type Watched } from "./links.ts";
import { groupKindOf, type Kind } from "./objects.ts";
import type { Selector } from "./selector.ts";
import { declarationsOf, type Part } from "./system.ts";
import { groupBy } from "./values.ts";

export interface Watch extends Required<Omit<Watched, "children">> {
  readonly selector: Selector | undefined;
  /** Targets find this kind in shared lists, so a rebuild says how new those must be. */
  readonly indexed: boolean;
}

/** One mention of a kind. */
interface Use extends Watched {
  readonly selector?: Selector | undefined;
  readonly link?: NonNullable<Watched["children"]>[number]["link"];
}

function needsBody({ full, link, children = [] }: Use): boolean {
  return full || link?.readsBodyOf === "child" || children.some((child) => child.link.readsBodyOf === "parent");
}

export function watchesOf(parts: readonly Part[]): Watch[] {
  const uses = declarationsOf(parts).flatMap((declaration): Use[] => [declaration, ...descendantsOf(declaration)]);
  return [...groupBy(uses, ({ kind }) => groupKindOf(kind)).values()].map((same) => ({
    kind: same[0]?.kind as Kind,
    full: same.some(needsBody),
    optional: same.every(({ optional, auxiliary }) => optional || auxiliary),
    auxiliary: same.every(({ auxiliary }) => auxiliary),
    anyNamespace: same.some(({ anyNamespace }) => anyNamespace),
    selector: same.find(({ selector }) => selector)?.selector,
    indexed: same.some(({ link }) => link?.index),
  }));
}
