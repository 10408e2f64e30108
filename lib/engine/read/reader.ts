import { groupKindOf, type Kind, pathOf } from "../../core/objects.ts";
import { parseObject, type Seen } from "../../core/schema.ts";
import type { ObjectReader, ReadOptions } from "../../core/system.ts";
import { upsert } from "../../core/values.ts";
import { type Cluster, failedWith } from "../ports.ts";

/** Reads through the cluster and parses what comes back. */
export function createReader(cluster: Cluster): ObjectReader {
  const reader: ObjectReader = {
    async get(kind, schema, name, options = {}) {
      const raw = await cluster.get(kind, name, options).catch((error) => unlessOptional(error, options, undefined));
      return raw && parseObject(schema, raw);
    },
    async list(kind, schema, query) {
      const objects: Seen<ReturnType<typeof schema.parse>>[] = [];
      await reader.scan(kind, schema, query, (object) => objects.push(object));
      return objects;
    },
    scan(kind, schema, query, visit) {
      const list = (notOlderThan: string | undefined): Promise<string> =>
        cluster.list(kind, { ...query, notOlderThan }, (raw) => visit(parseObject(schema, raw)));
      return list(query.notOlderThan)
        .catch((error) => {
          // After an etcd restore a remembered version lies in the future. Nothing has been visited yet.
          if (query.notOlderThan && failedWith(error, "VersionTooLarge")) return list(undefined);
          throw error;
        })
        .catch((error) => unlessOptional(error, query, ""));
    },
  };
  return reader;
}

/** A reader that keeps the answers to `get` and `list`, failures too, and repeats them after `reuseReads`. */
export function recordingReader(source: ObjectReader): { reader: ObjectReader; reuseReads(): void } {
  const answersBySchema = new Map<unknown, Map<string, Promise<unknown>>>();
  let reusing = false;
  function answer<T>(kind: Kind, schema: unknown, question: unknown[], read: () => Promise<T>): Promise<T> {
    const answers = upsert(answersBySchema, schema, () => new Map());
    const key = JSON.stringify([groupKindOf(kind), ...question]);
    if (!reusing) answers.delete(key);
    return upsert(answers, key, read) as Promise<T>;
  }
  return {
    reader: {
      get: (kind, schema, name, options) =>
        answer(kind, schema, [pathOf(name), options ?? {}], () => source.get(kind, schema, name, options)),
      // Each caller gets an array of its own, which it may sort.
      list: async (kind, schema, query) => [
        ...(await answer(kind, schema, [query], () => source.list(kind, schema, query))),
      ],
      scan: source.scan,
    },
    reuseReads() {
      reusing = true;
    },
  };
}

function unlessOptional<T>(error: unknown, { optional }: ReadOptions, nothing: T): T {
  if (optional && failedWith(error, "NotInstalled")) return nothing;
  throw error;
}
