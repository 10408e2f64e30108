import { type Kind, type KubeObject, refTo } from "../../../core/objects.ts";
import type { Watch } from "../../../core/system.ts";
import { CLUSTER_SCOPE, KEY, MIRROR, SCOPES, type Scope } from "../kinds.ts";

function parentOf({ metadata }: KubeObject): string | undefined {
  return metadata.labels?.[KEY.placement];
}

/** A child concerns the placement that its label names, and the one that it named before. */
function childWatch(scope: Scope, kind: Kind): Watch<string> {
  return {
    kind,
    optional: scope.namespaced,
    remember: parentOf,
    route: ({ object, previous }) =>
      [...new Set([parentOf(object), previous])].flatMap((name) =>
        name ? refTo(scope.placement, { namespace: object.metadata.namespace, name }) : [],
      ),
  };
}

const mirrorWatch: Watch = {
  kind: MIRROR,
  optional: true,
  anyNamespace: true,
  route: ({ object }) => [refTo(CLUSTER_SCOPE.placement, { name: object.metadata.name })],
};

export function placementWatches(): Watch[] {
  return [
    mirrorWatch,
    ...SCOPES.flatMap((scope): Watch[] => [
      ...[scope.policySnapshot, scope.resourceSnapshot, scope.binding].map((kind) => childWatch(scope, kind)),
      { kind: scope.placement, optional: scope.namespaced },
    ]),
  ];
}
