// What one pass reads. This file only says how new each answer must be; the cache decides whether it has one.
import { groupKindOf, isNewer, type Kind, type KubeObject, type Name, newerVersion } from "../../core/objects.ts";
import type { Change, ReadOptions } from "../../core/reader.ts";
import type { Versions } from "../message.ts";
import type { Cluster, ListOptions } from "../ports.ts";
import type { Answer, ReadCache, Request } from "./cache.ts";

export class PassReads implements Pick<Cluster, "get" | "list"> {
  /** By kind, the version of the shared list that was used last, by this pass or the one before. */
  readonly listed: Versions;
  /** When the latest answer came. Later reads must not be older, since rules rely on the order of their reads. */
  #latestTick: number;
  readonly #targetTick: number;
  readonly #kindsListed = new Set<string>();

  /** Make it right after the target has been read. */
  constructor(
    private readonly cache: ReadCache,
    private readonly source: Pick<Cluster, "get">,
    private readonly startTick: number,
    private readonly changed: readonly Change[],
    listed: Versions,
  ) {
    this.#targetTick = cache.tick;
    this.#latestTick = cache.tick;
    this.listed = { ...listed };
  }

  /** Whether this pass has listed each kind of these changes, and so knows of their siblings' changes too. */
  hasListed(changes: readonly Change[]): boolean {
    return changes.length > 0 && changes.every((change) => this.#kindsListed.has(groupKindOf(change)));
  }

  /** Lets a judge repeat the reads of the plan without a request. */
  rewind(): void {
    this.#latestTick = this.#targetTick;
  }

  async get(kind: Kind, { namespace, name }: Name, options: ReadOptions = {}): Promise<KubeObject | undefined> {
    // A pull secret is used and not kept.
    if (groupKindOf(kind) === "Secret") return this.source.get(kind, { namespace, name }, options);
    const { metadataOnly, notOlderThan } = options;
    return (await this.#read({ kind, namespace, name, metadataOnly }, notOlderThan)).table.first();
  }

  async list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string> {
    const { namespace, selector, metadataOnly, namesOnly, heavy, unpaged, indexed, notOlderThan } = options;
    const request = { kind, namespace, selector, metadataOnly, namesOnly, heavy, unpaged };
    const isShared = indexed && metadataOnly && !selector;
    const answer = await (isShared ? this.#readShared(request, indexed) : this.#read(request, notOlderThan));
    if (!isShared) this.#kindsListed.add(groupKindOf(kind));
    for (const object of answer.table.select(undefined, undefined, indexed)) visit(object);
    return answer.resourceVersion;
  }

  async #read(request: Request, version: string | undefined): Promise<Answer> {
    const since = version === undefined ? this.#latestTick : this.startTick;
    const { answer, tick } = await this.cache.read(request, { since, version });
    this.#latestTick = Math.max(this.#latestTick, tick);
    return answer;
  }

  /**
   * The server cannot filter by owner, so one list of a namespace's metadata names the children of all its targets.
   * Only a changed child that the list lacks calls for a newer one.
   */
  async #readShared(request: Request, indexed: ListOptions["indexed"]): Promise<Answer> {
    const kind = groupKindOf(request.kind);
    const first = await this.#read(request, this.listed[kind] ?? "");
    const named = new Set(first.table.select(undefined, undefined, indexed).map(({ metadata }) => metadata.name));
    const needed = this.changed
      .filter((change) => groupKindOf(change) === kind && !named.has(change.name))
      .reduce((version, change) => newerVersion(version, change.resourceVersion), "");
    const answer = isNewer(needed, first.resourceVersion) ? await this.#read(request, needed) : first;
    this.listed[kind] = answer.resourceVersion;
    return answer;
  }
}
