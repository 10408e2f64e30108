// How a kind's children belong to it. A link is stated once: the watcher routes events by it, and rules read by it.
import type * as z from "zod";
import { groupOf, type Kind, type KubeObject, type Name, pathOf } from "./objects.ts";
import type { Indexer, ObjectReader, Query } from "./reader.ts";
import type { Seen } from "./schema.ts";
import type { Selector } from "./selector.ts";

/** A child belongs to every parent with which it shares a key. The builders below cover the usual cases. */
export interface Link {
  childKeys(child: KubeObject): readonly string[];
  parentKeys(parent: KubeObject): readonly string[];
  /** What the child's labels must match as well. Undefined matches nothing. */
  selector?(parent: KubeObject): Selector | undefined;
  /** The side of which these functions read more than the metadata. Its kind is then watched whole. */
  readonly readsBodyOf?: "parent" | "child" | undefined;
  /** The list that holds a parent's children. Undefined if it can have none. */
  query?(parent: KubeObject): Query | undefined;
  /** Instead of a query, where the parent names its children. */
  names?(parent: KubeObject): readonly Name[];
  /** Where the server cannot select by the link: the index by which children are found in a shared list. */
  readonly index?: Indexer;
}

/** How a kind is watched. Where several declarations name one kind, the watch serves them all. */
export interface Watched {
  readonly kind: Kind;
  /** More than its metadata is needed, for `selects` or a `digest`. */
  readonly full?: boolean | undefined;
  /** The part runs even if the kind is not installed. */
  readonly optional?: boolean | undefined;
  /** The part also runs if the kind may not be listed. That is reported, and tried again at each discovery. */
  readonly auxiliary?: boolean | undefined;
  /** Its objects live outside their targets' namespaces, so `-n` must not narrow the watch. */
  readonly anyNamespace?: boolean | undefined;
  /** Whose events concern it. */
  readonly children?: readonly Child[] | undefined;
}

/** A kind of object that the rules read for a parent. Its own `children` concern that parent too, and may form a cycle. */
export interface Child<Reduced = unknown> extends Watched {
  readonly link: Link;
  /** What the rules need of one child, as plain JSON. A parent with many children keeps that between passes. */
  reduce?(child: KubeObject): Reduced;
  /** Small JSON. A change that leaves it as it was wakes no parent. Default: every change does. */
  digest?(child: KubeObject): unknown;
  /** Which changes of the digest wake the parents. Default: any. */
  isNews?(before: unknown, after: unknown): boolean;
  /**
   * Whether a target, as its judge's schema gives it, shows that it has such children. A dump without any then makes
   * it unknown, and not empty.
   */
  isExpected?(target: Seen<object>): boolean;
}

/** The children of a kind at any depth, each once. */
export function descendantsOf({ children = [] }: Pick<Watched, "children">): Child[] {
  const found = new Set(children);
  for (const child of found) for (const grandchild of child.children ?? []) found.add(grandchild);
  return [...found];
}

/** The key of an object that others refer to by name. */
export function ownPath({ metadata }: KubeObject): readonly string[] {
  return [pathOf(metadata)];
}

export function ownNamespace({ metadata }: KubeObject): readonly string[] {
  return [metadata.namespace ?? ""];
}

/** For a link that joins every child to every parent. */
export function oneKey(): readonly string[] {
  return [""];
}

export interface LabelLink extends Link {
  query(parent: { readonly metadata: Name }): Query;
}

/** The child has its parent's name in a label. It is in the parent's namespace, unless another label holds that. */
export function byLabel(label: string, namespaceLabel?: string): LabelLink {
  return {
    childKeys({ metadata: { namespace, labels } }) {
      const name = labels?.[label];
      return name ? [pathOf({ namespace: namespaceLabel ? labels[namespaceLabel] : namespace, name })] : [];
    },
    parentKeys: ownPath,
    query: ({ metadata: { namespace = "", name } }) =>
      namespaceLabel
        ? { selector: { matchLabels: { [label]: name, [namespaceLabel]: namespace } }, heavy: true }
        : { namespace, selector: { matchLabels: { [label]: name } } },
  };
}

/** The child has an owner reference to its parent. */
export function byOwner({ group, kind, namespaced }: Kind): Link {
  const by: Indexer = ({ namespace, ownerReferences }) =>
    (Array.isArray(ownerReferences) ? ownerReferences : [])
      .filter((owner) => owner?.kind === kind && (!owner.apiVersion || groupOf(String(owner.apiVersion)) === group))
      .map(({ name }) => pathOf({ namespace: namespaced ? namespace : undefined, name }));
  return {
    childKeys: ({ metadata }) => by(metadata),
    parentKeys: ownPath,
    query: (parent) => ({ namespace: parent.metadata.namespace, indexed: { by, keys: ownPath(parent) } }),
  };
}

/** Where in the parent a link finds what it needs. */
type Place = "body" | "metadata";

/** The parent names its children. */
export function byReference(names: (parent: KubeObject) => readonly Name[], place: Place = "body"): Link {
  return {
    childKeys: ownPath,
    parentKeys: (parent) => names(parent).map(pathOf),
    readsBodyOf: place === "body" ? "parent" : undefined,
    names,
  };
}

/** The children are all that a namespace holds of their kind. */
export function byNamespace(namespaceOf: (parent: KubeObject) => string | undefined, place: Place = "body"): Link {
  return {
    childKeys: ownNamespace,
    parentKeys: (parent) => [namespaceOf(parent) || []].flat(),
    readsBodyOf: place === "body" ? "parent" : undefined,
    query: (parent) => (namespaceOf(parent) ? { namespace: namespaceOf(parent) } : undefined),
  };
}

/** The parent selects its children in its own namespace. */
export function bySelector(selector: (parent: KubeObject) => Selector | undefined): Link {
  return {
    childKeys: ownNamespace,
    parentKeys: ownNamespace,
    selector,
    readsBodyOf: "parent",
    query: (parent) => selector(parent) && { namespace: parent.metadata.namespace, selector: selector(parent) },
  };
}

/** A parent's children of one kind. Those that it names and that do not exist are left out. */
export async function readChildren<T extends object>(
  reader: ObjectReader,
  { kind, link, optional }: Child,
  parent: KubeObject,
  schema: z.ZodType<T>,
): Promise<Seen<T>[]> {
  if (link.names) {
    const found = await Promise.all(link.names(parent).map((name) => reader.get(kind, schema, name, { optional })));
    return found.filter((child) => child !== undefined);
  }
  if (!link.query) throw new Error(`The link to ${kind.plural} says nothing of how to read them.`);
  const query = link.query(parent);
  const keys = new Set(link.parentKeys(parent));
  const listed = query ? await reader.list(kind, schema, { ...query, optional }) : [];
  return listed.filter(({ raw }) => link.childKeys(raw).some((key) => keys.has(key)));
}
