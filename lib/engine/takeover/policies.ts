// What is installed of a part's takeover. The binding of its first policy is the switch: deleting it hands the part back.
import type { Kind, KubeObject } from "../../core/objects.ts";
import type { Owned } from "../../core/ownership.ts";
import { parseObject } from "../../core/schema.ts";
import { type Cluster, failedWith } from "../ports.ts";
import { HOLD, type Hold, holdSchema, MIN_HOLD_SECONDS } from "./hold.ts";

export const POLICY_GROUP = "admissionregistration.k8s.io";
/** The preferred one first. */
export const POLICY_VERSIONS = ["v1", "v1beta1"] as const;
export type PolicyVersion = (typeof POLICY_VERSIONS)[number];

export const ANNOTATIONS = {
  /** On a binding: for how many seconds a renewal holds. */
  seconds: "kube-rollcall/hold-seconds",
  /** On a binding: the one namespace that it covers. */
  covers: "kube-rollcall/covers-namespace",
  /** On a policy: the fields and conditions that it holds, with commas between. */
  holds: "kube-rollcall/holds",
} as const;

export interface Takeover {
  readonly binding: KubeObject;
  readonly durationMs: number;
  readonly covers: string | undefined;
  /** Absent until Rollcall has written the part under this binding. */
  readonly hold: Hold | undefined;
  /** A Hold exists, if only one of an earlier binding that the garbage collector has yet to delete. */
  readonly isCreated: boolean;
}

export function policyKinds(version: PolicyVersion): { readonly policy: Kind; readonly binding: Kind } {
  const common = { group: POLICY_GROUP, version, namespaced: false };
  return {
    policy: { ...common, kind: "MutatingAdmissionPolicy", plural: "mutatingadmissionpolicies" },
    binding: { ...common, kind: "MutatingAdmissionPolicyBinding", plural: "mutatingadmissionpolicybindings" },
  };
}

export async function servedPolicyVersion(cluster: Cluster): Promise<PolicyVersion | undefined> {
  for (const version of POLICY_VERSIONS) if (await cluster.serves(policyKinds(version).policy)) return version;
  return undefined;
}

/** Also the name of its binding. */
export function policyName(part: string, { kind }: Pick<Owned, "kind">): string {
  return `rollcall-${part}.${kind.plural}`;
}

async function readInServedVersion(
  cluster: Cluster,
  which: "policy" | "binding",
  name: string,
): Promise<KubeObject | undefined> {
  for (const version of POLICY_VERSIONS) {
    try {
      return await cluster.get(policyKinds(version)[which], { name });
    } catch (error) {
      if (!failedWith(error, "NotInstalled")) throw error;
    }
  }
  return undefined;
}

/** Undefined unless both the policy and its binding exist. */
export async function readPolicy(cluster: Cluster, part: string, owned: Owned): Promise<KubeObject | undefined> {
  const name = policyName(part, owned);
  return (await readInServedVersion(cluster, "binding", name)) && readInServedVersion(cluster, "policy", name);
}

/**
 * Undefined if the part is not taken over. The CRD and the rights to read all this come with the manifests, so a
 * refusal means the same.
 */
export async function readTakeover(
  cluster: Cluster,
  { name, owns: [owned] }: { readonly name: string; readonly owns: readonly Pick<Owned, "kind">[] },
): Promise<Takeover | undefined> {
  try {
    const raw = await cluster.get(HOLD, { name });
    const binding = owned && (await readInServedVersion(cluster, "binding", policyName(name, owned)));
    const { annotations = {}, uid } = binding?.metadata ?? {};
    const seconds = Number(annotations[ANNOTATIONS.seconds]);
    if (!binding || !Number.isInteger(seconds)) return undefined;
    const isCurrent = raw?.metadata.ownerReferences?.some((owner) => owner.uid === uid);
    return {
      binding,
      durationMs: Math.max(seconds, MIN_HOLD_SECONDS) * 1000,
      covers: annotations[ANNOTATIONS.covers],
      hold: raw && isCurrent ? parseObject(holdSchema, raw) : undefined,
      isCreated: raw !== undefined,
    };
  } catch (error) {
    if (!failedWith(error, "Forbidden", "NotInstalled")) throw error;
    return undefined;
  }
}
