// What the writer asks of a takeover: whether an object's fields are held against other writers.
import type { KubeObject } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import { sameValue } from "../../core/values.ts";
import { FIELD_MANAGER, ownedValues, patchFor } from "../pass/owned.ts";
import { type Cluster, failedWith } from "../ports.ts";
import { HOLD, type Hold, isAlive, letGoEntry } from "./hold.ts";
import { policyName, readTakeover } from "./policies.ts";

/** For how long `isHeld` reuses what it has read. */
export const HOLD_CACHE_MS = 1_000;

const caches = new WeakMap<Cluster, Map<string, { at: number; hold: Promise<Hold | undefined> }>>();

async function readHold(cluster: Cluster, update: Update): Promise<Hold | undefined> {
  return (await readTakeover(cluster, { name: update.part, owns: [update] }))?.hold;
}

function cachedHold(cluster: Cluster, update: Update, nowMs: number): Promise<Hold | undefined> {
  const cache = caches.get(cluster) ?? new Map();
  caches.set(cluster, cache);
  const key = policyName(update.part, update);
  const known = cache.get(key);
  if (known && Math.abs(nowMs - known.at) < HOLD_CACHE_MS) return known.hold;
  const hold = readHold(cluster, update);
  cache.set(key, { at: nowMs, hold });
  hold.catch(() => cache.delete(key));
  return hold;
}

/** Whether the part's Hold covers the object. It is cheap, and does not tell whether the server would hold this update. */
export async function isHeld(cluster: Cluster, update: Update, object: KubeObject, nowMs: number): Promise<boolean> {
  const hold = await cachedHold(cluster, update, nowMs);
  if (!isAlive(hold, nowMs)) return false;
  const { confirmed, namespaces } = hold.spec;
  // An object that is let go counts too: this pass is about to keep it true again.
  return confirmed && namespaces.every((namespace) => namespace === object.metadata.namespace);
}

/** Sends an update that changes something as a dry run of another writer, and sees whether the server undoes it. */
export async function isUndone(cluster: Cluster, update: Update, object: KubeObject): Promise<boolean> {
  const options = { dryRunAs: `${FIELD_MANAGER}-probe` };
  const answer = await cluster.patch(update.kind, object.metadata, patchFor(object, [update]), "status", options);
  return sameValue(ownedValues(answer, update), ownedValues(object, update));
}

/**
 * Whether the server would keep another writer from undoing this update, so that there is no one to yield to. It would
 * not where the two differ in news. An object that had been let go is held again at once, since the two writers would
 * fight until the next renewal.
 */
export async function holdObject(
  cluster: Cluster,
  update: Update,
  object: KubeObject,
  nowMs: number,
): Promise<boolean> {
  const hold = await readHold(cluster, update);
  if (!isAlive(hold, nowMs)) return false;
  const letGo = hold.spec.letGo.filter((entry) => entry !== letGoEntry(object.kind, object.metadata));
  try {
    if (letGo.length === hold.spec.letGo.length) return await isUndone(cluster, update, object);
    const { resourceVersion } = hold.metadata;
    await cluster.patch(HOLD, hold.metadata, { metadata: { resourceVersion }, spec: { letGo } });
    return true;
  } catch (error) {
    if (!failedWith(error, "Forbidden")) throw error;
    return false;
  }
}
