// A copy that is kept up to date, for those who judge again and again. Lists are watched. Single objects, and lists
// that cannot be watched, are read again.
import { groupKindOf, type Kind } from "../../core/objects.ts";
import { type Clock, type Cluster, failedWith, type WatchEvent } from "../../engine/ports.ts";
import type { Answer, Request } from "../../engine/read/cache.ts";
import { childOf } from "../../engine/signals.ts";
import { followKind } from "../../engine/watcher/stream.ts";
import { Copy, type CopyOptions } from "./copy.ts";

/** A list that cannot be watched is repeated at 200 objects a second, and at least twice a minute. */
const POLL_MS_PER_OBJECT = 5;
const MIN_POLL_MS = 900;
const MAX_POLL_MS = 30_000;

export interface FollowOptions extends CopyOptions {
  onChange?(): void;
  onWatchFailed?(kind: Kind, error: unknown): void;
}

interface Read {
  readonly request: Request;
  /** Absent if the request failed. */
  answer?: Answer;
  /** When it is made again, unless it is watched. */
  dueAt: number;
  watch: "not yet" | "open" | "failed";
}

export class FollowedCopy extends Copy {
  readonly #reads = new Set<Read>();
  readonly #unwatchable = new Set<string>();
  #watches: AbortController;
  #hasChanged = false;
  #lastWatched: Request | undefined;

  constructor(
    source: Cluster,
    private readonly following: FollowOptions,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
  ) {
    super(source, following);
    this.#watches = childOf(signal);
  }

  /** Nothing is held, so all that is read next comes straight from the cluster. */
  get isEmpty(): boolean {
    return this.#reads.size === 0;
  }

  /** An event has come since the last `refresh`. */
  get hasChanged(): boolean {
    return this.#hasChanged;
  }

  /** Makes the smallest request that needs the server's storage, since a quiet watch looks just like a dead one. */
  async probe(signal: AbortSignal): Promise<void> {
    const request = this.#lastWatched;
    if (!request) return;
    await this.source.list(request.kind, { namespace: request.namespace, versionOnly: true, signal }, () => undefined);
  }

  /** Starts to watch the lists that have been read since the last call. */
  follow(): void {
    for (const read of this.#reads) {
      const { request, answer, watch } = read;
      const isWatchable = request.name === undefined && !this.#unwatchable.has(groupKindOf(request.kind));
      if (answer && isWatchable && watch === "not yet") void this.#watch(read, answer);
    }
  }

  /** Repeats the reads that are due. Resolves to whether anything may have changed since the last call. */
  async refresh(): Promise<boolean> {
    for (const read of this.#reads) {
      const { request, answer, watch, dueAt } = read;
      if (watch === "open" || dueAt > this.clock.now()) continue;
      read.dueAt = this.clock.now() + MIN_POLL_MS;
      const isNeededObject = answer && request.name !== undefined && this.held(request) === answer;
      if (isNeededObject && (await super.fetch(request)).resourceVersion === answer.resourceVersion) continue;
      this.#reads.delete(read);
      this.cache.forget(request);
      this.#hasChanged = true;
    }
    const hasChanged = this.#hasChanged;
    this.#hasChanged = false;
    return hasChanged;
  }

  /** Ends the watches and forgets all that has been read. */
  renew(): void {
    this.#watches.abort();
    this.#watches = childOf(this.signal);
    this.#reads.clear();
    this.clear();
  }

  protected override async fetch(request: Request): Promise<Answer> {
    // A refused request is not worth repeating each second.
    const read: Read = { request, dueAt: this.clock.now() + MAX_POLL_MS, watch: "not yet" };
    this.#reads.add(read);
    read.answer = await super.fetch(request);
    read.dueAt = this.clock.now() + Math.min(MAX_POLL_MS, Math.max(MIN_POLL_MS, read.answer.size * POLL_MS_PER_OBJECT));
    return read.answer;
  }

  async #watch(read: Read, { table, resourceVersion }: Answer): Promise<void> {
    const { kind, namespace, selector, metadataOnly } = read.request;
    const { source: cluster, clock } = this;
    // The list is made again after any failure, which also tells the reader of an outage.
    const outages = {
      failed(_: string, error: unknown): never {
        throw error;
      },
      recovered: () => undefined,
    };
    const onEvent = (event: WatchEvent): void => {
      if (event.type === "BOOKMARK") return;
      table.set(event.object.metadata, event.type === "DELETED" ? undefined : event.object);
      this.#hasChanged = true;
      this.following.onChange?.();
    };
    read.watch = "open";
    this.#lastWatched = read.request;
    try {
      const scope = { namespace, selector, metadataOnly, resourceVersion };
      await followKind(kind, { ...scope, cluster, clock, outages, signal: this.#watches.signal }, onEvent);
    } catch (error) {
      read.watch = "failed";
      if (failedWith(error, "Forbidden")) this.#unwatchable.add(groupKindOf(kind));
      this.following.onWatchFailed?.(kind, error);
    }
  }
}
