// A small fleet on a real server, and ways to tell whether its status is right and whether anything is being written.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { timestamp } from "../../lib/core/values.ts";
import { compute, differences, readAll } from "./oracle.ts";
import type { Json, Target, TestSandbox } from "./sandbox.ts";

const apiVersion = "fleet.cattle.io/v1alpha1";
const STARTED_MS = Date.now();
const kinds = ["BundleDeployment", "Bundle", "GitRepo", "HelmOp", "Cluster", "ClusterGroup"];
export const fleetKinds: Target[] = kinds.map((kind) => ({ apiVersion, kind }));

export function fleetLabels(labels: Record<string, string | null>) {
  return Object.fromEntries(Object.entries(labels).map(([key, value]) => [`fleet.cattle.io/${key}`, value]));
}

/** An agent's report, also as a merge patch. */
export function readiness(ready: boolean, resources = 2) {
  const resourceCounts = { desiredReady: resources, ready: ready ? resources : 0, notReady: ready ? 0 : resources };
  return { status: { ready, resourceCounts } };
}

/** Builders of one workspace's objects. The upstream CRDs accept them. Its agents have checked in at `nowMs`. */
export function workspace(namespace: string, nowMs = STARTED_MS) {
  const object = (kind: string, name: string, labels: object, spec: object, status?: object): Json => ({
    apiVersion,
    kind,
    metadata: { namespace, name, labels },
    spec,
    status,
  });
  const gitRepo = (name = "apps") =>
    object(
      "GitRepo",
      name,
      {},
      { repo: "https://git.example/apps" },
      { gitJobStatus: "Current", commit: "abc123", conditions: [{ type: "Accepted", status: "True" }] },
    );
  const helmOp = (name: string) => object("HelmOp", name, {}, { helm: { chart: name } });
  const bundle = (name: string, repo = "apps") =>
    object("Bundle", name, fleetLabels({ "repo-name": repo }), {}, { maxUnavailable: 7, observedGeneration: 1 });
  const cluster = (name: string, env = "prod") =>
    object("Cluster", name, { env }, {}, { namespace: `${namespace}-${name}`, agent: { lastSeen: timestamp(nowMs) } });
  const group = (name = "prod") => object("ClusterGroup", name, {}, { selector: { matchLabels: { env: name } } });

  function deployment(name: string, clusterName: string, labels: Record<string, string> = {}, resources = 2): Json {
    const links = { "bundle-name": name, "bundle-namespace": namespace, "repo-name": "apps" };
    const home = { cluster: clusterName, "cluster-namespace": namespace };
    return {
      apiVersion,
      kind: "BundleDeployment",
      metadata: {
        namespace: `${namespace}-${clusterName}`,
        name,
        labels: fleetLabels({ ...links, ...home, ...labels }),
      },
      spec: { deploymentID: "s-1", stagedDeploymentID: "s-1" },
      status: {
        ...readiness(true, resources).status,
        appliedDeploymentID: "s-1",
        nonModified: true,
        resources: names("config", resources).map((item) => ({
          apiVersion: "v1",
          kind: "ConfigMap",
          namespace: name,
          name: item,
        })),
      },
    };
  }

  /** GitRepo `apps` with Bundles b0, b1, … on Clusters c0, c1, …, all ready and in ClusterGroup `prod`. */
  const all = (clusters = 3, bundles = 2): Json[] => [
    gitRepo(),
    group(),
    ...names("c", clusters).map((name) => cluster(name)),
    ...names("b", bundles).flatMap((name) => [bundle(name), ...names("c", clusters).map((at) => deployment(name, at))]),
  ];
  return { gitRepo, helmOp, bundle, cluster, group, deployment, all };
}

export const names = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => prefix + index);

const limit = pLimit(8);

export async function seed(sandbox: TestSandbox, objects: Json[]) {
  await Promise.all(objects.map((object) => limit(() => sandbox.apply(object))));
}

export async function clearFleet(sandbox: TestSandbox) {
  await Promise.all((await readAll(sandbox, fleetKinds)).map((object) => limit(() => sandbox.delete(object))));
}

/** Where the stored status departs from the true one at this moment. */
export async function untrue(sandbox: TestSandbox): Promise<string[]> {
  const objects = await readAll(sandbox, fleetKinds);
  return differences(await compute(objects), objects);
}

/** Resolves once every Fleet status is what `compute` gives. Nothing but Rollcall may be writing meanwhile. */
export async function untilTrue(sandbox: TestSandbox, timeoutMs = 90_000) {
  const wanted = await compute(await readAll(sandbox, fleetKinds));
  for (const deadline = Date.now() + timeoutMs; ; await sleep(200)) {
    const found = differences(wanted, await readAll(sandbox, fleetKinds));
    if (found.length === 0) return;
    if (Date.now() > deadline) throw new Error(`Status never came right:\n${found.join("\n")}`);
  }
}

/** The server's own count of anybody's requests for Fleet objects, which includes refused and empty writes. */
export async function fleetRequests(sandbox: TestSandbox, verbs = "PATCH|PUT|POST|DELETE|APPLY"): Promise<number> {
  const { text } = await sandbox.request("GET", "/metrics");
  const pattern = new RegExp(
    `^apiserver_request_total\\{.*group="fleet.cattle.io".*verb="(?:${verbs})".*\\} (\\S+)$`,
    "gm",
  );
  return [...text.matchAll(pattern)].reduce((sum, match) => sum + Number(match[1]), 0);
}

/** Resolves once nobody has read or written a Fleet object for a while. */
export async function untilIdle(sandbox: TestSandbox, timeoutMs = 60_000) {
  let before = -1;
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(1500)) {
    const now = await fleetRequests(sandbox, "GET|LIST|PATCH");
    if (now === before) return;
    before = now;
  }
  throw new Error("Requests for Fleet objects never stopped");
}

/** How many watches of Fleet's kinds the server has open. */
export async function openWatches(sandbox: TestSandbox): Promise<number> {
  const { text } = await sandbox.request("GET", "/metrics");
  const counts = text.matchAll(/^apiserver_longrunning_requests\{.*group="fleet.cattle.io".*verb="WATCH".*\} (\S+)$/gm);
  return [...counts].reduce((sum, match) => sum + Number(match[1]), 0);
}
