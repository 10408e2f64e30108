// The server cannot filter by owner, so to find one target's children it lists a whole namespace. One such list of
// metadata therefore serves every target whose messages it is new enough for.
import { LRUCache } from "lru-cache";
import { groupKindOf, isNewer, type Kind, type KubeObject, newerVersion } from "../../core/objects.ts";
import type { Change, Indexer } from "../../core/system.ts";
import { upsert } from "../../core/values.ts";
import type { Message } from "../message.ts";
import type { Clock, Cluster, ListOptions } from "../ports.ts";

/** After an etcd restore a kept list's version lies in the future, and would be new enough for ever. */
const MAX_AGE_MS = 30_000;
const KEPT_LISTS = 32;

/** A resourceVersion for each of some kinds. */
export type Versions = Record<string, string>;

export function newerVersions(a: Versions | undefined, b: Versions): Versions {
  const both = Object.entries(b).map(([kind, version]) => [kind, newerVersion(version, a?.[kind] ?? "")]);
  return { ...a, ...Object.fromEntries(both) };
}

/**
 * The oldest lists that a pass may use, given those that the target's last pass used. A kind that is absent needs a
 * list made during the pass.
 */
export function oldestUsable(used: Versions | undefined, messages: readonly Message[]): Versions {
  if (messages.some(({ rebuild, asOf }) => rebuild && !asOf)) return {};
  return messages.reduce((floors, { asOf = {} }) => newerVersions(floors, asOf), { ...used });
}

interface Listing {
  readonly version: string;
  readonly objects: readonly KubeObject[];
  readonly indexes: Map<Indexer, Map<string, KubeObject[]>>;
}

interface Sent {
  readonly serial: number;
  readonly atMs: number;
  readonly answer: Promise<Listing>;
}

async function listAll(cluster: Cluster, kind: Kind, namespace: string | undefined): Promise<Listing> {
  const objects: KubeObject[] = [];
  const version = await cluster.list(kind, { namespace, metadataOnly: true }, (object) => {
    const { managedFields, ...metadata } = object.metadata;
    objects.push({ ...object, metadata });
  });
  return { version, objects, indexes: new Map() };
}

function pick({ objects, indexes }: Listing, { by, keys }: NonNullable<ListOptions["indexed"]>): KubeObject[] {
  const index = upsert(indexes, by, () => {
    const byKey = new Map<string, KubeObject[]>();
    for (const object of objects) for (const key of by(object.metadata)) upsert(byKey, key, () => []).push(object);
    return byKey;
  });
  return [...new Set(keys.flatMap((key) => index.get(key) ?? []))];
}

/** A child that the list names already may have changed since: only a newcomer needs a newer list. */
function accountsFor(version: string, named: readonly KubeObject[], changes: readonly Change[]): boolean {
  const names = new Set(named.map(({ metadata }) => metadata.name));
  return changes.every(({ name, resourceVersion }) => names.has(name) || !isNewer(resourceVersion, version));
}

/**
 * Returns a function that gives `Cluster.list` as one look at a target should see it. Call that as the look begins,
 * with the result of `oldestUsable`, in which it then notes the version of each list that it uses.
 */
export function sharingIndexedLists(
  cluster: Cluster,
  clock: Clock,
  otherwise: Cluster["list"],
): (floors: Versions, changed: readonly Change[]) => Cluster["list"] {
  const lists = new LRUCache<string, Sent>({ max: KEPT_LISTS });
  let sent = 0;

  async function listing(
    kind: Kind,
    namespace: string | undefined,
    sentBefore: number,
    isUsable: (older: Listing) => boolean,
  ): Promise<Listing> {
    const key = `${groupKindOf(kind)} ${namespace}`;
    let tried: Sent | undefined;
    // Whoever waits for a list that turns out too old shares the next one.
    for (let latest = lists.get(key); latest && latest !== tried; latest = lists.get(key)) {
      if (latest.serial > sentBefore) return latest.answer;
      tried = latest;
      if (Math.abs(clock.now() - latest.atMs) > MAX_AGE_MS) break;
      const older = await latest.answer.catch(() => undefined);
      if (older && isUsable(older)) return older;
    }
    const answer = listAll(cluster, kind, namespace);
    lists.set(key, { serial: ++sent, atMs: clock.now(), answer });
    return answer;
  }

  return (floors, changed) => {
    const sentBefore = sent;
    return async (kind, { indexed, ...options }, visit) => {
      if (!indexed || !options.metadataOnly || options.selector) return otherwise(kind, options, visit);
      const floor = floors[kind.kind];
      const changes = changed.filter((change) => change.kind === kind.kind);
      const found = await listing(
        kind,
        options.namespace,
        sentBefore,
        (older) =>
          floor !== undefined &&
          !isNewer(floor, older.version) &&
          accountsFor(older.version, pick(older, indexed), changes),
      );
      floors[kind.kind] = found.version;
      for (const object of pick(found, indexed)) visit(object);
      return found.version;
    };
  };
}
