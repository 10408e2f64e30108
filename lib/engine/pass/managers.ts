// Who has written an object, from its managed fields. Removing a field leaves no trace there.
import type { KubeObject, ManagedFieldsEntry } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import { isFields, sortBy } from "../../core/values.ts";
import { FIELD_MANAGER } from "./owned.ts";

function byTime(entries: readonly ManagedFieldsEntry[]): ManagedFieldsEntry[] {
  return sortBy(entries, ({ time }) => time ?? "");
}

/** The server's time of our last change to the object. */
export function ourStamp({ metadata: { managedFields = [] } }: KubeObject): string {
  return byTime(managedFields.filter(({ manager }) => manager === FIELD_MANAGER)).at(-1)?.time ?? "";
}

function fieldsIn({ fieldsV1 }: ManagedFieldsEntry, { section }: Update): unknown {
  return section === "root" ? fieldsV1 : fieldsV1?.[`f:${section}`];
}

function otherWriters({ metadata: { managedFields = [] } }: KubeObject, update: Update): ManagedFieldsEntry[] {
  return byTime(managedFields.filter((entry) => entry.manager !== FIELD_MANAGER && fieldsIn(entry, update)));
}

/** The other managers that hold one of these fields of the update's section, the latest last. */
export function otherHolders(
  object: KubeObject,
  update: Update,
  names = Object.keys(update.fields ?? {}),
): ManagedFieldsEntry[] {
  return otherWriters(object, update).filter((entry) => {
    const fields = fieldsIn(entry, update);
    return isFields(fields) && names.some((name) => `f:${name}` in fields);
  });
}

/** The latest other manager of the section, preferring one that holds a field of ours. */
export function rivalOf(object: KubeObject, update: Update): string {
  const names = [...Object.keys(update.fields ?? {}), ...(update.conditions ? ["conditions"] : [])];
  const rival = otherHolders(object, update, names).at(-1) ?? otherWriters(object, update).at(-1);
  return rival?.manager ?? "an unnamed writer";
}
