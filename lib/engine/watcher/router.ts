// Which targets an event concerns. It follows the declared links from the event's object up to the targets.
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { type Child, descendantsOf, type Watched } from "../../core/links.ts";
import {
  describe,
  groupKindOf,
  type KubeObject,
  pathOf,
  refOf,
  type Target,
  targetKey,
  targetTo,
} from "../../core/objects.ts";
import type { Declaration } from "../../core/system.ts";
import { groupBy, upsert } from "../../core/values.ts";
import type { Reporter } from "../ports.ts";
import { type Edge, type IndexEntry, LinkIndex } from "./link-index.ts";

/** What an event means for one target. */
export interface Route extends Target {
  /** The target must not trust its checkpoint. */
  readonly rebuild?: boolean | undefined;
  /** The event's object is no child of the target, but a child's child. */
  readonly indirect?: boolean | undefined;
  /** Further objects that count as changed, since the event has linked them to the target. */
  readonly linked?: readonly Target[] | undefined;
}

type Effect = Pick<Route, "rebuild" | "indirect" | "linked">;

export type EventType = "ADDED" | "MODIFIED" | "DELETED";

interface Event {
  readonly type: EventType;
  readonly object: KubeObject;
  readonly before: IndexEntry | undefined;
  readonly after: IndexEntry | undefined;
}

export class Router {
  readonly #index: LinkIndex;
  /** By the child's `groupKindOf`. */
  readonly #edgesByKind: Map<string, Edge[]>;
  readonly #edgesByChild: Map<Watched, Edge[]>;
  /** By `groupKindOf`: the declaration, and its targets by path. */
  readonly #kinds: Map<string, { declaration: Declaration; targets: Map<string, Target> }>;

  constructor(
    declarations: readonly Declaration[],
    private readonly namespace: string | undefined,
    private readonly report: Reporter,
  ) {
    const parents = new Set<Watched>(
      declarations.flatMap((declaration) => [declaration, ...descendantsOf(declaration)]),
    );
    const edges = [...parents].flatMap((parent) => (parent.children ?? []).map((child) => ({ parent, child })));
    this.#index = new LinkIndex(edges);
    this.#edgesByKind = groupBy(edges, ({ child }) => groupKindOf(child.kind));
    this.#edgesByChild = groupBy(edges, ({ child }): Watched => child);
    this.#kinds = new Map(
      declarations.map((declaration) => [groupKindOf(declaration.kind), { declaration, targets: new Map() }]),
    );
  }

  /** In the order of their declarations, so children come before their parents. */
  targets(): Target[] {
    return [...this.#kinds.values()].flatMap(({ targets }) => [...targets.values()]);
  }

  /** Whether an object is a target. Undefined if its kind has none here. */
  holds(object: Target): boolean | undefined {
    return this.#kinds.get(groupKindOf(object))?.targets.has(pathOf(object));
  }

  /** Takes note of an object that a list has shown. */
  learn(object: KubeObject): void {
    this.#learn(object, this.#entryOf(object), true);
  }

  route(type: EventType, object: KubeObject): Route[] {
    const path = pathOf(object.metadata);
    const event = { type, object, before: this.#index.get(object, path), after: this.#entryOf(object) };
    const own = this.#kinds.get(groupKindOf(object));
    const wasTarget = own?.targets.has(path);
    this.#learn(object, event.after, type !== "DELETED");

    const routes = new Map<string, Route>();
    // One that stops being a target gets a last pass.
    if (own && (wasTarget || own.targets.has(path))) {
      // Until now its children's events were dropped, or routed by its old keys, so no checkpoint of it holds.
      const rebuild = !wasTarget || type !== "MODIFIED" || this.#relinked(own.declaration, event).length > 0;
      addRoute(routes, targetTo(own.declaration.kind, object.metadata), { rebuild });
    }
    for (const edge of this.#edgesByKind.get(groupKindOf(object)) ?? []) this.#routeAlong(edge, event, routes);
    return [...routes.values()];
  }

  #routeAlong(edge: Edge, event: Event, routes: Map<string, Route>): void {
    const { child } = edge;
    const { type, object, before, after } = event;
    const isNews = this.#isNews(child, event);
    const relinked = this.#relinked(child, event);
    if (!isNews && relinked.length === 0 && this.#index.hasSameParents(child, before, after)) return;

    const [were, are] = [this.#index.parentsOf(edge, before), this.#index.parentsOf(edge, after)];
    for (const path of new Set([...were, ...are])) {
      const gained = type === "DELETED" || !are.has(path) ? [] : were.has(path) ? relinked : (child.children ?? []);
      if (!isNews && gained.length === 0 && were.has(path) === are.has(path)) continue;
      this.#climb(
        edge.parent,
        path,
        this.#guarded(object, () => catchUp(gained, object), { rebuild: true }),
        routes,
      );
    }
  }

  /** Routes to the parent if it is a target, and else to the targets above it. */
  #climb(start: Watched, startPath: string, effect: Effect, routes: Map<string, Route>): void {
    const seen = new Map<Watched, Set<string>>();
    const pending: [Watched, string][] = [[start, startPath]];
    for (const [index, [parent, path]] of pending.entries()) {
      const own = this.#kinds.get(groupKindOf(parent.kind));
      const target = own?.declaration === parent ? own.targets.get(path) : undefined;
      if (target) addRoute(routes, target, { ...effect, indirect: index > 0 });
      for (const edge of this.#edgesByChild.get(parent) ?? []) {
        const visited = upsert(seen, edge.parent, () => new Set());
        for (const above of this.#index.parentsOf(edge, this.#index.get(parent.kind, path))) {
          if (!visited.has(above)) pending.push([edge.parent, above]);
          visited.add(above);
        }
      }
    }
  }

  #isNews({ kind, digest, isNews }: Child, { type, before, after }: Event): boolean {
    if (type !== "MODIFIED" || !digest || !before?.length || !after?.length) return true;
    const [was, is] = [this.#index.lookUp(kind, digest, before), this.#index.lookUp(kind, digest, after)];
    return isNews ? isNews(was, is) : !isDeepStrictEqual(was, is);
  }

  /** The kinds of child of which the event's object may now have other ones than before. */
  #relinked({ kind, children = [] }: Watched, { before, after }: Event): Child[] {
    return children.filter((child) => !this.#index.hasSameChildren(kind, child, before, after));
  }

  #entryOf(object: KubeObject): IndexEntry {
    return this.#guarded(object, () => this.#index.entryOf(object), []);
  }

  #learn(object: KubeObject, entry: IndexEntry | undefined, exists: boolean): void {
    const path = pathOf(object.metadata);
    this.#index.set(object, path, exists ? entry : undefined);
    const own = this.#kinds.get(groupKindOf(object));
    if (!own) return;
    if (exists && this.#guarded(object, () => isTarget(own.declaration, object, this.namespace), true)) {
      own.targets.set(path, targetTo(own.declaration.kind, object.metadata));
    } else own.targets.delete(path);
  }

  /** One bad object must not stop the stream. */
  #guarded<T>(object: KubeObject, step: () => T, fallback: T): T {
    try {
      return step();
    } catch (error) {
      const name = describe(refOf(object));
      const message = `Cannot tell what ${name} belongs to: ${messageOf(error)}`;
      this.report({ level: "warn", event: "finding", object: name, message });
      return fallback;
    }
  }
}

/**
 * The earlier events of an object's children did not reach a target that has only now gained them. Those that the
 * object names count as changed. For others the target is rebuilt.
 */
function catchUp(gained: readonly Child[], object: KubeObject): Effect {
  return {
    rebuild: gained.some(({ link }) => !link.names && link.parentKeys(object).length > 0),
    linked: gained.flatMap(({ kind, link }) => (link.names?.(object) ?? []).map((name) => targetTo(kind, name))),
  };
}

function addRoute(routes: Map<string, Route>, target: Target, { rebuild, indirect, linked = [] }: Effect): void {
  const known = routes.get(targetKey(target));
  routes.set(targetKey(target), {
    ...target,
    rebuild: Boolean(rebuild || known?.rebuild),
    indirect: Boolean(indirect && (known?.indirect ?? true)),
    linked: [...(known?.linked ?? []), ...linked],
  });
}

function isTarget({ home, selects }: Declaration, object: KubeObject, namespace: string | undefined): boolean {
  const inScope = !namespace || (home?.(object) ?? object.metadata.namespace) === namespace;
  return inScope && (selects?.(object) ?? true);
}
