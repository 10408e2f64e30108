// Which parents an event concerns. Each child's links are remembered, so that a parent it has left hears of it too.
import { isDeepStrictEqual } from "node:util";
import { type Kind, type KubeObject, keyOf, type Name, pathOf, type Ref, refOf, refTo } from "../../core/objects.ts";
import { matches } from "../../core/selector.ts";
import type { Event, Index, Route, Watch } from "../../core/system.ts";
import { MISSED_CHECK_IN_MS } from "./check-ins.ts";
import { ownerOf } from "./deployment.ts";
import { BUNDLE, BUNDLE_DEPLOYMENT, CLUSTER, CLUSTER_GROUP, GIT_REPO, HELM_OP, MAPPING, NAMESPACE } from "./kinds.ts";
import {
  type BundleLinks,
  bundleLinksOf,
  type ClusterLinks,
  clusterLinksOf,
  type GroupLinks,
  groupLinksOf,
  type Links,
  linksOf,
  type Sources,
} from "./links.ts";

/** What is remembered of the object before the event and after it, once if that is the same. */
function bothSides<Entry>({ object, previous }: Event<Entry>, remember: (object: KubeObject) => Entry): Entry[] {
  const now = remember(object);
  const before = previous === undefined ? now : previous;
  return isDeepStrictEqual(before, now) ? [now] : [before, now];
}

function routesTo(kind: Kind, namespace: string | undefined, name: string | undefined): Route[] {
  return namespace && name ? [refTo(kind, { namespace, name })] : [];
}

function sourcesOf(namespace: string | undefined, { gitRepo, helmOp }: Sources): Route[] {
  return [...routesTo(GIT_REPO, namespace, gitRepo), ...routesTo(HELM_OP, namespace, helmOp)];
}

function parentsOf(links: Links): Route[] {
  return [...routesTo(BUNDLE, links.namespace, links.bundle), ...sourcesOf(links.namespace, links)];
}

function isIndexed(index: Index, owner: Ref): boolean {
  return index.get(owner.kind === GIT_REPO.kind ? gitRepoWatch : helmOpWatch, owner) !== undefined;
}

export const deploymentWatch: Watch<Links> = {
  kind: BUNDLE_DEPLOYMENT,
  anyNamespace: true,
  remember: linksOf,
  lookupKey: ({ owner, cluster }) => [owner, cluster],
  *route(event, index) {
    const { namespace = "", labels } = event.object.metadata;
    const owner = ownerOf(labels);
    // Had its owner gone before the watcher knew of this deployment, the Cluster would still remember that it exists.
    const rebuild = owner !== undefined && event.previous?.owner !== keyOf(owner) && !isIndexed(index, owner);
    const clusters = [...index.find(clusterWatch, namespace)];
    for (const cluster of clusters) yield { ...refTo(CLUSTER, cluster), rebuild };
    yield* bothSides(event, linksOf).flatMap(parentsOf);
    for (const cluster of clusters) {
      for (const group of index.list(groupWatch, cluster.namespace))
        if (matches(group.entry.selector, cluster.entry.labels))
          yield { ...refTo(CLUSTER_GROUP, group), verdictOnly: true };
    }
  },
};

export const bundleWatch: Watch<BundleLinks> = {
  kind: BUNDLE,
  remember: bundleLinksOf,
  lookupKey: ({ namespace, mayHavePartitions }) => (mayHavePartitions ? namespace : []),
  *route(event) {
    const sides = bothSides(event, bundleLinksOf);
    const isNew = sides.length > 1 || event.previous === undefined;
    for (const links of sides) {
      // Until now, changes of this Bundle's targets were not routed to its source.
      const rebuild = isNew && links.mayHavePartitions;
      for (const source of sourcesOf(links.namespace, links)) yield { ...source, rebuild };
    }
  },
};

/** The Bundles with rollout partitions of their own in these namespaces, and their sources. */
function* partitionedIn(index: Index, namespaces: Iterable<string | undefined>): Iterable<Route> {
  for (const namespace of new Set(namespaces)) {
    for (const bundle of index.find(bundleWatch, namespace ?? ""))
      yield* [refTo(BUNDLE, bundle), ...sourcesOf(namespace, bundle.entry)];
  }
}

/** The namespaces whose Bundles may reach into others. */
function mappingNamespaces(index: Index): (string | undefined)[] {
  return [...index.list(mappingWatch)].map(({ namespace }) => namespace);
}

/** Those whose targets may depend on a Cluster or a group. */
function partitionedAround(index: Index, { namespace }: Name): Iterable<Route> {
  return partitionedIn(index, [namespace, ...mappingNamespaces(index)]);
}

export const mappingWatch: Watch<true> = {
  kind: MAPPING,
  auxiliary: true,
  remember: () => true,
  route: ({ object }, index) => partitionedIn(index, [object.metadata.namespace]),
};

export const namespaceWatch: Watch = {
  kind: NAMESPACE,
  auxiliary: true,
  anyNamespace: true,
  route: (_, index) => partitionedIn(index, mappingNamespaces(index)),
};

/** Clusters count a GitRepo or HelmOp only while it exists, and through a mapping they may be in any namespace. */
function ownerWatch(kind: Kind): Watch<true> {
  return {
    kind,
    anyNamespace: true,
    remember: () => true,
    *route({ type, object }, index) {
      if (type === "MODIFIED") return;
      const namespaces = new Set(
        [...index.find(deploymentWatch, keyOf(refOf(object)))].map(({ namespace }) => namespace),
      );
      for (const namespace of namespaces) {
        for (const cluster of index.find(clusterWatch, namespace ?? "")) yield refTo(CLUSTER, cluster);
      }
    },
  };
}

export const gitRepoWatch: Watch<true> = ownerWatch(GIT_REPO);
export const helmOpWatch: Watch<true> = { ...ownerWatch(HELM_OP), optional: true };

/** Whether the agent has checked in on time, or not at all. Neither changes the verdict of its Bundles. */
function isRoutine(before: string, after: string): boolean {
  const gap = Date.parse(after) - Date.parse(before);
  return before === after || (gap >= 0 && gap <= MISSED_CHECK_IN_MS);
}

export const clusterWatch: Watch<ClusterLinks> = {
  kind: CLUSTER,
  full: true,
  auxiliary: true,
  remember: clusterLinksOf,
  lookupKey: ({ namespace }) => namespace,
  needsRebuild: (before, after) => before.namespace !== after.namespace,
  *route({ type, object, previous }, index) {
    const { metadata } = object;
    const now = clusterLinksOf(object);
    const before = type === "MODIFIED" ? previous : undefined;
    for (const group of index.list(groupWatch, metadata.namespace)) {
      const [was, is] = [previous, now].map((side) => side !== undefined && matches(group.entry.selector, side.labels));
      // Until now the events of this member's deployments were not routed to the group.
      const rebuild = is === true && now.namespace !== "" && !(was && previous?.namespace === now.namespace);
      if (was || is) yield { ...refTo(CLUSTER_GROUP, group), rebuild };
    }
    if (!before || !isDeepStrictEqual(before.labels, now.labels)) yield* partitionedAround(index, metadata);
    if (before?.obstacle === now.obstacle && isRoutine(before.lastSeen, now.lastSeen)) return;
    for (const { entry } of index.find(deploymentWatch, pathOf(metadata))) yield* parentsOf(entry);
  },
};

export const groupWatch: Watch<GroupLinks> = {
  kind: CLUSTER_GROUP,
  full: true,
  auxiliary: true,
  remember: groupLinksOf,
  route: ({ type, object, previous }, index) =>
    type === "MODIFIED" && isDeepStrictEqual(previous, groupLinksOf(object))
      ? []
      : partitionedAround(index, object.metadata),
};
