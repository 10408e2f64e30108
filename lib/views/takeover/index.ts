// Which parts to take over, and in which version of the API.
import { UserError } from "../../core/errors.ts";
import type { Part, System } from "../../core/system.ts";
import type { Cluster } from "../../engine/ports.ts";
import { select, selectedParts } from "../../engine/selection.ts";
import { canTakeOver } from "../../engine/takeover/hold.ts";
import { type PolicyVersion, servedPolicyVersion } from "../../engine/takeover/policies.ts";

export const POLICY_NEEDS =
  "It needs Kubernetes 1.36, or 1.34 with the API server's flags --feature-gates=MutatingAdmissionPolicy=true and --runtime-config=admissionregistration.k8s.io/v1beta1=true.";

/** Every part that a policy can hold, or those of `only`. `notes` say why a named part needs none. */
export function partsToHold(systems: readonly System[], only?: readonly string[]): { parts: Part[]; notes: string[] } {
  const selection = select(systems, { only });
  const chosen = systems.flatMap((system) => selectedParts(system, selection));
  const notes = (only ? chosen : []).flatMap(({ name, handOver }) => {
    if (handOver.by === "nothing")
      throw new UserError(`${name} cannot be taken over: ${handOver.why}. Leave it out of --only.`);
    return handOver.by === "switch" ? `${name} needs no takeover: ${handOver.how}.` : [];
  });
  const parts = chosen.filter(canTakeOver);
  if (parts.length === 0) throw new UserError(notes.join(" "));
  return { parts, notes };
}

export async function policyVersionOf(cluster: Cluster): Promise<PolicyVersion> {
  const version = await servedPolicyVersion(cluster);
  if (!version)
    throw new UserError(`This server has no MutatingAdmissionPolicy, which a takeover rests on. ${POLICY_NEEDS}`);
  return version;
}
