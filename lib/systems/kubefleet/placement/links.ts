// The children of a placement.
import type { Child } from "../../../core/links.ts";
import { MIRROR, type Scope } from "../kinds.ts";
import type { Placement } from "../schemas.ts";
import { OF_PLACEMENT } from "../snapshots.ts";

/** A mirror has its placement's name, in whichever namespace that selects. */
const MIRRORS: Child = {
  kind: MIRROR,
  link: { childKeys: ({ metadata }) => [metadata.name], parentKeys: OF_PLACEMENT.parentKeys },
  optional: true,
  anyNamespace: true,
};

export function placementChildren(scope: Scope): Child[] {
  const own = { link: OF_PLACEMENT, optional: scope.namespaced };
  return [
    { ...own, kind: scope.policySnapshot, isExpected: ({ status }: Placement) => status.conditions.length > 0 },
    {
      ...own,
      kind: scope.resourceSnapshot,
      isExpected: ({ status }: Placement) =>
        [status, ...status.placementStatuses].some((at) => at.observedResourceIndex),
    },
    {
      ...own,
      kind: scope.binding,
      isExpected: ({ status }: Placement) => status.placementStatuses.some(({ clusterName }) => clusterName),
    },
    ...(scope.namespaced ? [] : [MIRRORS]),
  ];
}
