// Finds the ReplicaSets, revisions and pods that a workload owns.
import type * as z from "zod";
import type { Link } from "../../core/links.ts";
import { type Kind, type ObjectMeta, pathOf } from "../../core/objects.ts";
import type { Indexer, ObjectReader } from "../../core/reader.ts";
import { type Metadata, metadata, metadataOnly, type Seen } from "../../core/schema.ts";
import { upsert } from "../../core/values.ts";
import {
  CONTROLLER_REVISION,
  type ControllerRevision,
  controllerRevision,
  DAEMON_SET,
  DEPLOYMENT,
  POD,
  type Pod,
  pod,
  REPLICA_SET,
  type ReplicaSet,
  replicaSet,
  type Workload,
} from "./kinds.ts";

export interface Children {
  readonly replicaSets: readonly Seen<ReplicaSet>[];
  readonly revisions: readonly ControllerRevision[];
  readonly pods: readonly Seen<Pod>[];
  /** They count for nothing, but may tell why others are missing. */
  readonly failedPods: readonly Seen<Pod>[];
}

export type Owner = Metadata["ownerReferences"][number];

export function controllerOf({ ownerReferences }: Metadata): Owner | undefined {
  return ownerReferences.find((owner) => owner.controller);
}

/** The Deployment that a pod's ReplicaSet is named after. */
function namedAfter(owner: Pick<Owner, "kind" | "name">, labels: ObjectMeta["labels"]): string | undefined {
  const suffix = `-${labels?.["pod-template-hash"]}`;
  return owner.kind === REPLICA_SET.kind && owner.name.endsWith(suffix)
    ? owner.name.slice(0, -suffix.length)
    : undefined;
}

/** The key of an object whose owner cannot be told. Every workload asks for it, and then fails on its schema. */
const MALFORMED = "malformed owner";

export function namesakeKey(deployment: string): string {
  return `${DEPLOYMENT.kind} ${deployment}`;
}

/** By the uid of its controller, and a pod also by the Deployment that it seems to belong to. */
const byOwner: Indexer = ({ ownerReferences, labels }) => {
  const owners = metadata.shape.ownerReferences.safeParse(ownerReferences).data;
  if (!owners) return [MALFORMED];
  const owner = owners.find(({ controller }) => controller);
  const deployment = owner && namedAfter(owner, labels);
  return owner ? [owner.uid, ...(deployment ? [namesakeKey(deployment)] : [])] : [];
};

/** Owners and their children share a namespace. */
export function within({ namespace }: ObjectMeta, keys: readonly string[]): string[] {
  return keys.map((name) => pathOf({ namespace, name }));
}

export const OWNED: Link = {
  childKeys: ({ metadata }) => within(metadata, byOwner(metadata)),
  parentKeys: ({ kind, metadata }) =>
    within(metadata, [metadata.uid ?? "", ...(kind === DEPLOYMENT.kind ? [namesakeKey(metadata.name)] : [])]),
  index: byOwner,
};

/**
 * Ownership decides what belongs to a workload, and the server cannot filter by it. The workload's selector finds all
 * but those that have lost their labels. A list of the namespace's metadata, which workloads share, names the rest.
 */
async function listOwned<T extends { metadata: Metadata }>(
  { metadata: { namespace }, spec: { selector } }: Workload,
  reader: ObjectReader,
  { kind, schema }: { kind: Kind; schema: z.ZodType<T> },
  keys: readonly string[],
): Promise<Seen<T>[]> {
  const wanted = new Set(keys);
  const isWanted = ({ raw }: Seen<object>): boolean => byOwner(raw.metadata).some((key) => wanted.has(key));
  const query = { namespace, indexed: { by: byOwner, keys: [...keys, MALFORMED] } };
  const named = await reader.list(kind, metadataOnly, { ...query, metadataOnly: true });
  const found = await reader.list(kind, schema, { ...query, selector, heavy: true });
  const foundNames = new Set(found.map(({ metadata }) => metadata.name));
  const missed = named.filter((object) => isWanted(object) && !foundNames.has(object.metadata.name));
  for (const { metadata } of missed) {
    const object = await reader.get(kind, schema, metadata);
    if (object) found.push(object);
  }
  return found.filter(isWanted);
}

const PODS = { kind: POD, schema: pod };

async function deploymentPods(
  workload: Workload,
  sets: readonly ReplicaSet[],
  reader: ObjectReader,
): Promise<Seen<Pod>[]> {
  const { namespace, name, uid } = workload.metadata;
  const ours = new Set(sets.map(({ metadata }) => metadata.uid));
  const candidates = await listOwned(workload, reader, PODS, [...ours, namesakeKey(name)]);
  // A ReplicaSet can be deleted before its pods have terminated. Only its name then tells whose they are.
  const isForeign = async (owner: Owner): Promise<boolean> => {
    const set = await reader.get(REPLICA_SET, metadataOnly, { namespace, name: owner.name }, { metadataOnly: true });
    return set?.metadata.uid === owner.uid && controllerOf(set.metadata)?.uid !== uid;
  };
  const foreign = new Map<string, Promise<boolean>>();
  const pods: Seen<Pod>[] = [];
  for (const candidate of candidates) {
    const owner = controllerOf(candidate.metadata);
    if (owner?.kind !== REPLICA_SET.kind) continue;
    if (ours.has(owner.uid) || !(await upsert(foreign, owner.uid, () => isForeign(owner)))) pods.push(candidate);
  }
  return pods;
}

export async function gatherChildren(workload: Workload, reader: ObjectReader): Promise<Children> {
  const own = [workload.metadata.uid];
  const isDeployment = workload.kind === DEPLOYMENT.kind;
  const replicaSets = isDeployment
    ? await listOwned(workload, reader, { kind: REPLICA_SET, schema: replicaSet }, own)
    : [];
  const revisions =
    workload.kind === DAEMON_SET.kind
      ? await listOwned(workload, reader, { kind: CONTROLLER_REVISION, schema: controllerRevision }, own)
      : [];
  const pods = await (isDeployment
    ? deploymentPods(workload, replicaSets, reader)
    : listOwned(workload, reader, PODS, own));
  return {
    replicaSets,
    revisions,
    pods: pods.filter(({ status }) => status.phase !== "Failed" && status.phase !== "Succeeded"),
    failedPods: pods.filter(({ status }) => status.phase === "Failed"),
  };
}
