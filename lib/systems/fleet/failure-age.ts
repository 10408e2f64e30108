// Whether a failure is about what an object's spec asks for now. Fleet's conditions name no generation, so
// an error stays in place while the version that mends it is on its way.
import type { KubeObject } from "../../core/objects.ts";
import { findCondition } from "../../core/schema.ts";
import { isFields } from "../../core/values.ts";
import type { Cause, Delivery, Standing } from "../../core/verdict.ts";
import { changedAt } from "./conditions.ts";
import { type Deployment, isApplied } from "./deployment.ts";
import type { LeanDeployment, Observed } from "./schemas.ts";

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

/**
 * A failure that Fleet's controller has set on the hub, marked if it may be older than the object's spec. Fleet
 * records no generation when it fails, so `isSeen` is only a fallback for when the times do not tell.
 */
export function dated(failure: Cause, raw: KubeObject, isSeen: boolean): Cause {
  const [failedAt, specAt] = [Date.parse(failure.since ?? ""), writtenAt(raw, "f:spec")];
  if (failedAt < specAt) return { ...failure, reported: "earlier" };
  return failedAt > specAt || isSeen ? failure : { ...failure, reported: "unsure" };
}

/** Marks a failure as being of a version that is about to be replaced. */
export function superseded<T extends Standing>(standing: T): T {
  return standing.health === "failed" ? { ...standing, reported: "earlier" } : standing;
}

/** The first generation has no earlier one that a failure could be about. */
export function hasSeenSpec({ metadata, status }: Observed): boolean {
  return metadata.generation <= Math.max(1, status.observedGeneration);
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
