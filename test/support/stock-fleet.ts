// A stand-in for Fleet's controller, with the habits that matter to a second writer, as seen beside the real one:
// - It words a status by its quirks (the Bundle's resourceKey cleared, a source ready if any of its bundles is).
// - A Bundle wakes on its deployments and its spec, never on its own status. A GitRepo follows its Bundles after 3 s.
// - A Cluster wakes on a deployment's spec, applied ID or readiness, so it misses drift and a failed apply.
// - A GitRepo, a Cluster and a group wake on any write to themselves.
// - Its gauge of a Bundle comes from the answer to its own patch.
// - Bundles and GitRepos get an unguarded patch of what differs from its cache. Clusters and groups are replaced whole.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { createCluster } from "../../lib/adapters/kube/cluster.ts";
import { connectByKubeconfig } from "../../lib/adapters/kube/kubeconfig.ts";
import { type Kind, pathOf } from "../../lib/core/objects.ts";
import { findCondition, parseObject } from "../../lib/core/schema.ts";
import { matches } from "../../lib/core/selector.ts";
import { groupBy, mergePatchBetween, omitEmpty, sameValue } from "../../lib/core/values.ts";
import { stageBundle } from "../../lib/sandbox/demo/stock-rollout.ts";
import type { Request } from "../../lib/sandbox/request.ts";
import { clusterStatus } from "../../lib/systems/fleet/cluster.ts";
import { deploymentOf, ownerOf, STATES } from "../../lib/systems/fleet/deployment.ts";
import { groupStatus } from "../../lib/systems/fleet/group.ts";
import { BUNDLE, BUNDLE_DEPLOYMENT, CLUSTER, CLUSTER_GROUP, GIT_REPO, LABELS } from "../../lib/systems/fleet/kinds.ts";
import { readyCondition } from "../../lib/systems/fleet/ready.ts";
import * as schemas from "../../lib/systems/fleet/schemas.ts";
import { gitRepoStatus } from "../../lib/systems/fleet/source.ts";
import { readyRatio, storedSummary } from "../../lib/systems/fleet/summary.ts";
import type { Json } from "./sandbox.ts";

const STOCK_MANAGER = "fleetcontroller";
const GIT_REPO_DELAY_MS = 3_000;
const PROCESSED = { type: "Processed", status: "True" };

const listedState = ({ nonReadyResources }: Json) =>
  STATES.find((state) => nonReadyResources.some(({ bundleState }) => bundleState === state));

function statusWith({ status = {} }: Json, fields: Json, ...conditions: Json[]) {
  const list = [...(status.conditions ?? [])];
  for (const condition of conditions) {
    const index = list.findIndex(({ type }) => type === condition.type);
    list[index < 0 ? list.length : index] = condition;
  }
  return { ...status, ...fields, conditions: list };
}

/** Resolves once it has listed everything, and runs until the process ends. It serves one namespace's own clusters, and no HelmOps. */
export async function startStockFleet(kubeconfig: string, request: Request) {
  const server = createCluster(connectByKubeconfig({ kubeconfig }));
  const gauges = new Map<string, number>();
  const { signal } = new AbortController();
  const kinds = [BUNDLE_DEPLOYMENT, BUNDLE, GIT_REPO, CLUSTER, CLUSTER_GROUP];
  const cache = new Map(kinds.map((kind) => [kind, new Map<string, Json>()]));
  const cached = (kind: Kind, namespace: string, name: string) => cache.get(kind)?.get(pathOf({ namespace, name }));
  const all = (kind: Kind, namespace?: string): Json[] =>
    [...(cache.get(kind)?.values() ?? [])].filter(({ metadata }) => !namespace || metadata.namespace === namespace);
  const deploymentsOf = ({ metadata }: Json, label: string) =>
    all(BUNDLE_DEPLOYMENT).filter(
      ({ metadata: { labels } }) =>
        labels[label] === metadata.name && labels[LABELS.bundleNamespace] === metadata.namespace,
    );
  const reduced = (object: Json) => deploymentOf(parseObject(schemas.bundleDeployment, object));

  /** False after a conflict. */
  async function send(method: string, kind: Kind, { metadata }: Json, body: Json, subresource = "") {
    const collection = `/apis/${kind.group}/${kind.version}/namespaces/${metadata.namespace}/${kind.plural}`;
    const path = method === "POST" ? collection : `${collection}/${metadata.name}${subresource}`;
    const { status, text } = await request(method, `${path}?fieldManager=${STOCK_MANAGER}`, body);
    if (status >= 300 && ![404, 409, 429].includes(status)) throw new Error(`${method} ${path}: ${text}`);
    if (kind === BUNDLE && status < 300)
      gauges.set(
        `name="${metadata.name}",namespace="${metadata.namespace}"`,
        JSON.parse(text).status.summary?.ready ?? 0,
      );
    return status < 300 || status === 404;
  }
  async function patchStatus(kind: Kind, object: Json, status: Json) {
    const patch = mergePatchBetween(object.status ?? {}, status);
    return !patch || send("PATCH", kind, object, { status: patch }, "/status");
  }
  const putStatus = (kind: Kind, object: Json, status: Json) =>
    send("PUT", kind, object, { ...object, status }, "/status");

  async function reconcileBundle(bundle: Json) {
    const stored = deploymentsOf(bundle, LABELS.bundle);
    const { deployments, status, summary } = stageBundle(bundle, all(CLUSTER, bundle.metadata.namespace), stored);
    const content = ({ metadata, spec }: Json) => ({ labels: metadata.labels, spec });
    let isDone = true;
    for (const wanted of deployments) {
      const before = stored.find(({ metadata }) => metadata.namespace === wanted.metadata.namespace);
      if (before && sameValue(content(before), content(wanted))) continue;
      if (!(await send(before ? "PUT" : "POST", BUNDLE_DEPLOYMENT, wanted, wanted))) isDone = false;
    }
    const display = omitEmpty({ readyClusters: readyRatio(summary), state: listedState(summary) });
    const ready = readyCondition(bundle.status?.conditions ?? [], summary, "Cluster", Date.now());
    const fields = { ...status, summary: storedSummary(summary), display, resourceKey: undefined };
    return (await patchStatus(BUNDLE, bundle, statusWith(bundle, fields, ready))) && isDone;
  }

  function reconcileGitRepo(repo: Json) {
    const bundles = all(BUNDLE, repo.metadata.namespace)
      .filter(({ metadata }) => metadata.labels?.[LABELS.gitRepo] === repo.metadata.name)
      .map(({ metadata, status }) => {
        const ready = findCondition(status?.conditions ?? [], "Ready");
        return { ...metadata, unready: ready?.status === "False" ? ready : null };
      });
    const deployments = deploymentsOf(repo, LABELS.gitRepo).map(reduced);
    const { fields, ready } = gitRepoStatus(parseObject(schemas.gitRepo, repo), deployments, bundles, Date.now());
    return patchStatus(GIT_REPO, repo, statusWith(repo, fields, ready));
  }

  async function reconcileCluster(cluster: Json) {
    if (!cluster.status?.namespace) return true;
    const deployments = all(BUNDLE_DEPLOYMENT, cluster.status.namespace).map((object) => ({
      ...reduced(object),
      owner: ownerOf(object.metadata.labels) ?? null,
    }));
    const exists = (owner: Json) => owner?.kind === GIT_REPO.kind && !!cached(GIT_REPO, owner.namespace, owner.name);
    const parsed = parseObject(schemas.cluster, cluster);
    const { fields, summary, ready } = clusterStatus(parsed, deployments, exists, Date.now());
    const withReadyOne = deployments.filter(({ owner, state }) => exists(owner) && state === "Ready");
    const readyGitRepos = groupBy(withReadyOne, ({ owner }) => owner && pathOf(owner)).size;
    const state = cluster.status.agent?.lastSeen ? listedState(summary) : "WaitCheckIn";
    const display = omitEmpty({ readyBundles: readyRatio(summary), state });
    return putStatus(CLUSTER, cluster, statusWith(cluster, { ...fields, display, readyGitRepos }, ready, PROCESSED));
  }

  function reconcileGroup(group: Json) {
    const members = all(CLUSTER, group.metadata.namespace)
      .filter(({ metadata }) => group.spec?.selector && matches(group.spec.selector, metadata.labels))
      .map((cluster) => parseObject(schemas.member, cluster))
      .map(({ metadata, status }) => ({ ...metadata, summary: status.summary, counts: status.resourceCounts }));
    const { fields, summary, ready } = groupStatus(parseObject(schemas.clusterGroup, group), members, Date.now());
    const display = omitEmpty({ ...(fields.display as object), state: listedState(summary) });
    return putStatus(CLUSTER_GROUP, group, statusWith(group, { ...fields, display }, ready, PROCESSED));
  }

  const reconcilers = new Map<Kind, (object: Json) => Promise<boolean>>([
    [BUNDLE, reconcileBundle],
    [GIT_REPO, reconcileGitRepo],
    [CLUSTER, reconcileCluster],
    [CLUSTER_GROUP, reconcileGroup],
  ]);
  const [dirty, delayed, working] = [new Set<string>(), new Set<string>(), new Set<string>()];

  /** A work queue: one worker for each object, and one more round if it is woken meanwhile. */
  function wake(kind: Kind, { namespace, name }: Json) {
    const key = `${kind.kind}/${namespace}/${name}`;
    dirty.add(key);
    if (working.has(key)) return;
    const work = async () => {
      for (await sleep(1); dirty.delete(key); await sleep(1)) {
        const object = cached(kind, namespace, name);
        if (!object || (await reconcilers.get(kind)?.(object))) continue;
        dirty.add(key);
        await sleep(10);
      }
      working.delete(key);
    };
    working.add(key);
    void work();
  }

  function onChange(kind: Kind, before: Json, after: Json) {
    const { metadata } = after ?? before;
    const labels = metadata.labels ?? {};
    const differs = (pick: (object: Json) => unknown) =>
      !before || !after || !isDeepStrictEqual(pick(before), pick(after));
    if (kind === BUNDLE_DEPLOYMENT) {
      if (differs(({ status }) => status))
        wake(BUNDLE, { namespace: labels[LABELS.bundleNamespace], name: labels[LABELS.bundle] });
      if (differs(({ spec, status }) => [spec, status?.appliedDeploymentID, status?.ready]))
        wake(CLUSTER, { namespace: labels[LABELS.clusterNamespace], name: labels[LABELS.cluster] });
    } else if (kind !== BUNDLE || differs(({ metadata }) => [metadata.generation, metadata.labels]))
      wake(kind, metadata);

    const repo = { namespace: metadata.namespace, name: labels[LABELS.gitRepo] };
    if (kind === BUNDLE && repo.name && differs(({ status }) => status) && !delayed.has(pathOf(repo))) {
      delayed.add(pathOf(repo));
      setTimeout(() => delayed.delete(pathOf(repo)) && wake(GIT_REPO, repo), GIT_REPO_DELAY_MS).unref();
    }
    if (kind !== CLUSTER) return;
    for (const group of all(CLUSTER_GROUP, metadata.namespace)) wake(CLUSTER_GROUP, group.metadata);
    if (differs(({ metadata, spec, status }) => [metadata.labels, spec, status?.namespace]))
      for (const bundle of all(BUNDLE, metadata.namespace)) wake(BUNDLE, bundle.metadata);
  }

  const versions = await Promise.all(
    kinds.map((kind) => server.list(kind, {}, (object) => cache.get(kind)?.set(pathOf(object.metadata), object))),
  );
  void kinds.map((kind, index) =>
    server.watch(kind, { resourceVersion: versions[index], timeoutSeconds: 7200, signal }, (event) => {
      if (event.type === "BOOKMARK") return;
      const [objects, key] = [cache.get(kind), pathOf(event.object.metadata)];
      const before = objects?.get(key);
      if (event.type === "DELETED") objects?.delete(key);
      else objects?.set(key, event.object);
      onChange(kind, before, objects?.get(key));
    }),
  );
  for (const kind of reconcilers.keys()) for (const { metadata } of all(kind)) wake(kind, metadata);

  return { metrics: () => [...gauges].map(([labels, ready]) => `fleet_bundle_ready{${labels}} ${ready}\n`).join("") };
}
