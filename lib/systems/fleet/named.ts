// Reads some objects of a namespace by name: with one list, unless the namespace is known to hold far more than those.
import { LRUCache } from "lru-cache";
import type { Kind, KubeObject } from "../../core/objects.ts";
import { PASS_START, type Query, type Reader } from "../../core/reader.ts";
import { ITEMS_PER_GET, readEach } from "./children.ts";
import { unparsed } from "./schemas.ts";

/** Below this a list is cheap in any case, whereas a GET of one of a few GitRepos may make the server read megabytes. */
const MANY = 100;

/** How many objects the last list gave, by kind and namespace. It decides what a read costs, never what it finds. */
const sizes = new LRUCache<string, number>({ max: 1_000 });

/** Those of them that exist. A kind that is not installed has none. */
export async function readNamed(
  reader: Reader,
  kind: Kind,
  names: ReadonlySet<string>,
  query: Pick<Query, "namespace" | "metadataOnly" | "namesOnly">,
  maxGets = 0,
): Promise<KubeObject[]> {
  const { namespace, metadataOnly = false } = query;
  const key = `${kind.kind} ${namespace}`;
  const size = sizes.get(key) ?? 0;
  if (names.size <= Math.max(maxGets, size < MANY ? 0 : size / ITEMS_PER_GET)) {
    const options = { metadataOnly, optional: true, notOlderThan: PASS_START };
    const found = await readEach([...names], (name) => reader.get(kind, unparsed, { namespace, name }, options));
    return found.flatMap((object) => object?.raw ?? []);
  }
  const all = await reader.list(kind, unparsed, { ...query, optional: true, heavy: true, notOlderThan: PASS_START });
  sizes.set(key, all.length);
  return all.map(({ raw }) => raw).filter(({ metadata }) => names.has(metadata.name));
}
