// What differs between two snapshots. Unlike in a status, `replicas: 0` here is not the same as no `replicas`.
import * as z from "zod";
import { groupKindOf, type KubeObject, pathOf, refOf } from "../../../core/objects.ts";
import { isFields } from "../../../core/values.ts";
import type { FieldChange, ResourceChange } from "./procedure.ts";

const SHOWN_CHARACTERS = 80;

/** Also finds a Secret inside an envelope or another wrapper, as an object or as text. */
const MENTIONS_SECRET = /kind\W{1,8}Secret\b/;

function shown(value: unknown): string | undefined {
  const json = value === undefined ? undefined : JSON.stringify(value);
  return json && json.length > SHOWN_CHARACTERS ? `${json.slice(0, SHOWN_CHARACTERS)}…` : json;
}

function* fieldChanges(from: unknown, to: unknown, path: readonly (string | number)[]): Iterable<FieldChange> {
  if (Array.isArray(from) && Array.isArray(to)) {
    for (let at = 0; at < Math.max(from.length, to.length); at++) yield* fieldChanges(from[at], to[at], [...path, at]);
  } else if (isFields(from) && isFields(to)) {
    const [before, after] = [new Map(Object.entries(from)), new Map(Object.entries(to))];
    for (const key of new Set([...before.keys(), ...after.keys()])) {
      yield* fieldChanges(before.get(key), after.get(key), [...path, key]);
    }
  } else if ((from ?? null) !== (to ?? null)) {
    // Null counts as absent: some servers add `creationTimestamp: null` to a manifest that they store.
    yield { path: z.core.toDotPath(path), from: shown(from), to: shown(to) };
  }
}

export function changesBetween(before: readonly KubeObject[], after: readonly KubeObject[]): ResourceChange[] {
  const keyOf = (manifest: KubeObject): string => `${groupKindOf(manifest)} ${pathOf(manifest.metadata)}`;
  const named = (change: ResourceChange["change"], manifest: KubeObject): ResourceChange => ({
    change,
    apiVersion: manifest.apiVersion,
    ...refOf(manifest),
  });
  const left = new Map(before.map((manifest) => [keyOf(manifest), manifest]));
  const changes = after.flatMap((manifest): ResourceChange[] => {
    const old = left.get(keyOf(manifest));
    left.delete(keyOf(manifest));
    if (!old) return [named("added", manifest)];
    const fields = [...fieldChanges(old, manifest, [])];
    if (fields.length === 0) return [];
    const secret = MENTIONS_SECRET.test(JSON.stringify([old, manifest]));
    return [{ ...named("changed", manifest), fields: secret ? fields.map(({ path }) => ({ path })) : fields }];
  });
  return [...changes, ...[...left.values()].map((manifest) => named("removed", manifest))];
}
