// What one worker's passes have lately read or written. A copy is only handed to a pass that names its very
// resourceVersion or digest, so a worker that has none reads more, and comes to the same result.
import { LRUCache } from "lru-cache";
import { type KubeObject, keyOf, type Ref, refOf } from "../../core/objects.ts";
import type { Change, RecentObjects } from "../../core/system.ts";
import { digestOf } from "../digest.ts";
import type { Clock } from "../ports.ts";

/** Longer than any hold in the watcher. After an etcd restore the same versions are given out again. */
const MAX_AGE_MS = 30_000;
/** About as many as change during the longest hold. */
const KEPT_CHILDREN = 5_000;
const KEPT_TARGET_BYTES = 12_000_000;

interface Copy {
  readonly version: string | undefined;
  readonly atMs: number;
  /** Targets are held as JSON, which takes a third of the memory. */
  readonly content: KubeObject | Buffer;
}

function objectOf({ content }: Copy): KubeObject {
  return Buffer.isBuffer(content) ? JSON.parse(content.toString()) : content;
}

export class Recent implements RecentObjects {
  readonly #children = new LRUCache<string, Copy>({ max: KEPT_CHILDREN });
  readonly #targets = new LRUCache<string, Copy & { readonly digest: string }>({ maxSize: KEPT_TARGET_BYTES });

  constructor(private readonly clock: Pick<Clock, "now">) {}

  keep(object: KubeObject): void {
    this.#children.set(keyOf(refOf(object)), this.#copy(object, object));
  }

  /** Returns the copy's digest. Its version would not do: a restored etcd gives that to other content. */
  keepTarget(object: KubeObject): string {
    const json = Buffer.from(JSON.stringify(object));
    const digest = digestOf(json);
    this.#targets.set(keyOf(refOf(object)), { ...this.#copy(object, json), digest }, { size: json.length });
    return digest;
  }

  has(change: Change): boolean {
    return this.#fresh(change) !== undefined;
  }

  find(change: Change): KubeObject | undefined {
    const copy = this.#fresh(change);
    return copy && objectOf(copy);
  }

  /** However old it is, so the caller must prove that it still holds. */
  findTarget(target: Ref, digest: string): KubeObject | undefined {
    const copy = this.#targets.get(keyOf(target));
    return copy?.digest === digest ? objectOf(copy) : undefined;
  }

  #copy({ metadata }: KubeObject, content: Copy["content"]): Copy {
    return { version: metadata.resourceVersion, atMs: this.clock.now(), content };
  }

  #fresh(change: Change): Copy | undefined {
    const key = keyOf(change);
    return [this.#children.peek(key), this.#targets.peek(key)].find(
      (copy) => copy?.version === change.resourceVersion && Math.abs(this.clock.now() - copy.atMs) <= MAX_AGE_MS,
    );
  }
}
