import type { LaterSteps, Plan, Step } from "../../../core/plan.ts";
import { isFields, omitEmpty } from "../../../core/values.ts";
import { type Stamp, type Statement, sameButForTimes } from "../conditions.ts";
import type { Placement } from "../schemas.ts";
import type { Observed, PlacementInputs } from "./gather.ts";
import {
  abandonedNamespace,
  isMirrored,
  mirrorWrites,
  PART,
  selectorFault,
  selectorFindings,
  targetNamespace,
} from "./mirror.ts";
import { type PlacementStatus, rollUp, withOwn } from "./rollup.ts";

const SYNCED = "StatusSynced";

function storedStatus({ raw, status }: Placement): PlacementStatus {
  return { ...(isFields(raw.status) && raw.status), conditions: status.conditions };
}

/** The stored status stays as it is unless more than a time would change. */
function settled(placement: Placement, status: PlacementStatus): PlacementStatus {
  const stored = storedStatus(placement);
  const next = { ...stored, ...status };
  return sameButForTimes(stored, next) ? stored : { ...omitEmpty(next), conditions: next.conditions };
}

function statusWrites({ scope, placement }: PlacementInputs, status: PlacementStatus): Step[] {
  const { conditions, observedResourceIndex, selectedResources, placementStatuses } = settled(placement, status);
  const fields = { conditions, observedResourceIndex, selectedResources, placementStatuses };
  const summary = conditions.findLast(({ type }) => !type.endsWith(SYNCED))?.message ?? "";
  return [
    { verb: "update", part: PART, kind: scope.placement, object: placement.raw, section: "status", fields, summary },
  ];
}

function stating(placement: Placement, status: PlacementStatus, statement: Statement, stamp: Stamp): PlacementStatus {
  return { ...status, conditions: withOwn(placement, status.conditions, [statement], stamp) };
}

function synced(namespace: string, refusal: string | undefined): Statement {
  return refusal === undefined
    ? { type: SYNCED, status: "True", reason: "StatusSyncSucceeded", message: `Mirrored in namespace ${namespace}` }
    : { type: SYNCED, status: "False", reason: "StatusSyncFailed", message: refusal };
}

function mirroredSteps(
  inputs: PlacementInputs,
  { rollout, parts, mirror }: Observed,
  stamp: Stamp,
): (Step | LaterSteps)[] {
  const { placement } = inputs;
  const flagged = (status: PlacementStatus): PlacementStatus => {
    const fault = selectorFault(placement, status.selectedResources);
    return fault ? stating(placement, status, fault, stamp) : status;
  };
  const stored = storedStatus(placement);
  if (abandonedNamespace(placement, stored.selectedResources) !== undefined)
    return statusWrites(inputs, flagged(stored));

  const rolledUp = rollUp(rollout, parts, stamp);
  const namespace = targetNamespace(placement);
  if (!rolledUp) return [];
  if (!namespace) return statusWrites(inputs, flagged(rolledUp));

  const status = settled(placement, rolledUp);
  const source = {
    ...status,
    conditions: status.conditions.filter(({ type }) => type !== placement.raw.kind + SYNCED),
  };
  // Flagging the new status too does now what a second pass would, so the write's echo needs none.
  const report: LaterSteps = (_written, refusal) =>
    statusWrites(inputs, flagged(stating(placement, status, synced(namespace, refusal), stamp)));
  return [...mirrorWrites(placement, mirror, source, stamp.nowMs), report];
}

export function decidePlacement(inputs: PlacementInputs, nowMs: number): Plan {
  const { placement, observed } = inputs;
  const findings = selectorFindings(placement);
  if (!observed) return { findings };
  const stamp = { generation: placement.metadata.generation, nowMs };
  if (isMirrored(placement)) return { steps: mirroredSteps(inputs, observed, stamp), findings };
  const status = rollUp(observed.rollout, observed.parts, stamp);
  return { steps: status ? statusWrites(inputs, status) : [] };
}
