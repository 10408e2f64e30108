// Lets the passes that run side by side in one worker share their reads. Nothing that a pass is given is older than
// its messages allow, so the functions stay stateless.
import { LRUCache } from "lru-cache";
import { groupKindOf, type KubeObject, pathOf } from "../../core/objects.ts";
import type { Change } from "../../core/system.ts";
import type { Clock, Cluster } from "../ports.ts";
import { sharingIndexedLists, type Versions } from "./indexed-lists.ts";
import { mergingLists } from "./merged-lists.ts";

/** Passes ask for the same thing at nearly the same time, so a few are enough. */
const REMEMBERED_READS = 64;

/** Returns a function that gives the cluster as one look at a target should see it. Call that as the look begins. */
export function sharingReads(
  cluster: Cluster,
  clock: Clock,
): (floors?: Versions, changed?: readonly Change[]) => Cluster {
  const listFor = sharingIndexedLists(cluster, clock, mergingLists(cluster, clock));
  const reads = new LRUCache<string, { serial: number; answer: Promise<unknown> }>({ max: REMEMBERED_READS });
  let sent = 0;

  return (floors = {}, changed = []) => {
    const sentBefore = sent;
    const list = listFor(floors, changed);
    /** A request that was sent after this look began is as good as its own. */
    function share<T>(key: string, read: () => Promise<T>): Promise<T> {
      const known = reads.get(key);
      if (known && known.serial > sentBefore) return known.answer as Promise<T>;
      const answer = read();
      reads.set(key, { serial: ++sent, answer });
      return answer;
    }
    return {
      serves: (...args) => cluster.serves(...args),
      watch: (...args) => cluster.watch(...args),
      patch: (...args) => cluster.patch(...args),
      create: (...args) => cluster.create(...args),
      delete: (...args) => cluster.delete(...args),
      list(kind, options, visit) {
        if (!options.namesOnly) return list(kind, options, visit);
        const names = share(JSON.stringify([groupKindOf(kind), options]), async () => {
          const objects: KubeObject[] = [];
          return { objects, version: await list(kind, options, (object) => objects.push(object)) };
        });
        return names.then(({ objects, version }) => {
          for (const object of objects) visit(object);
          return version;
        });
      },
      get(kind, name, options) {
        if (!options?.shared) return cluster.get(kind, name, options);
        const key = `${groupKindOf(kind)} ${pathOf(name)} ${options.metadataOnly === true}`;
        return share(key, () => cluster.get(kind, name, options));
      },
    };
  };
}
