// Further kinds for the chart and the stack. A role is made without asking a cluster, so it needs their exact names.
import * as z from "zod";
import type { System } from "../../lib/core/system.ts";
import { createSystems } from "../../lib/systems/index.ts";

/** Helm checks it too, with an engine that cannot look ahead. */
export const RESOURCE = /^[a-z][a-z0-9]*(\.[a-z0-9-]+)*$/;

export const resourceName = z
  .string()
  .regex(RESOURCE, "expected PLURAL.GROUP, such as jobs.batch")
  .refine((name) => name !== "secrets", "whoever may list secrets may read their values, so they are not granted");

/** Every system, knowing as much of these kinds as RBAC needs. */
export function systemsWith(resources: readonly string[]): System[] {
  const kinds = resources.map((resource) => {
    const [plural = "", ...group] = resource.split(".");
    return { group: group.join("."), version: "v1", kind: plural, plural, namespaced: true };
  });
  return createSystems({ kinds: resources }).map((system) => system.further?.with(kinds) ?? system);
}
