import { type Access, declareKind, type Read, reconciler, type System } from "../../core/system.ts";
import { envelopeRepair } from "./envelopes.ts";
import { CLUSTER_SCOPE, MIRROR, SCOPES } from "./kinds.ts";
import { MEMBER_READ } from "./members.ts";
import { PLACEMENT_OWNERSHIP, RUN_OWNERSHIP } from "./owned.ts";
import { decidePlacement } from "./placement/decide.ts";
import { gatherPlacement } from "./placement/gather.ts";
import { placementJudge } from "./placement/judge.ts";
import { placementChildren } from "./placement/links.ts";
import { PART as PLACEMENT_STATUS } from "./placement/mirror.ts";
import { decideRun } from "./run/decide.ts";
import { PART as UPDATE_RUN } from "./run/draft.ts";
import { gatherRun } from "./run/gather.ts";
import { runJudge } from "./run/judge.ts";
import { runChildren } from "./run/links.ts";
import { runSchema } from "./run/schema.ts";
import { placementSchema } from "./schemas.ts";
import { redact } from "./secrets.ts";

const runs = SCOPES.map((scope) =>
  declareKind({
    kind: scope.run,
    optional: scope.namespaced,
    children: runChildren(scope),
    reconciler: reconciler({
      schema: runSchema,
      gather: (run, reader) => gatherRun(scope, run, reader),
      decide: decideRun,
    }),
    judge: runJudge(scope),
  }),
);

const placements = SCOPES.map((scope) =>
  declareKind({
    kind: scope.placement,
    optional: scope.namespaced,
    children: placementChildren(scope),
    reconciler: reconciler({
      schema: placementSchema,
      ignoresEcho: true,
      gather: (placement, reader) => gatherPlacement(scope, placement, reader),
      decide: decidePlacement,
    }),
    judge: placementJudge(scope),
  }),
);

export const updateRun: System = {
  name: "update-run",
  kinds: runs,
  upstream: { freeMessages: true },
  parts: [
    {
      name: UPDATE_RUN,
      irreversible: true,
      kinds: runs,
      ...RUN_OWNERSHIP,
      reads: [
        ...SCOPES.map(({ overrideSnapshot }): Read => ({ kind: overrideSnapshot, verbs: ["list"] })),
        MEMBER_READ,
      ],
      writes: SCOPES.flatMap(({ run, binding, request }): Access[] => [
        { kind: run, verbs: ["patch"] },
        { kind: binding, verbs: ["patch", "delete"] },
        { kind: request, verbs: ["create", "delete"] },
      ]),
    },
  ],
};

export const placementStatus: System = {
  name: "placement-status",
  kinds: placements,
  upstream: { freeMessages: true, redact },
  parts: [
    {
      name: PLACEMENT_STATUS,
      kinds: placements,
      ...PLACEMENT_OWNERSHIP,
      reads: [
        MEMBER_READ,
        ...SCOPES.map(({ overrideSnapshot }): Read => ({ kind: overrideSnapshot, verbs: ["list"], auxiliary: true })),
      ],
      writes: [
        { kind: MIRROR, verbs: ["create", "patch"] },
        // Where owner references are policed, as on OpenShift, `blockOwnerDeletion` needs this.
        { kind: CLUSTER_SCOPE.placement, subresource: "finalizers", verbs: ["update"] },
      ],
    },
    envelopeRepair,
  ],
};
