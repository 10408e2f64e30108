// Whether each binding has the newest snapshots of the overrides that select its cluster. KubeFleet's rollout
// controller counts one that has not as out of date, though all its conditions may be True.
import { pathOf } from "../../../core/objects.ts";
import type { ObjectReader } from "../../../core/reader.ts";
import type { Scope } from "../kinds.ts";
import type { Member } from "../members.ts";
import { isForPlacement, overridePicker, readLatestOverrides } from "../run/overrides.ts";
import type { Binding } from "../schemas.ts";
import { contentOf, readContent } from "../snapshots.ts";
import { type Rollout, selectedClusters } from "./clusters.ts";

type Lists = Partial<Pick<Binding["spec"], "clusterResourceOverrideSnapshots" | "resourceOverrideSnapshots">>;

export function overridesIn({
  clusterResourceOverrideSnapshots = [],
  resourceOverrideSnapshots = [],
}: Lists): string[] {
  return [...clusterResourceOverrideSnapshots, ...resourceOverrideSnapshots.map(pathOf)];
}

/** A snapshot is named OVERRIDE-INDEX. */
function overrideOf(snapshot: string): string {
  return snapshot.replace(/-\d+$/, "");
}

/** By cluster: the newest snapshots that its binding lacks. */
export async function readMissingOverrides(
  scope: Scope,
  rollout: Rollout,
  members: ReadonlyMap<string, Member>,
  reader: ObjectReader,
): Promise<Map<string, string[]>> {
  const { metadata } = rollout.placement;
  const bound = selectedClusters(rollout).flatMap((one) => (one.binding ? { ...one, binding: one.binding } : []));
  const latest = bound.length > 0 ? await readLatestOverrides(reader, metadata.namespace) : [];
  const overrides = latest.filter((override) => isForPlacement(override, metadata));
  if (overrides.length === 0) return new Map();

  const indexes = [...new Set(bound.map(({ boundIndex }) => boundIndex))];
  const parts = await readContent(reader, scope, metadata, indexes);
  const pickers = new Map(
    indexes.map((index) => [index, overridePicker(overrides, metadata, contentOf(parts, index))]),
  );
  const newest = new Map(overrides.map((one) => [overrideOf(pathOf(one.metadata)), pathOf(one.metadata)]));
  return new Map(
    bound.flatMap(({ clusterName, binding, boundIndex }) => {
      const has = overridesIn(binding.spec);
      const member = members.get(clusterName);
      const selecting = overridesIn((member && pickers.get(boundIndex)?.(member)) ?? {});
      // An edit also concerns a cluster that the override no longer selects, or whose labels are not known.
      const edited = has.flatMap((snapshot) => newest.get(overrideOf(snapshot)) ?? []);
      const missing = [...new Set([...selecting, ...edited])].filter((snapshot) => !has.includes(snapshot));
      return missing.length > 0 ? [[clusterName, missing] as const] : [];
    }),
  );
}
