// Tries a takeover with a dry run. The manifests do not tell whether it works: an API server takes up to 30 s to learn
// of the Hold's CRD, and every failure of a policy lets the write through.
import type { Fields, KubeObject } from "../../core/objects.ts";
import type { Owned } from "../../core/ownership.ts";
import type { Update } from "../../core/plan.ts";
import type { Part } from "../../core/system.ts";
import { isFields, sameValue } from "../../core/values.ts";
import { type Cluster, failedWith } from "../ports.ts";
import { type Hold, letGoEntry } from "./hold.ts";
import { isUndone } from "./probe.ts";

/** One object that is held shows that the server acts on the Hold. Some may have nothing to try. */
const TRIED_OBJECTS = 5;

/** A value of the same shape that differs in every number and text, except at the paths in `kept`. */
function altered(value: unknown, path: string, kept: readonly string[]): unknown {
  if (kept.includes(path)) return value;
  if (typeof value === "number") return value + 1;
  if (typeof value === "string") return `${value}x`;
  if (Array.isArray(value)) return value.map((item, index) => altered(item, `${path}.${index}`, kept));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, altered(item, `${path}.${key}`, kept)]));
}

function reportsFailure({ conditions }: Fields, { upstreamFailure }: Owned): boolean {
  if (!upstreamFailure || !Array.isArray(conditions)) return false;
  const { status, reason, message } = conditions.find((item) => item?.type === upstreamFailure.condition) ?? {};
  const isRollup = String(message).includes(upstreamFailure.unlessMessageHas);
  return status === "False" && reason === upstreamFailure.reason && !isRollup;
}

/** One field with a change that is no news, and so must be held. */
function rewording({ status }: KubeObject, owned: Owned): Fields | undefined {
  if (!isFields(status) || reportsFailure(status, owned)) return undefined;
  const { counts = [], texts = [], lists = [] } = owned.news ?? {};
  const kept = [...counts, ...texts, ...lists];
  for (const field of owned.fields) {
    const value = altered(status[field] ?? owned.sample?.[field], field, kept);
    if (!sameValue(value, status[field])) return { [field]: value };
  }
  return undefined;
}

/** False if the server would store another writer's change of wording. Undefined if there is nothing to try it on. */
export async function serverHolds(
  cluster: Cluster,
  { name: part, owns }: Part,
  { spec }: Hold,
): Promise<boolean | undefined> {
  const owned = owns.find(({ homeAnnotation }) => !homeAnnotation);
  if (!owned) return undefined;
  const { kind } = owned;
  const candidates: KubeObject[] = [];
  await cluster.list(kind, { namespace: spec.namespaces[0], metadataOnly: true }, (object) => {
    const { deletionTimestamp, managedFields } = object.metadata;
    if (deletionTimestamp || !managedFields || candidates.length === TRIED_OBJECTS) return;
    if (!spec.letGo.includes(letGoEntry(kind.kind, object.metadata))) candidates.push(object);
  });

  let holds: boolean | undefined;
  for (const { metadata } of candidates) {
    const object = await cluster.get(kind, metadata);
    const fields = object && rewording(object, owned);
    if (!object || !fields) continue;
    const update: Update = { verb: "update", section: "status", part, kind, object, fields };
    try {
      if (await isUndone(cluster, update, object)) return true;
    } catch (error) {
      if (failedWith(error, "Conflict")) continue;
      // Validation comes after the policy, so it has seen the altered value.
      if (!failedWith(error, "Refused")) throw error;
    }
    holds = false;
  }
  return holds;
}
