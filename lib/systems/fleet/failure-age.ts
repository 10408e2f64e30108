// Whether a deployment's failure is about what its spec asks for now. The agent's conditions name no generation, so
// an error stays in place while the version that mends it is on its way.
import type { KubeObject } from "../../core/objects.ts";
import { findCondition } from "../../core/schema.ts";
import { isFields } from "../../core/values.ts";
import type { Delivery } from "../../core/verdict.ts";
import { changedAt } from "./conditions.ts";
import { type Deployment, isApplied } from "./deployment.ts";
import type { LeanDeployment } from "./schemas.ts";

/** When, by the server's clock, a manager last wrote fields of this section. NaN if nothing tells. */
function writtenAt({ metadata }: KubeObject, section: "f:spec" | "f:status"): number {
  const entries = Array.isArray(metadata.managedFields) ? metadata.managedFields : [];
  const times = entries.flatMap((entry) => {
    const fields = entry?.fieldsV1?.[section];
    if (!isFields(fields)) return [];
    // Fleet's controller refreshes `status.display`, which is no report of the agent's.
    const isDisplay = "f:display" in fields && Object.keys(fields).every((key) => key === "f:display" || key === ".");
    return isDisplay ? [] : Date.parse(entry.time ?? "");
  });
  return times.length > 0 ? Math.max(...times) : Number.NaN;
}

/** Whether a condition that Fleet's controller has set on the hub is older than the object's spec. */
export function predatesSpec(raw: KubeObject, since: string | undefined): boolean {
  return Date.parse(since ?? "") < writtenAt(raw, "f:spec");
}

/** Null if the failure is known to be of the present spec. */
export function failureAge(
  object: LeanDeployment,
  { staged }: Deployment,
  raw: KubeObject,
): Delivery["reported"] | null {
  const { spec, status } = object;
  if (staged.isOld || spec.deploymentID !== spec.stagedDeploymentID) return "earlier";
  const specAt = writtenAt(raw, "f:spec");
  const reportAt =
    writtenAt(raw, "f:status") || Date.parse(changedAt(findCondition(status.conditions, "Deployed")) ?? "");
  if (reportAt > specAt) return null;
  if (reportAt < specAt) return "earlier";
  // The times are missing, or in the same second.
  const isFirstSpec = raw.metadata.generation === 1 && status.appliedDeploymentID === "";
  return isFirstSpec || (isApplied(object) && !staged.isRefused) ? null : "unsure";
}
