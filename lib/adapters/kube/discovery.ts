// Every kind that an API server can list and watch, at the version that it prefers.
import pLimit from "p-limit";
import * as z from "zod";
import { groupKindOf, type Kind } from "../../core/objects.ts";
import { flag, listOf, struct, text } from "../../core/schema.ts";
import { failedWith } from "../../engine/ports.ts";
import { parsed } from "./answers.ts";

/** From 1.30 on a server tells all in one answer. An earlier one names its groups, which are then asked one by one. */
const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
const GROUPS_AT_ONCE = 8;

const names = { shortNames: listOf(z.string()), verbs: listOf(z.string()) };
const resource = z.object({ resource: text, scope: text, responseKind: struct({ kind: text }), ...names });
const root = z.object({
  items: listOf(
    z.object({
      metadata: struct({ name: text }),
      versions: listOf(z.object({ version: text, resources: listOf(resource) })),
    }),
  ),
  versions: listOf(z.string()),
  groups: listOf(z.object({ name: text, versions: listOf(z.object({ version: text })) })),
});
const resourceList = z.object({ resources: listOf(z.object({ name: text, kind: text, namespaced: flag, ...names })) });

type Get = (path: string, headers?: Record<string, string>) => Promise<unknown>;
type Offered = Kind & { readonly verbs: readonly string[] };

async function ofGroup(get: Get, group: string, version: string): Promise<Offered[]> {
  const path = group
    ? `/apis/${encodeURIComponent(group)}/${encodeURIComponent(version)}`
    : `/api/${encodeURIComponent(version)}`;
  try {
    const { resources } = parsed(resourceList, (await get(path)) ?? {}, "a resource list");
    return resources.map(({ name, ...rest }) => ({ ...rest, group, version, plural: name }));
  } catch (error) {
    // An aggregated API that is down must not hide every other kind.
    if (failedWith(error, "Unavailable", "Forbidden")) return [];
    throw error;
  }
}

async function below(get: Get, path: string): Promise<Offered[]> {
  const { items, versions, groups } = parsed(
    root,
    (await get(path, { accept: AGGREGATED })) ?? {},
    "a list of API groups",
  );
  const told = items.flatMap(({ metadata: { name: group }, versions }) =>
    versions.flatMap(({ version, resources }) =>
      resources.map(({ resource: plural, scope, responseKind: { kind }, ...rest }) => ({
        ...rest,
        group,
        version,
        kind,
        plural,
        namespaced: scope === "Namespaced",
      })),
    ),
  );
  const limit = pLimit(GROUPS_AT_ONCE);
  const asked = [
    ...versions.map((version) => limit(ofGroup, get, "", version)),
    ...groups.flatMap(({ name, versions }) => versions.map(({ version }) => limit(ofGroup, get, name, version))),
  ];
  return [...told, ...(await Promise.all(asked)).flat()];
}

export async function discoverKinds(get: Get): Promise<Kind[]> {
  const kinds = new Map<string, Kind>();
  // A group's versions come in the order of the server's preference.
  for (const { verbs, ...kind } of (await Promise.all([below(get, "/api"), below(get, "/apis")])).flat()) {
    const isReadable = verbs.includes("list") && verbs.includes("get") && /^[a-z\d-]+$/.test(kind.plural);
    if (isReadable && !kinds.has(groupKindOf(kind))) kinds.set(groupKindOf(kind), kind);
  }
  return [...kinds.values()];
}
