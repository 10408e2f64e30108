// The owned fields of an update: what they hold now, and the patch that sets them.

import type { Fields, KubeObject } from "../../core/objects.ts";
import { sameKind } from "../../core/objects.ts";
import { ownedNames } from "../../core/ownership.ts";
import type { Update } from "../../core/plan.ts";
import type { Part } from "../../core/system.ts";
import { isFields, mergePatchBetween, sameValue } from "../../core/values.ts";

export const FIELD_MANAGER = "rollcall";

function sectionOf(object: KubeObject, { section }: Update): Fields {
  const value = section === "root" ? object : object[section];
  return isFields(value) ? value : {};
}

function conditionsIn(section: Fields): Fields[] {
  return Array.isArray(section.conditions) ? section.conditions : [];
}

/** What `object` holds in the places that `update` owns, by name. */
export function ownedValues(object: KubeObject, update: Update): Fields {
  const section = sectionOf(object, update);
  const conditions = conditionsIn(section);
  return Object.fromEntries([
    ...Object.keys(update.fields ?? {}).map((name) => [name, section[name]]),
    ...Object.keys(update.conditions ?? {}).map((type) => [type, conditions.find((item) => item?.type === type)]),
  ]);
}

/** The owned fields and condition types that `update` would really change. */
export function changedNames(object: KubeObject, update: Update): string[] {
  const stored = ownedValues(object, update);
  const wanted: Fields = { ...update.fields, ...update.conditions };
  return Object.keys(wanted).filter((name) => !sameValue(stored[name], wanted[name]));
}

/** Throws if a status update goes beyond what its part declares that it owns: no policy would hold that field. */
export function checkOwnership(parts: readonly Part[], update: Update): void {
  if (update.section !== "status") return;
  const owned = parts.find(({ name }) => name === update.part)?.owns.find(({ kind }) => sameKind(kind, update.kind));
  const declared = owned ? ownedNames(owned) : [];
  const stray = Object.keys({ ...update.fields, ...update.conditions }).find((name) => !declared.includes(name));
  if (stray) throw new Error(`Part ${update.part} does not declare that it owns ${stray} of a ${update.kind.kind}.`);
}

/** One merge patch for updates of one section. Its resourceVersion makes it safe to send the whole condition list. */
export function patchFor(object: KubeObject, updates: readonly [Update, ...Update[]]): Fields {
  const before = sectionOf(object, updates[0]);
  const after: Fields = Object.assign({}, before, ...updates.map((update) => update.fields));
  for (const [type, wanted] of updates.flatMap((update) => Object.entries(update.conditions ?? {}))) {
    const list = conditionsIn(after);
    const index = list.findIndex((item) => item?.type === type);
    const rest = list.toSpliced(index < 0 ? list.length : index, 1, ...(wanted ? [wanted] : []));
    after.conditions = rest.length > 0 ? rest : undefined;
  }
  const changes = (mergePatchBetween(before, after) ?? {}) as Fields;
  const patch = updates[0].section === "root" ? changes : { [updates[0].section]: changes };
  const { uid, resourceVersion } = object.metadata;
  return { ...patch, metadata: { ...(patch.metadata as Fields | undefined), uid, resourceVersion } };
}
