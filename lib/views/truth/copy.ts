// What a command reads of a cluster. It goes through the engine's cache, where any answer is new enough for a command,
// and replaces many narrow reads by a wide one.
import { narrow, SnapshotCluster } from "../../adapters/memory/snapshot-cluster.ts";
import { groupKindOf, type Kind, type KubeObject, type Name } from "../../core/objects.ts";
import { upsert } from "../../core/values.ts";
import { systemClock } from "../../engine/clock.ts";
import { type Cluster, failedWith, type ListOptions } from "../../engine/ports.ts";
import { type Answer, fetchAnswer, ReadCache, type Request, requestKey } from "../../engine/read/cache.ts";

export interface CopyOptions {
  /** The namespace in question, if only one is. */
  readonly namespace?: string | undefined;
  /** Only a few objects are in question, so what they need is cheaper to read piece by piece. */
  readonly isNarrow: boolean;
  onRead?(kind: Kind): void;
}

/** How many narrow reads of one kind are made before a single wide one takes their place. */
const NARROW_READS = { fewObjects: 20, oneNamespace: 3, everything: 0 };

function isBuiltIn({ group }: Kind): boolean {
  return !group.includes(".") || group.endsWith(".k8s.io");
}

export class Copy extends SnapshotCluster {
  /** A failed request fails again for everyone who needs it. */
  protected readonly cache = new ReadCache((request) => {
    this.options.onRead?.(request.kind);
    return this.fetch(request);
  }, systemClock);
  /** By the key of a wide request, those of the narrow ones that it could replace. */
  readonly #narrowReads = new Map<string, Set<string>>();
  readonly #served = new Map<string, Promise<boolean>>();

  constructor(
    protected readonly source: Cluster,
    private readonly options: CopyOptions,
  ) {
    super([]);
  }

  override serves(kind: Kind): Promise<boolean> {
    return upsert(this.#served, groupKindOf(kind), () => this.source.serves(kind));
  }

  override async get(kind: Kind, name: Name, options?: { metadataOnly?: boolean }): Promise<KubeObject | undefined> {
    // A registry may ask for a pull secret, which is used and not kept.
    if (groupKindOf(kind) === "Secret") return this.source.get(kind, name, options);
    const place = { namespace: kind.namespaced ? name.namespace : undefined, name: name.name };
    const object = (await this.#covering({ kind, ...place })).table.get(place);
    return object && narrow(object, options?.metadataOnly);
  }

  override async list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string> {
    if (options.versionOnly) return super.list(kind, options, visit);
    const { namespace, selector, heavy, metadataOnly = options.namesOnly } = options;
    const { table } = await this.#covering({ kind, namespace, selector, heavy, metadataOnly });
    this.visitAll(table, kind, options, visit);
    return "1";
  }

  protected fetch(request: Request): Promise<Answer> {
    return fetchAnswer(this.source, request);
  }

  /** The widest answer at hand that makes this request needless. */
  protected held(request: Request): Answer | undefined {
    const { kind, namespace } = request;
    return this.cache.peek({ kind }) ?? this.cache.peek({ kind, namespace }) ?? this.cache.peek(request);
  }

  /** Forgets all that has been read. */
  protected clear(): void {
    for (const map of [this.cache, this.#narrowReads, this.#served]) map.clear();
  }

  async #read(request: Request): Promise<Answer> {
    return (await this.cache.read(request, { since: 0 })).answer;
  }

  /** An answer that holds at least what `request` would fetch. */
  async #covering(request: Request): Promise<Answer> {
    const held = this.held(request);
    if (held) return held;
    const wide = this.#widened(request);
    try {
      if (wide) return await this.#read(wide);
    } catch (error) {
      if (!failedWith(error, "Forbidden")) throw error;
    }
    return this.#read(request);
  }

  /** The wide request that replaces this one, once narrow ones have become too many. */
  #widened(request: Request): Request | undefined {
    const { kind, namespace, metadataOnly } = request;
    // Most pods and ReplicaSets have nothing to do with Rollcall, so they are read a namespace at a time at most.
    const isNumerous = isBuiltIn(kind);
    if (isNumerous && (metadataOnly || !namespace)) return undefined;
    const wide = isNumerous || namespace === this.options.namespace ? { kind, namespace } : { kind };
    const scope = this.options.isNarrow
      ? "fewObjects"
      : isNumerous || this.options.namespace
        ? "oneNamespace"
        : "everything";
    const made = upsert(this.#narrowReads, requestKey(wide), () => new Set());
    if (made.size <= NARROW_READS[scope]) made.add(requestKey(request));
    return made.size > NARROW_READS[scope] ? wide : undefined;
  }
}
