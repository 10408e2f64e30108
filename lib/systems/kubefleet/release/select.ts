// Reads the live objects that a placement selects. A kind that cannot be listed is an error: were it left out, the
// release would remove it from every member.
import pLimit from "p-limit";
import * as z from "zod";
import { messageOf, UserError } from "../../../core/errors.ts";
import { describe, groupKindOf, isKind, type Kind, type KubeObject, pathOf, refOf } from "../../../core/objects.ts";
import { count, listOf, metadataOnly, optional, parseObject, struct, text } from "../../../core/schema.ts";
import { labelSelector } from "../../../core/selector.ts";
import { labelProblem } from "../run/layout.ts";
import { type Placement, resourceId } from "../schemas.ts";
import type { Hub } from "./procedure.ts";
import { isSkipped, isSkippedGroup, isSkippedKind } from "./skipped.ts";

const PARALLEL_LISTS = 8;
const RESERVED_NAMESPACE = /^(default$|kube-|fleet-)/;

const coreKind = (kind: string, plural: string, namespaced: boolean): Kind => ({
  group: "",
  version: "v1",
  kind,
  plural,
  namespaced,
});
const NAMESPACE = coreKind("Namespace", "namespaces", false);
const SERVICE = coreKind("Service", "services", true);
const ENDPOINTS = coreKind("Endpoints", "endpoints", true);

const selectorSchema = resourceId.extend({ labelSelector: optional(labelSelector), selectionScope: text });
type ResourceSelector = z.output<typeof selectorSchema>;

export const selectingSchema = z.object({
  spec: struct({ resourceSelectors: listOf(selectorSchema), revisionHistoryLimit: count }),
});

export interface Selection {
  readonly objects: readonly KubeObject[];
  /** The selectors that pick nothing, in words. */
  readonly idle: readonly string[];
}

function isNamespace({ group, kind }: ResourceSelector): boolean {
  return group === "" && kind === NAMESPACE.kind;
}

class Selector {
  readonly #limit = pLimit(PARALLEL_LISTS);
  #namespacedKinds: Promise<Kind[]> | undefined;

  constructor(
    private readonly placement: Placement,
    private readonly selectors: readonly ResourceSelector[],
    private readonly hub: Hub,
  ) {}

  async select(selector: ResourceSelector): Promise<KubeObject[]> {
    if (isSkippedKind(selector)) return [];
    const kind = await this.#kindOf(selector);
    const objects = await this.#pick(kind, selector, await this.#namespaceFor(kind));
    if (!isNamespace(selector)) return objects;
    const reserved = objects.find(({ metadata }) => RESERVED_NAMESPACE.test(metadata.name));
    if (reserved) throw this.invalid(`selects the namespace ${reserved.metadata.name}, which may not be placed`);
    if (selector.selectionScope && selector.selectionScope !== "NamespaceWithResources") return objects;
    const contents = await Promise.all(objects.map(({ metadata }) => this.#contentsOf(metadata.name)));
    return [...objects, ...contents.flat()];
  }

  invalid(what: string): UserError {
    return new UserError(`${describe(refOf(this.placement.raw))} ${what}. Correct its resourceSelectors.`);
  }

  async #kindOf({ group, version, kind }: ResourceSelector): Promise<Kind> {
    const found = (await this.hub.catalog.at(group, version)).find((served) => served.kind === kind);
    if (found) return found;
    throw this.invalid(`selects ${groupKindOf({ group, kind })} ${version}, which the server does not list`);
  }

  /** Where a selector of this kind looks. */
  async #namespaceFor(kind: Kind): Promise<string | undefined> {
    const own = this.placement.metadata.namespace;
    if (own && !kind.namespaced) throw this.invalid(`selects ${kind.kind}, which is not a namespaced kind`);
    if (own || !kind.namespaced) return own || undefined;
    const frame = this.selectors.find(
      (at) => isNamespace(at) && at.selectionScope === "NamespaceWithResourceSelectors",
    );
    const [namespace, another] = frame ? await this.#pick(NAMESPACE, frame, undefined) : [];
    if (namespace && !another) return namespace.metadata.name;
    throw this.invalid(
      `selects the namespaced kind ${kind.kind} without one existing Namespace whose selectionScope is NamespaceWithResourceSelectors`,
    );
  }

  async #pick(
    kind: Kind,
    { name, labelSelector }: Partial<ResourceSelector>,
    namespace?: string,
  ): Promise<KubeObject[]> {
    const { reader } = this.hub;
    const problem = labelSelector && labelProblem(labelSelector);
    if (problem) throw this.invalid(`has an invalid labelSelector: ${problem}`);
    const found = await this.#limit(async () =>
      name
        ? [await reader.get(kind, metadataOnly, { namespace, name })]
        : reader.list(kind, metadataOnly, { namespace, selector: labelSelector }),
    );
    const objects = found.flatMap((object) => (object && !isSkipped(object.raw) ? object.raw : []));
    if (!objects.some((object) => isKind(object, ENDPOINTS))) return objects;
    // Each member makes its own Endpoints for a Service.
    const services = await reader.list(SERVICE, metadataOnly, { namespace, metadataOnly: true });
    const names = new Set(services.map(({ metadata }) => metadata.name));
    return objects.filter(({ metadata }) => !names.has(metadata.name));
  }

  async #contentsOf(namespace: string): Promise<KubeObject[]> {
    try {
      this.#namespacedKinds ??= this.hub.catalog
        .preferred((group) => !isSkippedGroup(group))
        .then((kinds) => kinds.filter((kind) => kind.namespaced && !isSkippedKind(kind)));
      return (await Promise.all((await this.#namespacedKinds).map((kind) => this.#pick(kind, {}, namespace)))).flat();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`A snapshot needs everything in namespace ${namespace}. ${messageOf(error)}`);
    }
  }
}

export async function readSelection(placement: Placement, hub: Hub): Promise<Selection> {
  const selectors = parseObject(selectingSchema, placement.raw).spec.resourceSelectors;
  const selector = new Selector(placement, selectors, hub);
  const picks = await Promise.all(selectors.map((item) => selector.select(item)));
  const seen = new Set<string>();
  for (const object of picks.flat()) {
    const key = `${groupKindOf(object)} ${pathOf(object.metadata)}`;
    if (seen.has(key)) throw selector.invalid(`selects ${describe(refOf(object))} twice`);
    seen.add(key);
  }
  const idle = selectors.filter((_, position) => picks[position]?.length === 0);
  return { objects: picks.flat(), idle: idle.map(({ kind, name }) => (name ? `${kind} ${name}` : kind)) };
}
