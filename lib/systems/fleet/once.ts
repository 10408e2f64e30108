// What several parents, or a reconciler and its judge, would each work out alike is worked out once.

import type { Kind, KubeObject, ObjectMeta } from "../../core/objects.ts";
import type { Reader } from "../../core/reader.ts";
import { upsert } from "../../core/values.ts";
import { unparsed } from "./schemas.ts";

/** Objects are never changed in place, so one that several parents read is reduced once. */
export function oncePerObject<T>(reduce: (raw: KubeObject) => T): (raw: KubeObject) => T {
  const known = new WeakMap<KubeObject, T>();
  return (raw) => {
    let entry = known.get(raw);
    if (entry === undefined) {
      entry = reduce(raw);
      known.set(raw, entry);
    }
    return entry;
  };
}

const answers = new WeakMap<Reader, Map<string, Promise<unknown>>>();

/** A reader stands for one moment: whoever wants to look again takes a new one. */
export function oncePerReader<T>(reader: Reader, question: string, read: () => Promise<T>): Promise<T> {
  const known = answers.get(reader) ?? new Map<string, Promise<unknown>>();
  answers.set(reader, known);
  return upsert(known, question, read) as Promise<T>;
}

/** A whole list, kept for all who are judged through this reader. Each kind is looked up by one sort of key. */
export function indexedList(
  reader: Reader,
  kind: Kind,
  namespace: string | undefined,
  keyOf: (metadata: ObjectMeta) => string,
): Promise<{ byKey: ReadonlyMap<string, KubeObject[]>; version: string }> {
  return oncePerReader(reader, `list of ${kind.kind} ${namespace}`, async () => {
    const byKey = new Map<string, KubeObject[]>();
    const version = await reader.scan(kind, unparsed, { namespace, heavy: true, optional: true }, ({ raw }) =>
      upsert(byKey, keyOf(raw.metadata), () => []).push(raw),
    );
    return { byKey, version };
  });
}
