// What a target's state remembers of each object that it writes, so that another writer's change can be told.

import { digestOf } from "../../core/digest.ts";
import { type KubeObject, keyOf, refOf } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import { upsert } from "../../core/values.ts";
import type { LastWrite, TargetState } from "../state/state.ts";
import { ourStamp } from "./managers.ts";
import { ownedValues } from "./owned.ts";

/** A run writes thousands of bindings; the contested ones stay among the latest. */
const REMEMBERED_WRITES = 20;

function writeKey(update: Update): string {
  const names = Object.keys({ ...update.fields, ...update.conditions });
  // A part may own different fields of one section in different passes; only like can be compared with like.
  return `${update.part} ${keyOf(refOf(update.object))} ${digestOf(`${update.section} ${names}`).slice(0, 6)}`;
}

/** A GitRepo's status can weigh megabytes, and a pass asks for its digest several times. */
const digests = new WeakMap<KubeObject, Map<string, string>>();

export function ownedDigest(object: KubeObject, update: Update): string {
  const known = digests.get(object) ?? new Map<string, string>();
  digests.set(object, known);
  return upsert(known, writeKey(update), () => digestOf(JSON.stringify(ownedValues(object, update))));
}

export function lastWriteOf(state: TargetState, object: KubeObject, update: Update): LastWrite | undefined {
  const last = state.wrote?.[writeKey(update)];
  return last?.uid === (object.metadata.uid ?? "") ? last : undefined;
}

export function amend(state: TargetState, object: KubeObject, update: Update, changes: Partial<LastWrite>): void {
  const key = writeKey(update);
  const last = lastWriteOf(state, object, update) ?? { uid: object.metadata.uid ?? "", stamp: "", contests: [] };
  const others = Object.entries(state.wrote ?? {}).filter(([other]) => other !== key);
  state.wrote = Object.fromEntries([...others.slice(1 - REMEMBERED_WRITES), [key, { ...last, ...changes }]]);
}

/** Whether someone else has changed the update's fields since we last wrote them, or found them right. */
export function isReplaced(state: TargetState, object: KubeObject, update: Update): boolean {
  const last = lastWriteOf(state, object, update);
  // A later stamp than we remember is a write of our own whose record was lost.
  return last?.digest !== undefined && ourStamp(object) <= last.stamp && last.digest !== ownedDigest(object, update);
}

/** `object` is the server's answer to the update, or a read that has found nothing to write. */
export function recordRight(state: TargetState, object: KubeObject, update: Update): void {
  if (update.uncontested) return;
  const { summary } = update;
  amend(state, object, update, {
    digest: ownedDigest(object, update),
    stamp: ourStamp(object),
    summary,
    stale: undefined,
  });
}
