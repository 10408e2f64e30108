// A workspace as users and agents leave it, for another controller to roll out: no BundleDeployment and no counts.
import { setTimeout as sleep } from "node:timers/promises";
import { COMMIT, LABELS } from "../../lib/systems/fleet/kinds.ts";
import { fleetKinds, seed, workspace } from "./live-fleet.ts";
import type { Json, TestSandbox } from "./sandbox.ts";

const web = { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name: "web" };
const counts = (state: string) => ({ desiredReady: 1, ready: 0, notReady: 0, modified: 0, missing: 0, [state]: 1 });
const conditions = (deployed: object) => [{ type: "Deployed", lastUpdateTime: new Date().toISOString(), ...deployed }];

/** What an agent may report, besides `ready`. */
const TROUBLES = {
  ready: {},
  notReady: {
    ready: false,
    resourceCounts: counts("notReady"),
    nonReadyStatus: [{ ...web, summary: { state: "updating", transitioning: true, message: ["Available: 0/1"] } }],
  },
  drift: {
    nonModified: false,
    resourceCounts: counts("modified"),
    modifiedStatus: [{ ...web, patch: '{"spec":{"replicas":3}}' }],
  },
  missing: { nonModified: false, resourceCounts: counts("missing"), modifiedStatus: [{ ...web, missing: true }] },
};
export type Report = keyof typeof TROUBLES | "failedApply";

export async function until<T>(what: string, ask: () => Promise<T>, timeoutMs = 60_000): Promise<T> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`Waited in vain for ${what}`);
}

export const commitOf = (version: number) => String(version).repeat(40).slice(0, 40);

/** `clusters` gives each one's `env` label. All are in the group `all`. */
export async function stockHub(sandbox: TestSandbox, namespace: string, clusters: Record<string, string>) {
  const fleet = workspace(namespace);
  const group = { ...fleet.group("all"), spec: { selector: {} } };
  const home = (name: string) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: {
      name: `${namespace}-${name}`,
      annotations: { [LABELS.cluster]: name, [LABELS.clusterNamespace]: namespace },
    },
  });
  await seed(sandbox, Object.keys(clusters).map(home));
  await seed(sandbox, [
    fleet.gitRepo(),
    group,
    ...Object.entries(clusters).map(([name, env]) => fleet.cluster(name, env)),
  ]);

  /** What Fleet's Git job does with a commit. `spec` is added to the Bundle's. */
  async function commit(name: string, version: number, spec: Json = {}) {
    const { status, ...bundle } = fleet.bundle(name);
    const resources = [{ name: "web.yaml", content: `# version ${version}` }];
    const change = {
      metadata: { ...bundle.metadata, labels: { ...bundle.metadata.labels, [COMMIT]: commitOf(version) } },
      spec: { resources, targets: [{ clusterSelector: {} }], ...spec },
    };
    await ((await sandbox.get(bundle)) ? sandbox.patch(bundle, change) : sandbox.apply({ ...bundle, ...change }));
    await sandbox.patch(fleet.gitRepo(), { status: { commit: commitOf(version), observedGeneration: 1 } });
    await until(`Fleet to observe ${name}`, async () => {
      const { metadata, status } = await sandbox.get(bundle);
      return status?.observedGeneration === metadata.generation;
    });
  }

  const deployment = (name: string, cluster: string): Promise<Json> =>
    until(`${name} on ${cluster}`, () => sandbox.get(fleet.deployment(name, cluster)));

  /** The cluster's agent tries the version that it has been given. */
  async function report(name: string, cluster: string, outcome: Report = "ready") {
    const stored = await deployment(name, cluster);
    const applied = {
      appliedDeploymentID: stored.spec.deploymentID,
      ready: true,
      nonModified: true,
      resources: [web],
      resourceCounts: counts("ready"),
      modifiedStatus: null,
      nonReadyStatus: null,
      conditions: conditions({ status: "True" }),
    };
    const failed = { conditions: conditions({ status: "False", reason: "Error", message: "no matches for kind" }) };
    const status = outcome === "failedApply" ? failed : { ...applied, ...TROUBLES[outcome] };
    await sandbox.patch(stored, { status }, "fleetagent");
  }

  /** Waits for Fleet to hand the cluster a version that its agent has not applied. */
  const given = (name: string, cluster: string) =>
    until(`a new version of ${name} on ${cluster}`, async () => {
      const { spec, status } = await deployment(name, cluster);
      return spec.deploymentID && spec.deploymentID !== status?.appliedDeploymentID;
    });

  /** Rolls a version out to all clusters, which all become ready. */
  async function rollOut(name: string, version: number, spec?: Json) {
    await commit(name, version, spec);
    for (const cluster of Object.keys(clusters)) await given(name, cluster).then(() => report(name, cluster));
  }

  /** One line for each object of the workspace, which changes with any stored write. */
  async function versions(): Promise<string[]> {
    const namespaces = Object.keys(clusters).map((name) => home(name).metadata.name);
    const [deployments, ...parents] = fleetKinds;
    const asked = [
      ...parents.map((kind) => ({ ...kind, namespace })),
      ...namespaces.map((at) => ({ ...deployments, namespace: at })),
    ];
    const objects = (await Promise.all(asked.map((kind) => sandbox.list(kind)))).flat();
    return objects.map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.resourceVersion}`);
  }

  /** The default is longer than Rollcall's grace and its timer, so that a fight would show. */
  const untilAtRest = (quietMs = 1500) =>
    until("rest", async () => `${await versions()}` === `${await sleep(quietMs).then(versions)}`);

  const statusOf = async (object: Json): Promise<Json> => (await sandbox.get(object)).status ?? {};
  return {
    ...fleet,
    allClusters: group,
    commit,
    stored: deployment,
    given,
    report,
    rollOut,
    statusOf,
    versions,
    untilAtRest,
  };
}

export type StockHub = Awaited<ReturnType<typeof stockHub>>;
