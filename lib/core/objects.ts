/** A Kubernetes resource type. Objects are matched by group and kind; `version` is the one that is requested. */
export interface Kind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly shortNames?: readonly string[] | undefined;
  /** Requested in this order from a server that lacks `version`. */
  readonly olderVersions?: readonly string[];
  /** Its contents are secret, so nothing but metadata is ever requested, and annotations are dropped. */
  readonly metadataOnly?: boolean;
}

export interface Name {
  readonly namespace?: string | undefined;
  readonly name: string;
}

/** An object as people name it. Two groups may share a kind, so what is stored or sent holds a `Target`. */
export interface Ref extends Name {
  readonly kind: string;
}

/** An object's full identity. */
export interface Target extends Ref {
  readonly group: string;
}

export interface OwnerReference {
  apiVersion?: string;
  kind: string;
  name: string;
  uid?: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ManagedFieldsEntry {
  manager?: string;
  time?: string;
  subresource?: string;
  fieldsV1?: Fields;
}

export interface ObjectMeta {
  name: string;
  namespace?: string | undefined;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

export type Fields = Record<string, unknown>;

/** An object as the cluster holds it. Never mutated: copies share structure. */
export interface KubeObject extends Fields {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

export function apiVersionOf(kind: Kind): string {
  return kind.group ? `${kind.group}/${kind.version}` : kind.version;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

/** The name of a kind's CRD and of its resource in kubectl, such as `bundles.fleet.cattle.io`. */
export function resourceOf(kind: Kind): string {
  return kind.group ? `${kind.plural}.${kind.group}` : kind.plural;
}

export function isKind(object: KubeObject, kind: Kind): boolean {
  return object.kind === kind.kind && groupOf(object.apiVersion) === kind.group;
}

export function refTo(kind: { readonly kind: string }, { namespace, name }: Name): Ref {
  return namespace ? { kind: kind.kind, namespace, name } : { kind: kind.kind, name };
}

export function targetTo(kind: Pick<Kind, "group" | "kind">, name: Name): Target {
  return { group: kind.group, ...refTo(kind, name) };
}

export function refOf(object: KubeObject): Ref {
  return refTo(object, object.metadata);
}

/** `namespace/name`, or `name` without a namespace. */
export function pathOf({ namespace, name }: Name): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** How a message to people names an object: `Bundle fleet-default/web`. */
export function describe(ref: Ref): string {
  return `${ref.kind} ${pathOf(ref)}`;
}

/** An object's key where its kind is unambiguous, as among the objects of one plan or one verdict. */
export function keyOf({ kind, namespace, name }: Ref): string {
  return namespace ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
}

// A key that is made anew must be hashed anew by each map, several times for every object of a fleet.
const KEYS_BY_API_VERSION = new Map<string, Map<string, string>>();
const KEYS_BY_GROUP = new Map<string, Map<string, string>>();

/** A kind's key across systems, where a bare kind is ambiguous: `Bundle.fleet.cattle.io`, or `Pod`. */
export function groupKindOf(of: Pick<Kind, "group" | "kind"> | KubeObject): string {
  const [known, scope] = "apiVersion" in of ? [KEYS_BY_API_VERSION, of.apiVersion] : [KEYS_BY_GROUP, of.group];
  const found = known.get(scope)?.get(of.kind);
  if (found !== undefined) return found;
  const group = "apiVersion" in of ? groupOf(scope) : scope;
  const key = group ? `${of.kind}.${group}` : of.kind;
  known.set(scope, (known.get(scope) ?? new Map()).set(of.kind, key));
  return key;
}

/** An object's key in message groups and the store: `Bundle.fleet.cattle.io fleet-default/web`. */
export function targetKey({
  group = "",
  kind,
  namespace,
  name,
}: Ref & { readonly group?: string | undefined }): string {
  return keyOf({ kind: groupKindOf({ group, kind }), namespace, name });
}

export function sameKind(a: Kind, b: Kind): boolean {
  return a.kind === b.kind && a.group === b.group;
}

/** Compares resourceVersions of one kind. They are decimal and may exceed 2^53. */
export function isNewer(a: string, b: string): boolean {
  return a.length > b.length || (a.length === b.length && a > b);
}

export function newerVersion(a: string, b: string): string {
  return isNewer(a, b) ? a : b;
}
