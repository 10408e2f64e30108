import * as z from "zod";
import type { Kind, KubeObject } from "../../core/objects.ts";
import { type Condition, findCondition, listOf, struct } from "../../core/schema.ts";
import type { Settling } from "../../core/settling.ts";
import { type Reconciler, reconciler, type System } from "../../core/system.ts";
import { timestamp } from "../../core/values.ts";
import { CLUE_READS } from "./clues.ts";
import { gatherRollout } from "./gather.ts";
import { rolloutJudges } from "./judges.ts";
import { CONDITION, isGated, STATEFUL_SET, WORKLOADS, type Workload, workload } from "./kinds.ts";
import { OWNERSHIP } from "./owned.ts";
import { rolloutVerdict } from "./verdict.ts";
import { watches } from "./watches.ts";

const PART = "rollout-gate";

const conditionTypes = struct({ conditions: listOf(z.object({ type: z.string() })) });

function hasCondition({ status }: KubeObject): boolean {
  return conditionTypes.safeParse(status).data?.conditions.some(({ type }) => type === CONDITION) ?? false;
}

function conditionFor(target: Workload, { settled, reason, message }: Settling, nowMs: number): Condition {
  const status = settled ? "True" : "False";
  const stored = findCondition(target.status.conditions, CONDITION);
  const lastTransitionTime = (stored?.status === status && stored.lastTransitionTime) || timestamp(nowMs);
  return { type: CONDITION, status, reason, message, lastTransitionTime };
}

function gate(kind: Kind): Reconciler {
  return reconciler({
    kind,
    schema: workload,
    selects: (object) => isGated(object.metadata) || hasCondition(object),
    ignoresEcho: true,
    async gather(target, reader) {
      return { target, rollout: isGated(target.metadata) ? await gatherRollout(target, reader) : undefined };
    },
    decide({ target, rollout }, nowMs) {
      const verdict = rollout && rolloutVerdict(rollout);
      return {
        steps: [
          {
            verb: "update",
            part: PART,
            kind,
            object: target.raw,
            section: "status",
            conditions: { [CONDITION]: verdict && conditionFor(target, verdict, nowMs) },
            summary: verdict ? `${verdict.reason}: ${verdict.message}` : "no longer gated",
            // Its controller drops foreign conditions whenever it writes status.
            uncontested: kind === STATEFUL_SET,
          },
        ],
      };
    },
  });
}

export const rolloutGate: System = {
  name: "rollout-gate",
  judges: rolloutJudges,
  parts: [
    {
      name: PART,
      reconcilers: WORKLOADS.map(gate),
      watches,
      reads: CLUE_READS,
      ...OWNERSHIP,
    },
  ],
};
