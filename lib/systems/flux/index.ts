import { unlessForbidden } from "../../core/errors.ts";
import { judge, type Viewpoint } from "../../core/judge.ts";
import { type Product, unread } from "../../core/judged.ts";
import { byReference, type Child } from "../../core/links.ts";
import type { Kind } from "../../core/objects.ts";
import type { Reader } from "../../core/reader.ts";
import type { Ruling } from "../../core/rules.ts";
import { compiled } from "../../core/schema.ts";
import { declareKind } from "../../core/system.ts";
import {
  dependenciesOf,
  type FluxObject,
  fluxObject,
  HELM_CHART,
  HELM_RELEASE,
  KUSTOMIZATION,
  type Link,
  ORIGINS,
  sourceOf,
} from "./kinds.ts";
import { type Found, fluxVerdict, isThere, nameOf, waitsForDependency } from "./verdict.ts";

async function read(link: Link, reader: Reader, viewpoint: Viewpoint): Promise<Found> {
  if (viewpoint.lacks?.(link.kind)) return { unread: unread(link.kind, false) };
  const found = await unlessForbidden(Promise.all([reader.get(link.kind, fluxObject, link, { optional: true })]));
  return found ? found[0] : { unread: unread(link.kind, true) };
}

/** Its sources and, while it waits for them, its dependencies and theirs. By `nameOf`. */
async function surroundingsOf(start: FluxObject, reader: Reader, viewpoint: Viewpoint): Promise<Map<string, Found>> {
  const found = new Map<string, Found>();
  const queue = [start];
  for (const object of queue) {
    const links = [sourceOf(object) ?? [], waitsForDependency(object) ? dependenciesOf(object) : []].flat();
    for (const link of links) {
      if (found.has(nameOf(link))) continue;
      const other = await read(link, reader, viewpoint);
      found.set(nameOf(link), other);
      if (isThere(other)) queue.push(other);
    }
  }
  return found;
}

/** A malformed object names nothing. Its own verdict says what is wrong with it. */
function named(kind: Kind, linksOf: (object: FluxObject) => Link[]): Child["link"] {
  return byReference((raw) => {
    const { data } = compiled(fluxObject).safeParse(raw);
    return data ? linksOf({ ...data, raw }).filter((link) => link.kind === kind) : [];
  });
}

function source(kind: Kind, children?: readonly Child[]): Child {
  return { kind, link: named(kind, (object) => [sourceOf(object) ?? []].flat()), auxiliary: true, children };
}

/** An event anywhere along a chain of dependencies concerns all that wait behind it. */
function withDependencies(kind: Kind, sources: readonly Child[]): Child[] {
  const children = [...sources];
  const link = named(kind, (object) => (waitsForDependency(object) ? dependenciesOf(object) : []));
  children.push({ kind, link, auxiliary: true, children });
  return children;
}

const ORIGIN_CHILDREN = ORIGINS.map((kind) => source(kind));
const CHILDREN = new Map<Kind, readonly Child[]>([
  [HELM_RELEASE, withDependencies(HELM_RELEASE, [...ORIGIN_CHILDREN, source(HELM_CHART, ORIGIN_CHILDREN)])],
  [KUSTOMIZATION, withDependencies(KUSTOMIZATION, ORIGIN_CHILDREN)],
  [HELM_CHART, ORIGIN_CHILDREN],
]);

export function flux(ruling: Ruling): Product {
  const rules = judge({
    schema: fluxObject,
    gather: async (object, reader, viewpoint) => ({ object, others: await surroundingsOf(object, reader, viewpoint) }),
    verdict: ({ object, others }, { cluster }) =>
      cluster === undefined ? fluxVerdict(object, { find: (link) => others.get(nameOf(link)), ruling }) : undefined,
  });
  // The last is shown first, and a source's failure is the root of the others'.
  const kinds = [...CHILDREN.keys(), ...ORIGINS];
  return {
    name: "flux",
    kinds: kinds.map((kind) => declareKind({ kind, auxiliary: true, children: CHILDREN.get(kind), judge: rules })),
  };
}
