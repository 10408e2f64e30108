import type * as z from "zod";
import type { Kind } from "../../core/objects.ts";
import type { ObjectReader, Query, ReadOptions } from "../../core/reader.ts";
import { parseObject, type Seen } from "../../core/schema.ts";
import { type Cluster, failedWith } from "../ports.ts";

type Lister = Pick<Cluster, "list">;

/** Reads through the cluster and parses what comes back. A `scan` goes to `uncached`, since it must keep nothing. */
export function createReader(cluster: Pick<Cluster, "get" | "list">, uncached: Lister = cluster): ObjectReader {
  return {
    async get(kind, schema, name, options = {}) {
      const raw = await cluster.get(kind, name, options).catch((error) => unlessOptional(error, options, undefined));
      return raw && parseObject(schema, raw);
    },
    async list(kind, schema, query) {
      const objects: Seen<ReturnType<typeof schema.parse>>[] = [];
      await visitAll(cluster, kind, schema, query, (object) => objects.push(object));
      return objects;
    },
    scan: (kind, schema, query, visit) => visitAll(uncached, kind, schema, query, visit),
  };
}

function visitAll<T extends object>(
  cluster: Lister,
  kind: Kind,
  schema: z.ZodType<T>,
  query: Query,
  visit: (object: Seen<T>) => void,
): Promise<string> {
  const list = (notOlderThan: string | undefined): Promise<string> =>
    cluster.list(kind, { ...query, notOlderThan }, (raw) => visit(parseObject(schema, raw)));
  return list(query.notOlderThan)
    .catch((error) => {
      // After an etcd restore a remembered version lies in the future. Nothing has been visited yet.
      if (query.notOlderThan && failedWith(error, "VersionTooLarge")) return list(undefined);
      throw error;
    })
    .catch((error) => unlessOptional(error, query, ""));
}

function unlessOptional<T>(error: unknown, { optional }: ReadOptions, nothing: T): T {
  if (optional && failedWith(error, "NotInstalled")) return nothing;
  throw error;
}
