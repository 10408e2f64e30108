import * as z from "zod";
import type { ObjectReader } from "../../../core/reader.ts";
import { listOf, metadata, optional, type Seen, struct, text } from "../../../core/schema.ts";
import { labelSelector, matches } from "../../../core/selector.ts";
import { isFields, sortBy } from "../../../core/values.ts";
import { isEnvelope, KEY, SCOPES } from "../kinds.ts";
import { type Named, resourceId } from "../schemas.ts";
import { type Manifest, manifestSchema, type PlacementName, type Resource, resourceIn } from "../snapshots.ts";
import type { ClusterStatus } from "./schema.ts";

const clusterSelector = z.object({
  clusterSelectorTerms: listOf(z.object({ labelSelector: optional(labelSelector) })),
});

const overrideSchema = z.object({
  metadata,
  spec: struct({
    overrideSpec: struct({
      placement: optional(z.object({ name: text, scope: text })),
      clusterResourceSelectors: listOf(resourceId),
      resourceSelectors: listOf(resourceId),
      policy: struct({ overrideRules: listOf(z.object({ clusterSelector: optional(clusterSelector) })) }),
    }),
  }),
});
/** A snapshot of either kind. Only a ResourceOverrideSnapshot has a namespace. */
export type Override = Seen<z.output<typeof overrideSchema>>;

export type OverrideLists = Pick<ClusterStatus, "clusterResourceOverrideSnapshots" | "resourceOverrideSnapshots">;

/** The newest snapshot of each override of either kind. With a namespace, those of other namespaces are left out. */
export async function readLatestOverrides(reader: ObjectReader, namespace?: string): Promise<Override[]> {
  const latest = { selector: { matchLabels: { [KEY.latest]: "true" } }, optional: true };
  const lists = SCOPES.map(({ overrideSnapshot, namespaced }) =>
    reader.list(overrideSnapshot, overrideSchema, namespaced && namespace ? { ...latest, namespace } : latest),
  );
  return (await Promise.all(lists)).flat();
}

function keyOf({ group, version, kind, name, namespace }: Resource): string {
  return JSON.stringify([group, version, kind, name, namespace]);
}

/** An envelope stands for the manifests that it wraps. */
function unwrapped(manifest: Manifest): Manifest[] {
  if (!isEnvelope(resourceIn(manifest))) return [manifest];
  const wrapped = isFields(manifest.data) ? Object.values(manifest.data) : [];
  return wrapped.flatMap((item) => manifestSchema.safeParse(item).data ?? []);
}

/** Everything that a selector can hit: each resource, and the namespace it lives in. */
function selectableIn(content: readonly Manifest[]): Set<string> {
  const keys = new Set<string>();
  for (const resource of content.flatMap(unwrapped).map(resourceIn)) {
    keys.add(keyOf(resource));
    if (!resource.namespace) continue;
    keys.add(keyOf({ group: "", version: "v1", kind: "Namespace", name: resource.namespace, namespace: "" }));
  }
  return keys;
}

export function isForPlacement({ metadata: { namespace }, spec }: Override, of: PlacementName): boolean {
  const { placement } = spec.overrideSpec;
  if (!placement) return true;
  const sameScope = placement.scope === "Namespaced" ? namespace !== "" && namespace === of.namespace : !of.namespace;
  return sameScope && placement.name === of.name;
}

function selectsResource({ metadata: { namespace }, spec }: Override, selectable: ReadonlySet<string>): boolean {
  const selectors = namespace ? spec.overrideSpec.resourceSelectors : spec.overrideSpec.clusterResourceSelectors;
  return selectors.some((selector) => selectable.has(keyOf({ ...selector, namespace })));
}

function selectsCluster({ spec }: Override, { metadata: { labels } }: Pick<Named, "metadata">): boolean {
  return spec.overrideSpec.policy.overrideRules.some((rule) => {
    const terms = rule.clusterSelector?.clusterSelectorTerms;
    return terms && (terms.length === 0 || terms.some((term) => matches(term.labelSelector, labels)));
  });
}

/** Gives each cluster the overrides that concern it, this placement and this content. */
export function overridePicker(
  overrides: readonly Override[],
  placement: PlacementName,
  content: readonly Manifest[],
): (member: Pick<Named, "metadata">) => OverrideLists {
  const selectable = selectableIn(content);
  const relevant = sortBy(
    overrides.filter((override) => isForPlacement(override, placement) && selectsResource(override, selectable)),
    (override) => override.metadata.namespace,
    (override) => override.metadata.name,
  );
  return (member) => {
    const picked = relevant
      .filter((override) => selectsCluster(override, member))
      .map(({ metadata: { name, namespace } }) => ({ name, namespace }));
    return {
      clusterResourceOverrideSnapshots: picked.filter(({ namespace }) => !namespace).map(({ name }) => name),
      resourceOverrideSnapshots: picked.filter(({ namespace }) => namespace),
    };
  };
}
