// The kinds that a journal knows, so that their names are understood without a cluster.
import { guessKind } from "../../core/catalog.ts";
import { groupKindOf, type Kind } from "../../core/objects.ts";
import { readLatest } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";

export async function journaledKinds(store: Store): Promise<Kind[]> {
  const latest = await readLatest(store, { onDamaged: () => undefined });
  const oneEach = new Map(
    [...latest.values()].map((entry) => [groupKindOf({ group: entry.group, kind: entry.kind }), entry]),
  );
  return [...oneEach.values()].map(({ group, kind, namespace }) => ({
    ...guessKind(group, kind),
    namespaced: Boolean(namespace),
  }));
}
