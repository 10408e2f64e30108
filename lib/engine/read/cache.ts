// The one cache of what has been read from the API server. It has one rule: an answer serves a reader if it was
// requested late enough, or is known to be as new as the resourceVersion that the reader names.
import { LRUCache } from "lru-cache";
import { groupKindOf, isNewer, type Kind, type KubeObject, targetKey, targetTo } from "../../core/objects.ts";
import type { Change, Reduced } from "../../core/reader.ts";
import type { Clock, Cluster, ListOptions } from "../ports.ts";
import { ObjectTable } from "./object-table.ts";

/** A restored etcd gives resourceVersions out again, so they vouch for an answer only this long. */
const VERSION_TRUSTED_MS = 30_000;
/** An estimate, since measuring each would cost as much as the cache saves. */
const REDUCED_BYTES = 600;

export type Reducer<T = unknown> = (child: KubeObject) => T;

/** A list, or with a name a single object. */
export interface Request
  extends Pick<ListOptions, "namespace" | "selector" | "metadataOnly" | "namesOnly" | "heavy" | "unpaged"> {
  readonly kind: Kind;
  readonly name?: string;
}

export interface Answer {
  readonly table: ObjectTable;
  /** How many objects came. */
  readonly size: number;
  /** The list's, or the single object's. Empty if there is no such object. */
  readonly resourceVersion: string;
}

export interface Freshness {
  /** A value of `ReadCache.tick`. A request that was sent after it is as good as the reader's own. */
  readonly since: number;
  /** An earlier answer will also do if it is a list no older than this, or the object at this very version. */
  readonly version?: string | undefined;
}

/** An answer, and the tick at which it came. */
export interface Arrival {
  readonly answer: Answer;
  readonly tick: number;
}

/** One object as its parents need it, which is a fraction of its size. */
interface ReducedEntry {
  readonly keptAtMs: number;
  readonly version: string | undefined;
  readonly labels: Reduced<unknown>["labels"];
  readonly reducers: readonly Reducer[];
  readonly values: readonly unknown[];
}

interface RequestEntry {
  readonly sentTick: number;
  readonly sentAtMs: number;
  readonly arrival: Promise<Arrival>;
  answer?: Answer;
}

export function requestKey({ kind, namespace, name, selector = {}, metadataOnly, namesOnly }: Request): string {
  const form = namesOnly ? "names" : metadataOnly ? "metadata" : "whole";
  return JSON.stringify([groupKindOf(kind), (kind.namespaced && namespace) || "", name, selector, form]);
}

function answerOf(objects: readonly KubeObject[], resourceVersion: string): Answer {
  const table = new ObjectTable();
  for (const object of objects) table.set(object.metadata, object);
  return { table, size: objects.length, resourceVersion };
}

/** They are most of an object's metadata, and no rule reads them from a list of it. */
function withoutManagedFields({ metadata: { managedFields, ...metadata }, ...rest }: KubeObject): KubeObject {
  return { ...rest, metadata };
}

/** Makes one consistent read. */
export async function fetchAnswer(
  cluster: Pick<Cluster, "get" | "list">,
  { kind, name, ...query }: Request,
): Promise<Answer> {
  if (name !== undefined) {
    const object = await cluster.get(kind, { namespace: query.namespace, name }, { metadataOnly: query.metadataOnly });
    return answerOf(object ? [object] : [], object?.metadata.resourceVersion ?? "");
  }
  const objects: KubeObject[] = [];
  const keep = (object: KubeObject): number => objects.push(query.metadataOnly ? withoutManagedFields(object) : object);
  return answerOf(objects, await cluster.list(kind, query, keep));
}

export class ReadCache {
  readonly #entries: LRUCache<string, RequestEntry | ReducedEntry>;
  #tick = 0;

  /** `maxBytes` is of JSON. Without it nothing is evicted, which suits a command that needs all it has read. */
  constructor(
    private readonly fetch: (request: Request) => Promise<Answer>,
    private readonly clock: Pick<Clock, "now">,
    private readonly maxBytes?: number,
  ) {
    this.#entries = new LRUCache({ maxSize: maxBytes ?? Number.MAX_SAFE_INTEGER });
  }

  /** Counts requests and answers, which orders them without a clock. */
  get tick(): number {
    return this.#tick;
  }

  /** Joins a request that is in flight if it may serve. Its failure is then shared too. */
  async read(request: Request, { since, version }: Freshness): Promise<Arrival> {
    const key = requestKey(request);
    let tooOld: RequestEntry | undefined;
    // All who have waited for an answer that turns out too old share the next one.
    for (let entry = this.#request(key); entry && entry !== tooOld; entry = this.#request(key)) {
      if (entry.sentTick > since) return entry.arrival;
      if (!version || !this.#isRecent(entry.sentAtMs)) break;
      const earlier = await entry.arrival.catch(() => undefined);
      const found = earlier?.answer.resourceVersion ?? "";
      // After a restore an object's cached version may be higher than its present one, so it must match exactly.
      if (earlier && (request.name === undefined ? !isNewer(version, found) : version === found)) return earlier;
      tooOld = entry;
    }
    return this.#send(key, request);
  }

  /** Keeps an object that has been scanned, read or written, for the parents that the same change will wake. */
  keepReduced(kind: Kind, object: KubeObject, reducers: readonly Reducer[]): void {
    if (reducers.length === 0) return;
    const { resourceVersion: version, labels } = object.metadata;
    try {
      const entry = { keptAtMs: this.clock.now(), version, labels, reducers, values: reducers.map((by) => by(object)) };
      this.#entries.set(targetKey(targetTo(kind, object.metadata)), entry, { size: REDUCED_BYTES });
    } catch {
      // A malformed child fails the parents that read it, and not this pass.
    }
  }

  /** By the same rule as `read`, but it makes no request. */
  reduced<T>(change: Change, reducer: Reducer<T>): Reduced<T> | undefined {
    const entry = this.#entries.get(targetKey(change)) as ReducedEntry | undefined;
    if (entry?.version !== change.resourceVersion || !this.#isRecent(entry.keptAtMs)) return undefined;
    const index = entry.reducers.indexOf(reducer);
    return index < 0 ? undefined : { labels: entry.labels, value: entry.values[index] as T };
  }

  /** The answer that is at hand, however old. */
  peek(request: Request): Answer | undefined {
    return this.#request(requestKey(request))?.answer;
  }

  forget(request: Request): void {
    this.#entries.delete(requestKey(request));
  }

  clear(): void {
    this.#entries.clear();
  }

  #request(key: string): RequestEntry | undefined {
    return this.#entries.get(key) as RequestEntry | undefined;
  }

  #isRecent(atMs: number): boolean {
    return Math.abs(this.clock.now() - atMs) <= VERSION_TRUSTED_MS;
  }

  #send(key: string, request: Request): Promise<Arrival> {
    const sentTick = ++this.#tick;
    const arrival = this.fetch(request).then((answer) => {
      entry.answer = answer;
      if (this.#entries.peek(key) === entry) {
        // The size of an entry changes only when it is added anew.
        this.#entries.delete(key);
        this.#entries.set(key, entry, { size: key.length + this.#bytesOf(answer) });
      }
      return { answer, tick: ++this.#tick };
    });
    const entry: RequestEntry = { sentTick, sentAtMs: this.clock.now(), arrival };
    this.#entries.set(key, entry, { size: key.length });
    return arrival;
  }

  /**
   * Estimated from one object. A huge list counts as a quarter of the cache: were it not kept, every workload of a
   * large namespace would list all its pods.
   */
  #bytesOf({ table, size }: Answer): number {
    if (this.maxBytes === undefined || size === 0) return 0;
    return Math.min(JSON.stringify(table.first()).length * size, Math.floor(this.maxBytes / 4));
  }
}
