// Everything that is wrong, one entry for each cause, whichever bundles and clusters it touches.
import { byVariant, earliest, groupAlike, lastName, latestIfLater, sharedFlags } from "../../core/causes.ts";
import { type Health, worstFirst } from "../../core/health.ts";
import { describe, groupOf, pathOf } from "../../core/objects.ts";
import { groupBy, upsert } from "../../core/values.ts";
import type { Cause, Delivery, Standing } from "../../core/verdict.ts";
import type { Assessment } from "./assessment.ts";
import { isUnready } from "./deliveries.ts";
import { distinct } from "./json.ts";

type Labels = Readonly<Record<string, string>>;

export interface CauseGroup extends Pick<Standing, "symptom" | "deliberate"> {
  readonly hub: string;
  readonly health: Health;
  readonly state: string;
  /** That of one of its occurrences, with nothing masked. */
  readonly message: string;
  /** By ID. */
  readonly clusters: readonly string[];
  /** As `namespace/name`. */
  readonly bundles: readonly string[];
  /** The other objects whose own cause it is, such as `GitRepo fleet-default/apps`. */
  readonly objects: readonly string[];
  /** What it is about within those, such as `git job`. */
  readonly subjects: readonly string[];
  /** Those that all its clusters share, and that no ready cluster of that system has. */
  readonly labels: Labels;
  /** The earliest. */
  readonly since?: string | undefined;
  /** The latest, where the ages differ. */
  readonly latestSince?: string | undefined;
  readonly commits: readonly string[];
  /** The resources of the occurrence that gave the message. */
  readonly causes: readonly Cause[];
  /** Where the occurrences' texts differ: each text, with those that have it. `message` is then only an example. */
  readonly variants?: readonly CauseVariant[] | undefined;
}

export type CauseVariant = Pick<
  CauseGroup,
  "message" | "causes" | "clusters" | "bundles" | "objects" | "since" | "latestSince" | "commits"
>;

/** One thing that is not ready: a delivery, or a cause that belongs to an object. */
interface Occurrence extends Standing, Partial<Pick<Delivery, "cluster" | "displayName" | "clusterLabels" | "bundle">> {
  /** The API group. A cluster's ID and its labels mean something only there. */
  readonly system: string;
  readonly object?: Assessment;
  readonly subject?: string;
}

/** The causes that are no delivery's. An object that reaches no cluster is one cause, whole. */
function ownOccurrences(item: Assessment): Occurrence[] {
  const { deliveries, ownCauses = [], isCluster, displayName, labels, health, state, message, since, revision } = item;
  const place = isCluster ? { cluster: pathOf(item), displayName, clusterLabels: labels ?? {} } : {};
  const own = ownCauses.filter(isUnready);
  const isToldInParts = own.length > 0 || deliveries?.some(isUnready);
  const standings = isToldInParts
    ? own
    : [{ health, state, message, fault: item.fault, since, revision, causes: item.causes, ...sharedFlags([item]) }];
  return standings.map((standing) => ({ ...standing, ...place, system: groupOf(item.apiVersion), object: item }));
}

/** A delivery is reported by its repo, its bundle, its cluster and that cluster's groups, and counts once. */
function occurrencesIn(items: readonly Assessment[]): Occurrence[] {
  const found = new Map<string, Occurrence>();
  for (const item of items.filter(isUnready)) {
    const system = groupOf(item.apiVersion);
    for (const delivery of item.deliveries?.filter(isUnready) ?? []) {
      const key = `${system}\n${delivery.cluster}\n${delivery.bundle ?? pathOf(item)}\n${delivery.state}`;
      if (!found.has(key))
        found.set(key, delivery.bundle ? { ...delivery, system } : { ...delivery, system, object: item });
    }
    if (item.toldBy) continue;
    for (const [index, own] of ownOccurrences(item).entries())
      upsert(found, `${item.apiVersion} ${describe(item)} ${index}`, () => own);
  }
  return [...found.values()];
}

/** Every `key=value` of the clusters on which all is ready, among the objects of one system. */
function readyLabels(items: readonly Assessment[]): Set<string> {
  const settled = new Set(occurrencesIn(items).map(({ cluster }) => cluster));
  const pairs = new Set<string>();
  const add = (cluster: string, labels: Labels | undefined): void => {
    if (!labels || settled.has(cluster)) return;
    settled.add(cluster);
    for (const [key, value] of Object.entries(labels)) pairs.add(`${key}=${value}`);
  };
  for (const item of items) {
    if (item.isCluster) add(pathOf(item), item.labels);
    for (const { cluster, clusterLabels } of item.deliveries ?? []) add(cluster, clusterLabels);
  }
  return pairs;
}

function sharedLabels(same: readonly Occurrence[], ofReady: (system: string) => ReadonlySet<string>): Labels {
  const ready = distinct(same.map(({ system }) => system)).map(ofReady);
  const [first, ...others] = same.filter(({ cluster }) => cluster).map(({ clusterLabels = {} }) => clusterLabels);
  return Object.fromEntries(
    Object.entries(first ?? {}).filter(
      ([key, value]) =>
        !ready.some((pairs) => pairs.has(`${key}=${value}`)) && others.every((labels) => labels[key] === value),
    ),
  );
}

/** A standing's own words, or those of its first resource. */
export function wordsOf({ message, causes: [inner] = [] }: Standing): string {
  return message || (inner ? `${inner.subject}: ${wordsOf(inner) || inner.state}` : "");
}

function factsOf(same: readonly Occurrence[]): CauseVariant {
  const first = same[0] as Occurrence;
  const times = same.map(({ since }) => since);
  return {
    message: wordsOf(first),
    clusters: distinct(same.map(({ cluster }) => cluster)),
    bundles: distinct(same.map(({ bundle }) => bundle)),
    objects: distinct(same.map(({ object }) => (object && !object.isCluster ? describe(object) : undefined))),
    since: earliest(times),
    latestSince: latestIfLater(times),
    commits: distinct(same.map(({ revision }) => revision)),
    causes: first.causes ?? [],
  };
}

function groupsOfHub(hub: string, items: readonly Assessment[], whole: readonly Assessment[]): CauseGroup[] {
  const labelsBySystem = new Map<string, Set<string>>();
  const ofReady = (system: string): Set<string> =>
    upsert(labelsBySystem, system, () =>
      readyLabels(whole.filter((item) => item.hub === hub && groupOf(item.apiVersion) === system)),
    );
  const alike = groupAlike(occurrencesIn(items), ({ cluster, object, displayName = "" }) => [
    lastName(cluster || object?.name || ""),
    displayName,
  ]);
  return alike.map((same) => {
    const first = same[0] as Occurrence;
    return {
      hub,
      health: first.health,
      state: first.state,
      ...factsOf(same),
      subjects: distinct(same.map(({ subject }) => subject)),
      labels: sharedLabels(same, ofReady),
      ...sharedFlags(same),
      variants: byVariant(same)?.map(factsOf),
    };
  });
}

/**
 * Worst first, then the most widespread. A cluster's ID means something only on its hub, so hubs are kept apart.
 * `whole` is the fleet that the assessments were picked from, whose ready clusters say which labels mean nothing.
 */
export function groupByCause(assessments: readonly Assessment[], whole = assessments): CauseGroup[] {
  const groups = [...groupBy(assessments, ({ hub }) => hub)].flatMap(([hub, items]) => groupsOfHub(hub, items, whole));
  const spread = ({ clusters, objects }: CauseGroup): number => clusters.length || objects.length;
  return worstFirst(groups.sort((a, b) => spread(b) - spread(a)));
}
