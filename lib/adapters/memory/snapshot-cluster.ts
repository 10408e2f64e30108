import { kindsAmong } from "../../core/catalog.ts";
import { UserError } from "../../core/errors.ts";
import {
  describe,
  type Fields,
  groupKindOf,
  type Kind,
  type KubeObject,
  type Name,
  refOf,
  refTo,
} from "../../core/objects.ts";
import { applyMergePatch, timestamp, upsert } from "../../core/values.ts";
import {
  type Cluster,
  ClusterError,
  type ListOptions,
  type WatchEvent,
  type WatchOptions,
} from "../../engine/ports.ts";
import { ObjectTable, type Slot } from "../../engine/read/object-table.ts";

export function narrow(object: KubeObject, metadataOnly: boolean | undefined): KubeObject {
  return metadataOnly ? { apiVersion: object.apiVersion, kind: object.kind, metadata: object.metadata } : object;
}

/** Objects from files, behind the Cluster port. Writes change what they name and nothing else: no uid, version or generation. */
export class SnapshotCluster implements Cluster {
  readonly #tables = new Map<string, ObjectTable>();
  readonly #all = new Set<Slot>();

  constructor(
    objects: Iterable<KubeObject>,
    private readonly nowMs?: number,
  ) {
    for (const object of objects) this.place(undefined, object);
  }

  /** In the order in which they were first given or created. */
  objects(): KubeObject[] {
    return Array.from(this.#all, ({ object }) => object);
  }

  async serves(_kind: Kind): Promise<boolean> {
    return true;
  }

  async kinds(): Promise<readonly Kind[]> {
    return kindsAmong(this.objects());
  }

  async get(kind: Kind, name: Name, options?: { readonly metadataOnly?: boolean }): Promise<KubeObject | undefined> {
    const object = this.table(kind).get(kind.namespaced ? name : { name: name.name });
    return object && narrow(object, options?.metadataOnly);
  }

  async list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string> {
    this.visitAll(this.table(kind), kind, options, visit);
    return "1";
  }

  async watch(_kind: Kind, _options: WatchOptions, _visit: (event: WatchEvent) => void): Promise<void> {
    throw new UserError("Files cannot be watched. Use a cluster.");
  }

  async patch(kind: Kind, name: Name, patch: Fields, _subresource?: "status"): Promise<KubeObject> {
    const before = this.existing(kind, name);
    const after = applyMergePatch(before, patch) as KubeObject;
    return this.commit(before, after) ?? after;
  }

  async create(kind: Kind, object: KubeObject): Promise<KubeObject> {
    if (this.table(kind).get(object.metadata))
      throw new ClusterError("Conflict", `${describe(refOf(object))} already exists.`);
    return this.commit(undefined, object) ?? object;
  }

  async delete(kind: Kind, { metadata }: KubeObject): Promise<void> {
    const before = this.existing(kind, metadata);
    const deletionTimestamp = before.metadata.deletionTimestamp ?? timestamp(this.now());
    this.commit(
      before,
      before.metadata.finalizers?.length
        ? { ...before, metadata: { ...before.metadata, deletionTimestamp } }
        : undefined,
    );
  }

  protected now(): number {
    return this.nowMs ?? Date.now();
  }

  protected table(kind: Kind): ObjectTable {
    return this.#tableOf(kind);
  }

  protected stored(object: KubeObject): KubeObject | undefined {
    return this.#tableOf(object).get(object.metadata);
  }

  protected existing(kind: Kind, name: Name): KubeObject {
    const object = this.table(kind).get(name);
    if (!object) throw new ClusterError("Conflict", `${describe(refTo(kind, name))} has been deleted.`);
    return object;
  }

  protected visitAll(table: ObjectTable, kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): void {
    if (options.versionOnly) return;
    for (const object of table.select(
      kind.namespaced ? options.namespace : undefined,
      options.selector,
      options.indexed,
    ))
      visit(narrow(object, options.metadataOnly));
  }

  /** Stores a change. A terminating object goes with its last finalizer. */
  protected commit(before: KubeObject | undefined, after: KubeObject | undefined): KubeObject | undefined {
    const released =
      after?.metadata.deletionTimestamp && before?.metadata.finalizers?.length && !after.metadata.finalizers?.length;
    this.place(before, released ? undefined : after);
    return released ? undefined : after;
  }

  protected place(before: KubeObject | undefined, after: KubeObject | undefined): void {
    const object = after ?? before;
    if (!object) return;
    const slot = this.#tableOf(object).set(object.metadata, after);
    if (slot && after) this.#all.add(slot);
    else if (slot) this.#all.delete(slot);
  }

  #tableOf(of: Kind | KubeObject): ObjectTable {
    return upsert(this.#tables, groupKindOf(of), () => new ObjectTable());
  }
}
