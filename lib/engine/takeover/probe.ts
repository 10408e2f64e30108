// Whether an object is really held. The manifests do not tell: an API server may have stopped following the Leases
// (kubernetes/kubernetes#130887), and a policy cannot tell the time on an object without managedFields.
import type { KubeObject } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import { sameValue } from "../../core/values.ts";
import { FIELD_MANAGER, ownedValues, patchFor } from "../pass/owned.ts";
import { type Cluster, failedWith } from "../ports.ts";
import { ANNOTATIONS, expiryOf, LEASE, letGoEntry, readTakeoverLease } from "./hold.ts";

/** Sends an update that changes something as a dry run of another writer, and sees whether the server undoes it. */
export async function isUndone(cluster: Cluster, update: Update, object: KubeObject): Promise<boolean> {
  const options = { dryRunAs: `${FIELD_MANAGER}-probe` };
  const answer = await cluster.patch(update.kind, object.metadata, patchFor(object, [update]), "status", options);
  return sameValue(ownedValues(answer, update), ownedValues(object, update));
}

/** Whether the object is held, as far as the part's Lease tells. */
export async function isHeld(cluster: Cluster, update: Update, object: KubeObject, nowMs: number): Promise<boolean> {
  const lease = await readTakeoverLease(cluster, update.part);
  if (!lease || (expiryOf(lease) ?? 0) <= nowMs) return false;
  const covered = lease.metadata.annotations[ANNOTATIONS.covers];
  return !covered || covered === object.metadata.namespace;
}

/**
 * Whether a takeover keeps other writers off an object that is about to be written, so that there is no one to yield
 * to. One that had been let go is held again at once, since the two writers would fight until the next renewal.
 */
export async function holdObject(
  cluster: Cluster,
  update: Update,
  object: KubeObject,
  nowMs: number,
): Promise<boolean> {
  const lease = await readTakeoverLease(cluster, update.part);
  if (!lease || (expiryOf(lease) ?? 0) <= nowMs) return false;
  const { annotations, resourceVersion } = lease.metadata;
  const [letGo = "", entry] = [annotations[ANNOTATIONS.letGo], letGoEntry(object.kind, object.metadata)];
  try {
    if (!letGo.includes(entry)) return await isUndone(cluster, update, object);
    const metadata = { resourceVersion, annotations: { [ANNOTATIONS.letGo]: letGo.replace(entry, "") || null } };
    await cluster.patch(LEASE, lease.metadata, { metadata });
    return true;
  } catch (error) {
    if (!failedWith(error, "Forbidden")) throw error;
    return false;
  }
}
