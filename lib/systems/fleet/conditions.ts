// The conditions in which Fleet reports trouble of its own, which its Ready condition and its counts ignore.
import { withoutCredentials } from "../../core/credentials.ts";
import type { Condition } from "../../core/schema.ts";
import type { Cause } from "../../core/verdict.ts";

/** By type: the state of an object whose condition is False. */
const FAILURES = new Map([
  ["Accepted", "NotAccepted"],
  ["GitPolling", "PollingFailed"],
  ["Polled", "PollingFailed"],
  ["Processed", "NotProcessed"],
  ["Imported", "NotImported"],
]);

/** Fleet mostly sets only `lastUpdateTime`, and only when the condition changes. */
export function changedAt(condition: Condition | undefined): string | undefined {
  const time = condition?.lastTransitionTime || condition?.lastUpdateTime;
  return typeof time === "string" && time ? time : undefined;
}

function failureOf({ type, status, reason }: Condition): string | undefined {
  if (type === "Stalled") return status === "True" ? "Stalled" : undefined;
  // Ready sums up the children, and Reconciling is False at rest.
  if (status !== "False" || type === "Ready" || type === "Reconciling") return undefined;
  // Any of Fleet's handlers reports an error in this way, under a type of its own.
  return FAILURES.get(type) ?? (reason === "Error" ? "ConditionFailed" : undefined);
}

export function failedConditions(conditions: readonly Condition[]): Cause[] {
  return conditions.flatMap((condition): Cause[] => {
    const state = failureOf(condition);
    if (!state) return [];
    const message = withoutCredentials(condition.message || `${condition.type} is ${condition.status}`);
    return [{ health: "failed", subject: `condition ${condition.type}`, state, message, since: changedAt(condition) }];
  });
}
