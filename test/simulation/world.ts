// What outlives every process: the cluster, the store and time. Checks listen here.
import { EventEmitter } from "node:events";
import { MemoryCluster } from "../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../lib/adapters/memory/store.ts";
import { describe, type KubeObject, refOf } from "../../lib/core/objects.ts";
import { applyMergePatch } from "../../lib/core/values.ts";
import type { Notices } from "../../lib/engine/incidents/incident.ts";
import type { JournalEntry } from "../../lib/engine/journal/entry.ts";
import type { Clock, Key, Outgoing, PutOptions, Report } from "../../lib/engine/ports.ts";
import type { Json } from "../support/sandbox.ts";
import { Dice } from "./dice.ts";
import type { Process } from "./process.ts";
import { Time } from "./time.ts";

interface Commit {
  readonly before: Json;
  readonly after: Json;
  readonly version: number;
  /** Absent unless Rollcall wrote it. */
  readonly writer: Process | undefined;
}

interface Events {
  commit: [Commit];
  /** The value is undefined for a delete. */
  stored: [Key, Json];
  accepted: [Outgoing];
  report: [Report];
  /** The sink has taken an event. */
  notified: [JournalEntry];
  /** The sink of incidents has taken these, from a process that started at this steady time. */
  alerted: [Notices, number];
}

export class World extends EventEmitter<Events> {
  readonly time = new Time();
  readonly dice: Dice;
  readonly clock: Clock;
  readonly cluster: Cluster;
  readonly store = new Store(this);
  /** The first promise that was broken. */
  violation: { check: string; detail: string } | undefined;
  /** How often each fault has struck and each path was taken. */
  readonly counts: Record<string, number> = {};
  /** The furthest that any clock has been off. */
  worstSkewMs = 0;

  constructor(
    seed: number,
    private readonly log?: (line: string) => void,
  ) {
    super();
    this.dice = new Dice(seed);
    this.clock = {
      now: () => this.time.now(),
      sleep: (ms, signal) => this.time.sleep(ms, signal),
      random: () => this.dice.random(),
    };
    this.cluster = new Cluster(this);
  }

  trace(line: () => string): void {
    this.log?.(`${(this.time.elapsedMs / 1000).toFixed(3).padStart(8)} ${line()}`);
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  violate(check: string, detail: string): void {
    this.trace(() => `VIOLATION of ${check}: ${detail}`);
    this.violation ??= { check, detail };
  }
}

export const nameOf = (object: Json) => describe(refOf(object));

const UNDOABLE = ["BundleDeployment", "ControlPlaneComponent", "Pod", "ResourceBinding", "ClusterResourceBinding"];

/** The cluster as its users and other controllers handle it: at once, and without faults. */
class Cluster extends MemoryCluster {
  /** Set while a process's request is being served. */
  writer: Process | undefined;
  /** The oldest version that has not been compacted away. */
  oldest = 1;

  /** The object that others have last edited, before and after. */
  #lastEdit: KubeObject[] = [];

  constructor(private readonly world: World) {
    super(world.clock);
  }

  find(object: Json): Json {
    return this.stored(object);
  }

  all(...kinds: string[]): Json[] {
    return this.objects().filter(({ kind }) => kinds.includes(kind));
  }

  /** Creates an object, in place of its namesake if there is one. */
  put(object: Json): Json {
    this.purge(object);
    const { uid, resourceVersion, deletionTimestamp, managedFields, ...metadata } = object.metadata;
    return this.apply({ ...object, metadata });
  }

  ensure(object: Json): Json {
    return this.find(object) ?? this.put(object);
  }

  /** A merge patch, if the object exists. */
  edit(object: Json, patch: object): Json {
    const stored = object && this.find(object);
    return stored && this.apply(applyMergePatch(stored, patch) as KubeObject);
  }

  /** Takes back the last edit, if it was to a child and nothing has touched that since. */
  undo(): void {
    const [before, after] = this.#lastEdit;
    if (before && this.find(before) === after && UNDOABLE.includes(before.kind)) this.apply(before);
  }

  /** Deletes an object, or leaves it terminating if it has finalizers. */
  remove(object: Json): void {
    if (!object || !this.find(object)?.metadata.finalizers?.length) this.purge(object);
    else this.edit(object, { metadata: { deletionTimestamp: "2026-06-01T00:00:00Z" } });
  }

  purge(object: Json): void {
    const stored = object && this.find(object);
    if (stored) this.commit(stored, undefined);
  }

  override compact(): void {
    super.compact();
    this.oldest = Number(this.version);
  }

  override restore(version: string): void {
    this.world.trace(() => `etcd goes back from ${this.version} to ${version}`);
    this.world.count("restore");
    super.restore(version);
  }

  protected override commit(before: KubeObject | undefined, wanted: KubeObject | undefined) {
    const { world, writer } = this;
    const after = super.commit(before, wanted);
    if (after === before && !writer) return after;
    if (before && after && !writer) this.#lastEdit = [before, after];
    const verb = before ? (after ? "changes" : "deletes") : "creates";
    world.trace(() => `${writer?.name ?? "someone"} ${verb} ${nameOf(after ?? before)} @${this.version}`);
    world.emit("commit", { before, after, version: Number(this.version), writer });
    return after;
  }
}

class Store extends MemoryStore {
  /** Of every item that was ever written. */
  readonly keys = new Map<string, Key>();

  constructor(private readonly world: World) {
    super();
  }

  override async put(key: Key, value: unknown, options?: PutOptions) {
    const revision = await super.put(key, value, options);
    this.keys.set(`${key.partition} ${key.id}`, key);
    if (revision) this.world.emit("stored", key, value);
    return revision;
  }

  override async delete(key: Key, expect?: string) {
    await super.delete(key, expect);
    if (!(await this.get(key))) this.world.emit("stored", key, undefined);
  }
}
