// A part's hold on its fields: admission policies that undo other writers' changes while its Lease is alive.
import * as z from "zod";
import type { Kind, Name } from "../../core/objects.ts";
import type { Owned } from "../../core/ownership.ts";
import { count, metadata, type Seen, struct, text } from "../../core/schema.ts";
import type { Part } from "../../core/system.ts";
import { type Cluster, failedWith } from "../ports.ts";
import { createReader } from "../read/reader.ts";

export const LEASE: Kind = {
  group: "coordination.k8s.io",
  version: "v1",
  kind: "Lease",
  plural: "leases",
  namespaced: true,
};
export const LEASE_NAMESPACE = "kube-system";
/** A renewal takes up to a second to be swept, and is asked for at each third. */
export const MIN_LEASE_SECONDS = 5;

export const POLICY_GROUP = "admissionregistration.k8s.io";
/** The preferred one first. */
export const POLICY_VERSIONS = ["v1", "v1beta1"] as const;
export type PolicyVersion = (typeof POLICY_VERSIONS)[number];

export const ANNOTATIONS = {
  /** On a Lease, from the manifests: the one namespace that the policies cover. */
  covers: "kube-rollcall/covers-namespace",
  /** On a Lease, from its renewal: the one namespace that Rollcall watches. */
  watches: "kube-rollcall/watches-namespace",
  /** On a Lease, from its renewal: the objects that are not held, each as `letGoEntry` gives it. */
  letGo: "kube-rollcall/let-go",
  /** On a policy: the fields and conditions that it holds, with commas between. */
  holds: "kube-rollcall/holds",
} as const;

const leaseSchema = z.object({ metadata, spec: struct({ renewTime: text, leaseDurationSeconds: count }) });
export type TakeoverLease = Seen<z.output<typeof leaseSchema>>;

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

export function canTakeOver({ handOver }: Part): boolean {
  return handOver.by === "policy";
}

export function leaseName(part: string): Required<Name> {
  return { namespace: LEASE_NAMESPACE, name: `rollcall-${part}` };
}

/** Also the name of its binding. */
export function policyName(part: string, { kind }: Owned): string {
  return `rollcall-${part}.${kind.plural}`;
}

/** With a comma at each end, so that a policy can look for a whole entry without splitting the list. */
export function letGoEntry(kind: string, { namespace = "", name }: Name): string {
  return `,${kind}/${namespace}/${name},`;
}

/** The right to read a Lease comes with its manifests, so a refusal means that there is none. */
export function readTakeoverLease(cluster: Cluster, part: string): Promise<TakeoverLease | undefined> {
  return createReader(cluster)
    .get(LEASE, leaseSchema, leaseName(part), { optional: true })
    .catch((error) => {
      if (!failedWith(error, "Forbidden")) throw error;
      return undefined;
    });
}

/** Epoch milliseconds. Undefined for a Lease that has never been renewed. */
export function expiryOf({ spec }: TakeoverLease): number | undefined {
  return spec.renewTime ? Date.parse(spec.renewTime) + spec.leaseDurationSeconds * 1000 : undefined;
}
