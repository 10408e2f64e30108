// One system's watches, from a list until the next.
import { groupKindOf, isNewer, resourceOf, targetTo } from "../../core/objects.ts";
import { declarationsOf } from "../../core/system.ts";
import type { Watch } from "../../core/watches.ts";
import type { Versions } from "../message.ts";
import type { Outages } from "../outages.ts";
import {
  type Clock,
  type Cluster,
  ClusterError,
  failedWith,
  type Reporter,
  type WatchEvent,
  type WatchOptions,
} from "../ports.ts";
import { RESYNC_BATCH, resyncPauseMs } from "../priority.ts";
import type { Discovery } from "../read/discovery.ts";
import { childOf } from "../signals.ts";
import type { Position } from "./lease.ts";
import type { Outbox } from "./outbox.ts";
import { Router } from "./router.ts";
import { followKind } from "./stream.ts";

export interface SessionOptions {
  readonly cluster: Cluster;
  readonly clock: Clock;
  readonly report: Reporter;
  readonly outages: Outages;
  readonly outbox: Outbox;
  readonly namespace?: string | undefined;
  /** Infinity turns the periodic resync off. */
  readonly resyncMs: number;
  readonly signal: AbortSignal;
  /** Told after each list. The router goes on following the events. */
  onListed?(router: Pick<Router, "holds">): void;
}

/** Where a session starts: at saved cursors, or at the present with a rebuild that is sent at once or spread out. */
export type Start = { readonly from: "cursors"; readonly position: Position } | { readonly from: "gap" | "resync" };

export function scopeOf({ parts, watches }: Discovery, namespace: string | undefined): string {
  return [parts.map(({ name }) => name), watches.map(({ kind }) => groupKindOf(kind)), namespace ?? ""].join(" ");
}

export class Session {
  /** The auxiliary kinds that may not be listed, and are therefore not followed. */
  readonly refused: Watch[] = [];
  readonly #options: SessionOptions;
  readonly #watches: readonly Watch[];
  readonly #router: Router;
  readonly #controller: AbortController;
  /** For a kind whose index had to be built from the present, though it is followed from an older cursor. */
  readonly #indexedAt = new Map<Watch, string>();
  #position: Position;
  /** Whether this session's position is the one to save. */
  #publishing = false;

  constructor(options: SessionOptions, discovery: Discovery) {
    this.#options = options;
    this.#watches = discovery.watches;
    this.#router = new Router(declarationsOf(discovery.parts), options.namespace, options.report);
    this.#controller = childOf(options.signal);
    const resyncAt = Math.min(Number.MAX_SAFE_INTEGER, options.clock.now() + options.resyncMs);
    this.#position = { scope: scopeOf(discovery, options.namespace), cursors: {}, resyncAt };
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get followed(): Watch[] {
    return this.#watches.filter((watch) => !this.refused.includes(watch));
  }

  get resyncAt(): number {
    return this.#position.resyncAt;
  }

  /**
   * Builds the index, and resolves to the number of targets. To resume, it lists each kind as it was at its cursor:
   * a child that has changed parents since must still be routed to the old one.
   */
  async load(start: Start): Promise<number> {
    const saved = start.from === "cursors" ? start.position : undefined;
    const cursors: Record<string, string> = {};
    await Promise.all(
      this.#watches.map(async (watch) => {
        const cursor = saved?.cursors[groupKindOf(watch.kind)];
        const listed = await this.#list(watch, cursor).catch((error) => this.#doWithout(watch, error));
        if (listed === undefined) return;
        if (saved && !cursor) throw new ClusterError("Expired", `${resourceOf(watch.kind)} was not followed before.`);
        cursors[groupKindOf(watch.kind)] = listed;
      }),
    );
    const resyncAt = Math.min(this.resyncAt, saved?.resyncAt ?? Infinity);
    this.#position = { ...this.#position, cursors, resyncAt };
    this.#options.onListed?.(this.#router);
    return this.#router.targets().length;
  }

  /** Follows every kind until `close`. Rejects when one of them needs a new list. */
  async follow(start: Start): Promise<void> {
    const rebuilding = this.#rebuild(start);
    const streams = this.followed.map((watch) => {
      const resourceVersion = this.#position.cursors[groupKindOf(watch.kind)] ?? "";
      return followKind(watch.kind, { ...this.#options, ...this.#scopeOf(watch), resourceVersion }, (event) =>
        this.#handle(watch, event),
      );
    });
    await Promise.all([rebuilding, ...streams]);
  }

  /** Whether one of the refused kinds may be listed by now. */
  async hasGainedAccess(): Promise<boolean> {
    const attempts = this.refused.map((watch) =>
      this.#options.cluster.list(watch.kind, { ...this.#scopeOf(watch), metadataOnly: true }, () => undefined),
    );
    return (await Promise.allSettled(attempts)).some(({ status }) => status === "fulfilled");
  }

  /** Goes on routing events, but leaves the position to a successor. */
  retire(): void {
    this.#publishing = false;
  }

  close(): void {
    this.retire();
    this.#controller.abort();
  }

  /** Resolves to the resourceVersion to follow the kind from. */
  async #list(watch: Watch, cursor: string | undefined): Promise<string> {
    const listAt = (exactly: string | undefined): Promise<string> => {
      const options = { ...this.#scopeOf(watch), exactly };
      return this.#options.cluster.list(watch.kind, options, (object) => this.#router.learn(object));
    };
    try {
      return await listAt(cursor);
    } catch (error) {
      if (!cursor || !failedWith(error, "Expired")) throw error;
      // No event moves a quiet kind's cursor, so etcd compacts it away. The server's cache can still watch from it,
      // and if that shows no change up to now, the present is the state at the cursor.
      this.#indexedAt.set(watch, await listAt(undefined));
      return cursor;
    }
  }

  #doWithout(watch: Watch, error: unknown): undefined {
    if (!watch.auxiliary || !failedWith(error, "Forbidden")) throw error;
    this.refused.push(watch);
  }

  /**
   * A list skips events, deletions among them, so its versions are no cursors until every target has its rebuild.
   * During a resync the earlier ones stay saved: a successor resumes from them, and spreads the resync out again.
   */
  async #rebuild({ from }: Start): Promise<void> {
    const { outbox, clock, resyncMs } = this.#options;
    if (from !== "cursors") {
      if (from === "gap") outbox.position = undefined;
      const targets = this.#router.targets();
      const asOf = this.#indexedVersions(this.#position.cursors);
      const pauseMs = from === "resync" ? resyncPauseMs(targets.length, resyncMs) : 0;
      for (const [index, target] of targets.entries()) {
        outbox.add({ ...target, rebuild: true, routine: from === "resync" }, undefined, asOf);
        if (pauseMs > 0 && (index + 1) % RESYNC_BATCH === 0) await clock.sleep(pauseMs, this.signal);
        if (this.signal.aborted) return;
      }
    }
    this.#publishing = true;
    outbox.position = this.#position;
  }

  #handle(watch: Watch, event: WatchEvent): void {
    const { outbox } = this.#options;
    const { resourceVersion } = event;
    const cursors = { ...this.#position.cursors, [groupKindOf(watch.kind)]: resourceVersion };
    if (event.type !== "BOOKMARK") {
      if (!isNewer(resourceVersion, this.#indexedAt.get(watch) ?? "")) {
        throw new ClusterError(
          "Expired",
          `${resourceOf(watch.kind)} has changed since its cursor, which is compacted.`,
        );
      }
      const change = { ...targetTo(watch.kind, event.object.metadata), resourceVersion };
      for (const route of this.#router.route(event.type, event.object)) {
        outbox.add(route, change, this.#indexedVersions(cursors));
      }
    }
    this.#position = { ...this.#position, cursors };
    if (this.#publishing) outbox.position = this.#position;
  }

  #indexedVersions(cursors: Versions): Versions | undefined {
    const kinds = this.#watches.flatMap(({ kind, indexed }) => (indexed ? groupKindOf(kind) : []));
    return kinds.length > 0 ? Object.fromEntries(kinds.map((kind) => [kind, cursors[kind] ?? ""])) : undefined;
  }

  #scopeOf({
    kind,
    selector,
    full,
    anyNamespace,
  }: Watch): Pick<WatchOptions, "namespace" | "selector" | "metadataOnly" | "signal"> {
    const namespace = kind.namespaced && !anyNamespace ? this.#options.namespace : undefined;
    return { namespace, selector, metadataOnly: !full, signal: this.signal };
  }
}
