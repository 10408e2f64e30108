// The verdicts that every kind can have, whoever writes its status, and those that one condition decides.
import type { Health } from "./health.ts";
import type { KubeObject } from "./objects.ts";
import type { Condition } from "./schema.ts";
import { isFields } from "./values.ts";
import { type Cause, DELETING, plainVerdict, type Verdict } from "./verdict.ts";

export function isTrue(condition: Condition | undefined): boolean {
  return condition?.status === "True";
}

export function isFalse(condition: Condition | undefined): boolean {
  return condition?.status === "False";
}

/** `Ready=False (BuildFailed): issuer.yaml is missing` */
export function quote({ type, status, reason, message }: Condition): string {
  const why = reason && reason !== type ? ` (${reason})` : "";
  return `${type}${status ? `=${status}` : ""}${why}${message ? `: ${message}` : ""}`;
}

/** Its state is the condition's reason, where that is one word. */
export function byCondition(health: Health, condition: Condition, otherwise = condition.type): Verdict {
  const { reason, lastTransitionTime } = condition;
  const state = reason && reason !== "AsExpected" && /^[A-Z][A-Za-z]{1,63}$/.test(reason) ? reason : otherwise;
  return { ...plainVerdict(health, state, quote(condition)), since: lastTransitionTime || undefined };
}

export function deletion({ metadata }: KubeObject): Verdict | undefined {
  const { deletionTimestamp, finalizers } = metadata;
  if (!deletionTimestamp) return undefined;
  const held = finalizers?.length ? `, and waits for the finalizers ${finalizers.join(", ")}` : "";
  return { ...DELETING, message: `${DELETING.message}${held}`, since: deletionTimestamp };
}

/** What a person has paused is not ready, since its status is no longer kept true. */
export function suspended(why: string, since?: string | null): Verdict {
  return {
    ...plainVerdict("waiting", "Suspended", `it is paused: ${why}`),
    since: since || undefined,
    deliberate: true,
  };
}

export function pauseInSpec({ spec }: KubeObject): Verdict | undefined {
  const field = ["paused", "suspend", "suspended", "pause"].find((key) => isFields(spec) && spec[key] === true);
  return field ? suspended(`spec.${field} is true`) : undefined;
}

/** Waiting if any of the generations that the controller says it has seen is an earlier one. */
export function staleness({ metadata }: KubeObject, ...observed: (number | null | undefined)[]): Verdict | undefined {
  const { generation } = metadata;
  const behind = observed.find((seen) => typeof seen === "number" && generation && seen < generation);
  if (behind === undefined) return undefined;
  const message = `its controller has not seen generation ${generation}: observedGeneration is ${behind}`;
  return plainVerdict("waiting", "GenerationNotObserved", message);
}

/** Another object's verdict, as a cause in this one's. */
export function asCause(subject: string, verdict: Verdict): Cause {
  const { health, state, message, since, revision, causes, symptom, deliberate } = verdict;
  return {
    subject,
    health,
    state,
    message,
    since,
    revision,
    symptom,
    deliberate,
    causes: causes.length > 0 ? causes : undefined,
  };
}
