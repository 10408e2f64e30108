// A cluster in memory, for the simulation and for a demo without an API server.

import { isDeepStrictEqual } from "node:util";
import {
  describe,
  type Fields,
  groupKindOf,
  type Kind,
  type KubeObject,
  type Name,
  type ObjectMeta,
  refOf,
  resourceOf,
} from "../../core/objects.ts";
import { applyMergePatch, timestamp } from "../../core/values.ts";
import { systemClock } from "../../engine/clock.ts";
import {
  type Clock,
  ClusterError,
  type ListOptions,
  type PatchOptions,
  type WatchEvent,
  type WatchOptions,
} from "../../engine/ports.ts";
import { isSelected, ObjectTable } from "../../engine/read/object-table.ts";
import { childOf } from "../../engine/signals.ts";
import { narrow, SnapshotCluster } from "./snapshot-cluster.ts";

interface Revision {
  readonly version: number;
  readonly table: string;
  readonly before: KubeObject | undefined;
  readonly after: KubeObject | undefined;
}

/** Adds what a server does to a snapshot: uids, versions, generations, preconditions, history and watches. */
export class MemoryCluster extends SnapshotCluster {
  readonly #clock: Clock;
  readonly #listeners = new Set<(revision: Revision) => void>();
  readonly #uninstalled = new Set<string>();
  #history: Revision[] = [];
  #version = 1;
  #compacted = 0;
  #uids = 0;

  constructor(clock: Clock = systemClock) {
    super([]);
    this.#clock = clock;
  }

  get version(): string {
    return String(this.#version);
  }

  /** Creates or replaces an object, status included, as its owners would between them. */
  apply(object: KubeObject): KubeObject {
    return this.commit(this.stored(object), object) ?? object;
  }

  setInstalled(kind: Kind, installed: boolean): void {
    if (installed) this.#uninstalled.delete(resourceOf(kind));
    else this.#uninstalled.add(resourceOf(kind));
  }

  /** Forgets the past, so that older cursors get a 410. */
  compact(): void {
    this.#history = [];
    this.#compacted = this.#version;
  }

  /** Goes back to an earlier version, as a restore of etcd does. Open watches are told nothing. */
  restore(version: string): void {
    for (const { before, after } of this.#since(version).reverse()) this.place(after, before);
    this.#version = Number(version);
    this.compact();
  }

  override async serves(kind: Kind): Promise<boolean> {
    return !this.#uninstalled.has(resourceOf(kind));
  }

  override async list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string> {
    const { version } = this;
    const { exactly = version, notOlderThan = "0" } = options;
    let table = this.table(kind);
    if (Math.max(Number(exactly), Number(notOlderThan)) > this.#version) {
      throw new ClusterError("VersionTooLarge", "Too large resource version.");
    }
    if (exactly !== version) {
      const past = new ObjectTable();
      for (const object of table.select(undefined)) past.set(object.metadata, object);
      for (const { table, before, after } of this.#since(exactly).reverse()) {
        if (table === groupKindOf(kind)) past.set(((after ?? before) as KubeObject).metadata, before);
      }
      table = past;
    }
    this.visitAll(table, kind, options, visit);
    return exactly;
  }

  override async watch(kind: Kind, options: WatchOptions, visit: (event: WatchEvent) => void): Promise<void> {
    this.table(kind);
    const from = Number(options.resourceVersion);
    const listener = (revision: Revision): void => {
      const event = revision.table === groupKindOf(kind) && revision.version > from && eventOf(kind, revision, options);
      if (event) visit(event);
    };
    const open = childOf(options.signal);
    try {
      for (const revision of this.#since(options.resourceVersion)) listener(revision);
      this.#listeners.add(listener);
      await this.#clock.sleep(options.timeoutSeconds * 1000, open.signal);
      if (!open.signal.aborted && this.#version >= from) visit({ type: "BOOKMARK", resourceVersion: this.version });
    } finally {
      open.abort();
      this.#listeners.delete(listener);
    }
  }

  override async patch(
    kind: Kind,
    name: Name,
    patch: Fields,
    subresource?: "status",
    { dryRunAs }: PatchOptions = {},
  ): Promise<KubeObject> {
    const { resourceVersion } = (patch.metadata ?? {}) as Partial<ObjectMeta>;
    const before = this.#guarded(kind, name, resourceVersion ? { resourceVersion } : {});
    const patched = applyMergePatch(before, patch) as KubeObject;
    // For the status of a custom resource the server drops the patch's metadata before it looks at the uid.
    if (patched.metadata.uid !== before.metadata.uid && !(subresource && isCustom(kind))) {
      throw new ClusterError("Refused", `The uid of ${describe(refOf(before))} is immutable.`);
    }
    if (dryRunAs) return patched;
    const { status, ...rest } = subresource
      ? { ...before, status: patched.status }
      : { ...patched, status: before.status };
    return this.commit(before, status === undefined ? rest : { ...rest, status }) ?? patched;
  }

  override create(kind: Kind, { status, metadata: { uid, ...metadata }, ...rest }: KubeObject): Promise<KubeObject> {
    return super.create(kind, { ...rest, metadata });
  }

  override async delete(kind: Kind, object: KubeObject): Promise<void> {
    await super.delete(kind, this.#guarded(kind, object.metadata, object.metadata));
  }

  protected override now(): number {
    return this.#clock.now();
  }

  protected override table(kind: Kind): ObjectTable {
    if (!this.#uninstalled.has(resourceOf(kind))) return super.table(kind);
    throw new ClusterError("NotInstalled", `The CRD ${resourceOf(kind)} is not installed.`);
  }

  protected override commit(before: KubeObject | undefined, wanted: KubeObject | undefined): KubeObject | undefined {
    const stamped = wanted && this.#stamped(before, JSON.parse(JSON.stringify(wanted)));
    if (isDeepStrictEqual(before, stamped)) return before;
    const version = ++this.#version;
    const after = super.commit(before, stamped && atVersion(stamped, version));
    const revision = { version, table: groupKindOf((before ?? after) as KubeObject), before, after };
    this.#history.push(revision);
    for (const listener of [...this.#listeners]) listener(revision);
    return after;
  }

  #stamped(before: KubeObject | undefined, wanted: KubeObject): KubeObject {
    const { uid, creationTimestamp, resourceVersion, deletionTimestamp, generation = 1 } = before?.metadata ?? {};
    const content = ({ metadata, status, ...rest }: KubeObject): Fields => ({
      ...rest,
      deleted: metadata.deletionTimestamp,
    });
    const after = {
      ...wanted,
      metadata: {
        ...wanted.metadata,
        uid: uid ?? wanted.metadata.uid ?? `uid-${++this.#uids}`,
        creationTimestamp: creationTimestamp ?? timestamp(this.now()),
        ...(resourceVersion && { resourceVersion }),
        ...(deletionTimestamp && { deletionTimestamp }),
        generation,
      },
    };
    if (before && !isDeepStrictEqual(content(before), content(after))) after.metadata.generation += 1;
    return after;
  }

  #guarded(kind: Kind, name: Name, { uid, resourceVersion }: Partial<ObjectMeta>): KubeObject {
    const stored = this.existing(kind, name);
    const { metadata } = stored;
    if (
      (uid ?? metadata.uid) === metadata.uid &&
      (resourceVersion ?? metadata.resourceVersion) === metadata.resourceVersion
    )
      return stored;
    throw new ClusterError("Conflict", `${describe(refOf(stored))} has been modified.`);
  }

  #since(version: string): Revision[] {
    if (Number(version) < this.#compacted) throw new ClusterError("Expired", `Too old resource version: ${version}.`);
    return this.#history.slice(Number(version) - (this.#history[0]?.version ?? 0) + 1);
  }
}

function isCustom({ group }: Kind): boolean {
  return group.includes(".") && !group.endsWith(".k8s.io");
}

function atVersion(object: KubeObject, version: number): KubeObject {
  return { ...object, metadata: { ...object.metadata, resourceVersion: String(version) } };
}

/** An object that leaves the selection counts as deleted, and one that enters it as added. */
function eventOf(kind: Kind, { version, before, after }: Revision, options: WatchOptions): WatchEvent | undefined {
  const namespace = kind.namespaced ? options.namespace : undefined;
  const [was, is] = [before, after].map((object) =>
    object && isSelected(object, namespace, options.selector) ? object : undefined,
  );
  const object = is ?? (was && atVersion(was, version));
  const type = is ? (was ? "MODIFIED" : "ADDED") : "DELETED";
  return object && { type, object: narrow(object, options.metadataOnly), resourceVersion: String(version) };
}
