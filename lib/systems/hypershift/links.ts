// The children of a HostedCluster and of its control plane.
import { byNamespace, byReference, type Child } from "../../core/links.ts";
import type { KubeObject } from "../../core/objects.ts";
import { findCondition, parseObject } from "../../core/schema.ts";
import { COMPONENT, CONTROL_PLANE, controlPlaneOf, type Reports, reports } from "./kinds.ts";

export function reportsOf({ raw }: { readonly raw: KubeObject }): Reports["status"] {
  return parseObject(reports, raw).status;
}

export const COMPONENTS: Child = {
  kind: COMPONENT,
  link: byNamespace(({ metadata }) => metadata.namespace, "metadata"),
  anyNamespace: true,
  // Only components complete an entry. A release that has none leaves its entry Partial.
  isExpected: (target) => reportsOf(target).controlPlaneVersion.history.some(({ state }) => state === "Completed"),
};

export const PLANE: Child = {
  kind: CONTROL_PLANE,
  link: byReference(({ metadata }) => [controlPlaneOf(metadata)], "metadata"),
  anyNamespace: true,
  children: [COMPONENTS],
  isExpected(target) {
    const { controlPlaneVersion, version, conditions } = reportsOf(target);
    const isAvailable = findCondition(conditions, "Available")?.status === "True";
    return isAvailable || controlPlaneVersion.history.length + version.history.length > 0;
  },
};
