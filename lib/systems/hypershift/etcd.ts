// A failed recovery of etcd. Its condition outlives the fault, so it counts only until etcd is whole again.
import * as z from "zod";
import { conditionCause } from "../../core/objections.ts";
import type { Kind } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { type Condition, count, findCondition, optional, struct } from "../../core/schema.ts";
import type { Read } from "../../core/system.ts";
import type { Cause } from "../../core/verdict.ts";
import type { Component } from "./kinds.ts";

const ETCD = "etcd";
const STATEFUL_SET: Kind = {
  group: "apps",
  version: "v1",
  kind: "StatefulSet",
  plural: "statefulsets",
  namespaced: true,
};
export const ETCD_READ: Read = { kind: STATEFUL_SET, verbs: ["get"], names: [ETCD], auxiliary: true };

const members = z.object({
  spec: struct({ replicas: optional(z.number()) }),
  status: struct({ readyReplicas: count }),
});

/** Why etcd cannot be taken for whole. A release without components has only the StatefulSet to tell. */
async function doubtOf(
  namespace: string,
  components: readonly Component[],
  reader: ObjectReader,
): Promise<string | undefined> {
  const conditions = components.find(({ metadata }) => metadata.name === ETCD)?.status.conditions;
  if (conditions) {
    const unmet = ["Available", "RolloutComplete"].find((type) => findCondition(conditions, type)?.status !== "True");
    return unmet && (findCondition(conditions, unmet)?.message || `component etcd is not ${unmet}`);
  }
  const set = await reader.get(STATEFUL_SET, members, { namespace, name: ETCD }).catch((error) => {
    if (error?.reason !== "Forbidden") throw error;
  });
  if (!set) return "nothing shows that etcd is whole again";
  const wanted = set.spec.replicas ?? 1;
  return set.status.readyReplicas < wanted ? `${set.status.readyReplicas} of ${wanted} members are ready` : undefined;
}

export async function failedRecovery(
  conditions: readonly Condition[],
  namespace: string,
  components: readonly Component[],
  reader: ObjectReader,
): Promise<Cause[]> {
  const recovery = findCondition(conditions, "EtcdRecoveryActive");
  if (recovery?.reason !== "EtcdRecoveryJobFailed") return [];
  const doubt = await doubtOf(namespace, components, reader);
  const cause = conditionCause("failed", "EtcdRecoveryFailed", recovery);
  return doubt ? [{ ...cause, message: `${cause.message} (${doubt})` }] : [];
}
