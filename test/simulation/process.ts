// One process of Rollcall. Whatever it asks of the world takes time, and can go wrong.
import type { Kind, KubeObject, Name } from "../../lib/core/objects.ts";
import { apiVersionOf } from "../../lib/core/objects.ts";
import type { AlertSink } from "../../lib/engine/incidents/outlet.ts";
import {
  type Clock,
  type Cluster,
  ClusterError,
  type ListOptions,
  type Queue,
  type Report,
  type Sink,
  type Store,
  type WatchEvent,
  type WatchOptions,
} from "../../lib/engine/ports.ts";
import { childOf } from "../../lib/engine/signals.ts";
import type { Call, Network } from "./network.ts";
import type { World } from "./world.ts";

export type Role = "watcher" | "worker";

/** An open watch. */
export interface Connection {
  /** It stays open and delivers nothing, not even its end. */
  silent: boolean;
  lagMs: number;
  break(error: ClusterError): void;
}

export class Process {
  alive = true;
  skewMs = 0;
  /** In steady time. */
  frozenUntil = 0;
  readonly connections = new Set<Connection>();
  /** The versions of objects that it has been shown. */
  readonly #seen = new Set<string>();

  constructor(
    readonly name: string,
    readonly roles: readonly Role[],
    private readonly world: World,
    private readonly network: Network,
    private readonly onCrash: () => void,
  ) {}

  /** Nothing of it ever runs again, though requests that are under way may still land. */
  crash(): void {
    if (!this.alive) return;
    this.world.trace(() => `${this.name} crashes`);
    this.alive = false;
    this.connections.clear();
    this.onCrash();
  }

  hasSeen({ metadata }: KubeObject): boolean {
    return this.#seen.has(`${metadata.uid}@${metadata.resourceVersion}`);
  }

  readonly clock: Clock = {
    now: () => this.world.time.now() + this.skewMs,
    sleep: (ms, signal) => this.world.time.sleep(ms, signal, this.#wake),
    random: () => this.world.dice.random(),
  };

  readonly report = (report: Report): void => {
    if (report.level !== "debug") this.world.trace(() => `${this.name}: ${report.message}`);
    this.world.emit("report", report);
  };

  readonly cluster: Cluster = {
    serves: (kind) => this.#call({ type: "discover" }, () => this.world.cluster.serves(kind)),
    get: async (kind, name, options) => {
      if (kind.kind === "BundleDeployment") this.world.count("ledger get");
      return this.#see(await this.#call({ type: "get" }, () => this.world.cluster.get(kind, name, options)));
    },
    list: (kind, options, visit) => this.#list(kind, options, visit),
    watch: (kind, options, visit) => this.#watch(kind, options, visit),
    patch: async (kind, name, patch, subresource) =>
      this.#see(await this.#write(kind, name, () => this.world.cluster.patch(kind, name, patch, subresource))),
    create: async (kind, object) =>
      this.#see(await this.#write(kind, object.metadata, () => this.world.cluster.create(kind, object))),
    delete: (kind, object) => this.#write(kind, object.metadata, () => this.world.cluster.delete(kind, object)),
  };

  readonly store: Store = {
    get: (key) => this.#call({ type: "load" }, () => this.world.store.get(key)),
    query: (...query) => this.#call({ type: "load" }, () => this.world.store.query(...query)),
    put: (key, value, options) =>
      this.#call({ type: "save", partition: key.partition }, () => this.world.store.put(key, value, options)),
    delete: (key, expect) => this.#call({ type: "save" }, () => this.world.store.delete(key, expect)),
  };

  readonly sink: Sink = {
    name: "the sink",
    send: (entry) => this.#call({ type: "notify" }, async () => void this.world.emit("notified", entry)),
  };

  alertSink(): AlertSink {
    const startedMs = this.world.time.elapsedMs;
    return {
      id: "chat",
      name: "the chat",
      digests: true,
      send: (notices) =>
        this.#call({ type: "notify" }, async () => void this.world.emit("alerted", notices, startedMs)),
    };
  }

  sendingTo(queue: Queue): Queue {
    return {
      send: (messages) => {
        const partly = () => queue.send(messages.filter(() => this.world.dice.chance(0.3)));
        return this.#call({ type: "send", partly }, () => queue.send(messages));
      },
    };
  }

  readonly #wake = (resume: () => void): void => {
    const { time } = this.world;
    if (!this.alive) return;
    if (this.frozenUntil <= time.elapsedMs) resume();
    else time.after(this.frozenUntil - time.elapsedMs, () => this.#wake(resume));
  };

  #call<T>(call: Call, serve: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.network.carry(this, call, serve).then(
        (answer) => this.#wake(() => resolve(answer)),
        (error) => this.#wake(() => reject(error)),
      );
    });
  }

  #see<T extends KubeObject | undefined>(object: T): T {
    if (object) this.#seen.add(`${object.metadata.uid}@${object.metadata.resourceVersion}`);
    return object;
  }

  #write<T>(kind: Kind, metadata: Name, serve: () => Promise<T>): Promise<T> {
    const { cluster } = this.world;
    return this.#call({ type: "write", object: { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata } }, () => {
      cluster.writer = this;
      const answer = serve();
      cluster.writer = undefined;
      return answer;
    });
  }

  async #list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string> {
    const { cluster } = this.world;
    const items: KubeObject[] = [];
    const serve = async () => {
      if (options.signal?.aborted) throw new ClusterError("Unavailable", "The request was called off.");
      const exactly = options.exactly ?? this.network.cachedVersion(options.notOlderThan);
      return cluster.list(kind, { ...options, exactly }, (item) => items.push(item));
    };
    const partly = () => serve().then(() => items.splice(items.length / 2));
    try {
      return await this.#call({ type: "list", partly }, serve);
    } finally {
      for (const item of items) visit(this.#see(item));
    }
  }

  async #watch(kind: Kind, options: WatchOptions, visit: (event: WatchEvent) => void): Promise<void> {
    const { time, cluster } = this.world;
    await this.#call({ type: "watch" }, async () => undefined);
    const open = childOf(options.signal);
    let failure: unknown;
    const connection: Connection = {
      silent: false,
      lagMs: this.network.latencyMs(),
      break(error) {
        failure = error;
        open.abort();
      },
    };

    const underWay: (() => void)[] = [];
    const arrive = () => {
      const next = underWay.shift();
      try {
        if (!connection.silent && !open.signal.aborted) next?.();
      } catch (error) {
        // As in the real adapter, a visitor that throws ends the watch with its error.
        connection.break(error);
      }
    };
    const transmit = (action: () => void) => {
      underWay.push(action);
      time.after(connection.lagMs, () => this.#wake(arrive));
    };
    this.connections.add(connection);
    cluster
      .watch(kind, { ...options, signal: open.signal }, (event) => transmit(() => visit(event)))
      .then(
        () => open.signal.aborted || transmit(() => open.abort()),
        (error) => transmit(() => connection.break(error)),
      );
    await new Promise<void>((resolve) => {
      if (open.signal.aborted) resolve();
      open.signal.addEventListener("abort", () => this.#wake(resolve));
    });
    this.connections.delete(connection);
    if (failure) throw failure;
  }
}
