import * as z from "zod";
import type { Child } from "../../core/links.ts";
import type { Kind, KubeObject } from "../../core/objects.ts";
import { type Condition, findCondition, listOf, struct } from "../../core/schema.ts";
import { type Declaration, declareKind, type ReconcilerRules, reconciler, type System } from "../../core/system.ts";
import { timestamp } from "../../core/values.ts";
import { CLUE_READS } from "./clues.ts";
import { gatherRollout } from "./gather.ts";
import { kueueJudge, workloadJudge } from "./judges.ts";
import { CONDITION, DAEMON_SET, DEPLOYMENT, isGated, KUEUE, STATEFUL_SET, type Workload, workload } from "./kinds.ts";
import { DAEMON_SET_CHILDREN, DEPLOYMENT_CHILDREN, MANAGER, WORKLOAD_CHILDREN } from "./links.ts";
import { OWNERSHIP } from "./owned.ts";
import { type GateAnswer, rolloutVerdict } from "./verdict.ts";

const PART = "rollout-gate";

const conditionTypes = struct({ conditions: listOf(z.object({ type: z.string() })) });

function hasCondition({ status }: KubeObject): boolean {
  return conditionTypes.safeParse(status).data?.conditions.some(({ type }) => type === CONDITION) ?? false;
}

function conditionFor(target: Workload, { settled, reason, message }: GateAnswer, nowMs: number): Condition {
  const status = settled ? "True" : "False";
  const stored = findCondition(target.status.conditions, CONDITION);
  const lastTransitionTime = (stored?.status === status && stored.lastTransitionTime) || timestamp(nowMs);
  return { type: CONDITION, status, reason, message, lastTransitionTime };
}

function gate(kind: Kind): ReconcilerRules {
  return reconciler({
    schema: workload,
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

function gated(kind: Kind, children: readonly Child[]): Declaration {
  return declareKind({
    kind,
    // Only its status shows that a workload which has lost its label still has the condition.
    full: true,
    selects: (object) => isGated(object.metadata) || hasCondition(object),
    children,
    reconciler: gate(kind),
    judge: workloadJudge,
  });
}

const kinds = [
  gated(DEPLOYMENT, DEPLOYMENT_CHILDREN),
  gated(STATEFUL_SET, WORKLOAD_CHILDREN),
  gated(DAEMON_SET, DAEMON_SET_CHILDREN),
  declareKind({ kind: KUEUE, optional: true, children: [MANAGER], judge: kueueJudge }),
];

export const rolloutGate: System = {
  name: "rollout-gate",
  kinds,
  parts: [
    {
      name: PART,
      kinds,
      reads: CLUE_READS,
      ...OWNERSHIP,
    },
  ],
};
