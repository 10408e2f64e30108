// A workload's verdict: the gate's answer, and what its pods and conditions add to it.
import { earliest, grouped } from "../../core/causes.ts";
import { conditionCause, withObjections } from "../../core/objections.ts";
import { type Condition, findCondition } from "../../core/schema.ts";
import { type Cause, DELETING, tally, type Verdict } from "../../core/verdict.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { SeenRollout } from "./gather.ts";
import { answerAt } from "./verdict.ts";

export function unavailability(list: readonly Condition[]): Cause[] {
  const available = findCondition(list, "Available");
  return available?.status === "False" ? [conditionCause("waiting", "Unavailable", available)] : [];
}

/** When the last pod became ready. */
function readySince({ pods }: SeenRollout): string | undefined {
  const times = pods.flatMap(({ status }) => findCondition(status.conditions, "Ready")?.lastTransitionTime ?? []);
  return times.sort((a, b) => Date.parse(b) - Date.parse(a))[0];
}

/** Causes that say no more than the gate's own message. */
const PLAIN_STATES = new Set(["Running", "Pending", "Terminating"]);

function isTelling({ state, message = "" }: Cause): boolean {
  return !PLAIN_STATES.has(state) && !(state === "NotReady" && !message.includes("node"));
}

export function workloadVerdict({ rollout, revision, changesAt, ...found }: Diagnosis): Verdict {
  const { workload, pods } = rollout;
  const { settled, reason, message, final } = answerAt(revision, rollout);
  const podCauses = grouped("pod", found.pods);
  const healths = pods.map((_, index) => ({ health: found.pods[index]?.health ?? "ready" }));
  const counts = { ...tally("pods", healths), podsDesired: revision.desired };
  const facts = { counts, revision: revision.name, changesAt };
  const { deletionTimestamp, generation } = workload.metadata;
  if (deletionTimestamp) return { ...DELETING, ...facts, causes: podCauses, since: deletionTimestamp };

  const base = { ...facts, state: reason, message, final, causes: [] };
  // The edit that the controller has not seen yet may be the very one that mends what its status still shows.
  if (workload.status.observedGeneration < generation) return { ...base, health: "waiting" };

  if (settled) {
    const ready: Verdict = { ...base, health: "ready", since: readySince(rollout) };
    return withObjections(ready, [...podCauses, ...found.own, ...unavailability(workload.status.conditions)]);
  }
  const since = earliest(podCauses.map((cause) => cause.since));
  const objections = [...podCauses, ...found.own, ...grouped("pod", found.ended)];
  const verdict = withObjections({ ...base, health: "waiting", since }, objections);
  // A missed deadline only follows from whatever else is wrong.
  const telling = verdict.causes.filter(isTelling);
  const deepest = telling.find(({ state }) => state !== "NotProgressing") ?? telling[0];
  const isHeld = verdict.health === "waiting" && (reason === "Paused" || reason === "UpdateHeld");
  return {
    ...verdict,
    health: final ? "failed" : verdict.health,
    // The state stays the gate's reason, which does not change each time a container goes from one error to the next.
    state: reason,
    message: deepest ? `${message}; ${deepest.subject}: ${deepest.message}` : message,
    fault: deepest?.fault,
    ...(isHeld && { deliberate: true }),
  };
}
