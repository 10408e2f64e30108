import { type JudgeRules, judge } from "../../../core/judge.ts";
import { SCOPES, type Scope } from "../kinds.ts";
import { readMembers } from "../members.ts";
import { mayNotRead, notingRefusals } from "../refusals.ts";
import { placementSchema } from "../schemas.ts";
import { selectedClusters } from "./clusters.ts";
import { readRollout } from "./gather.ts";
import { overridesIn, readMissingOverrides } from "./overrides.ts";
import { type PlacementEvidence, placementVerdict } from "./verdict.ts";

export function placementJudge(scope: Scope): JudgeRules {
  return judge({
    schema: placementSchema,
    async gather(placement, source, { lacks }): Promise<PlacementEvidence> {
      const rollout = await readRollout(scope, placement, source);
      const names = rollout ? selectedClusters(rollout).map(({ clusterName }) => clusterName) : [];
      const { reader, refused } = notingRefusals(source);
      const members = await readMembers(reader, names);
      const overrides = notingRefusals(source);
      const missingOverrides = rollout
        ? await readMissingOverrides(scope, rollout, members, overrides.reader)
        : new Map();
      const hasOverrides = rollout?.bindings.some(({ spec }) => overridesIn(spec).length > 0) ?? false;
      const unchecked =
        hasOverrides && overrides.refused.size > 0
          ? `overrides were not checked, as ${mayNotRead(overrides.refused)}`
          : undefined;
      const undumped = SCOPES.filter(
        ({ overrideSnapshot, namespaced }) =>
          lacks?.(overrideSnapshot) &&
          rollout?.bindings.some(
            ({ spec }) =>
              (namespaced ? spec.resourceOverrideSnapshots : spec.clusterResourceOverrideSnapshots).length > 0,
          ),
      ).map(({ overrideSnapshot }) => overrideSnapshot.kind);
      return { placement, rollout, members, areMembersHidden: refused.size > 0, missingOverrides, undumped, unchecked };
    },
    verdict: placementVerdict,
  });
}
