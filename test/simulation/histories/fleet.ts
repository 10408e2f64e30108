import { timestamp } from "../../../lib/core/values.ts";
import type { Json } from "../../support/sandbox.ts";
import type { Dice } from "../dice.ts";
import type { History, Stage } from "../moves.ts";
import { beginPartitions, endPartitions, isStaged, PARTITION_MOVES } from "./fleet-partitions.ts";

const HOME = "fleet-default";
const BUNDLES = ["web", "db"];
const REPOS = ["shop", "infra"];
const AWAY = "fleet-edge";
const PARENTS = ["Bundle", "GitRepo", "HelmOp", "Cluster", "ClusterGroup"];
const label = (name: string) => `fleet.cattle.io/${name}`;

function object(kind: string, name: string, { metadata, ...rest }: Json = {}): Json {
  return { apiVersion: "fleet.cattle.io/v1alpha1", kind, metadata: { namespace: HOME, name, ...metadata }, ...rest };
}

const repoLabel = (dice: Dice) => ({ [label("repo-name")]: dice.pick(["shop", ...REPOS]) });
const envLabel = (dice: Dice) => ({ env: dice.pick(["prod", "test"]) });

const commitLabel = (dice: Dice) => ({ [label("commit")]: dice.pick(["a1", "a1", "b2"]) });

function links(dice: Dice) {
  const fromChart = dice.chance(0.25);
  return {
    [label("bundle-name")]: dice.pick(BUNDLES),
    ...(fromChart ? { [label("repo-name")]: null } : repoLabel(dice)),
    [label("fleet-helm-name")]: fromChart ? "chart" : null,
  };
}

function report(dice: Dice): Json {
  const resource = { apiVersion: "v1", kind: "ConfigMap", namespace: "shop", name: dice.pick(["a", "b"]) };
  const secret = { ...resource, kind: "Secret", patch: `{"data":{"key":"${dice.pick(["x", "y"])}"}}` };
  const [ready, nonModified] = [dice.chance(0.6), dice.chance(0.8)];
  return {
    appliedDeploymentID: dice.chance(0.85) ? "v1" : "v0",
    ready,
    nonModified,
    resources: [resource],
    nonReadyStatus: ready ? [] : [{ ...resource, summary: { state: "updating" } }],
    modifiedStatus: nonModified ? [] : [dice.chance(0.5) ? { ...resource, missing: true } : secret],
    resourceCounts: { desiredReady: 1, ready: Number(ready), notReady: Number(!ready) },
  };
}

function deployment(dice: Dice, cluster: number, name: string, parents: Json = links(dice)): Json {
  const labels = {
    ...Object.fromEntries(Object.entries(parents).filter(([, value]) => value)),
    [label("bundle-namespace")]: HOME,
    [label("cluster")]: `c${cluster}`,
    [label("cluster-namespace")]: HOME,
  };
  return object("BundleDeployment", name, {
    metadata: { namespace: `cluster-${cluster}`, labels },
    spec: { deploymentID: "v1", stagedDeploymentID: "v1" },
    status: report(dice),
  });
}

const anyDeployment = (dice: Dice) => deployment(dice, dice.below(3), `app-${dice.below(4)}`);

/** With rollout partitions of its own, a Bundle's targets are worked out from clusters, groups and mappings. */
function targeting(dice: Dice): Json {
  const target = dice.pick([{ clusterGroup: "all" }, { clusterSelector: { matchLabels: envLabel(dice) } }]);
  return { targets: [target], rolloutStrategy: { partitions: dice.chance(0.6) ? [{ name: "first" }] : [] } };
}

/** A cluster in another namespace, and what lets Bundles reach it. */
function abroad(dice: Dice): Json[] {
  const selectors = { bundleSelector: {}, namespaceSelector: { matchLabels: { env: "prod" } } };
  return [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: AWAY, labels: envLabel(dice) } },
    object("BundleNamespaceMapping", "edge", selectors),
    object("Cluster", "far", { metadata: { namespace: AWAY, labels: envLabel(dice) } }),
  ];
}

function parents(dice: Dice): Json[] {
  const polled = { gitJobStatus: "Current", commit: "a1" };
  return [
    ...BUNDLES.map((name) => object("Bundle", name, { metadata: { labels: repoLabel(dice) }, spec: targeting(dice) })),
    ...REPOS.map((name) => object("GitRepo", name, { spec: { repo: "r" }, status: polled })),
    object("HelmOp", "chart"),
    ...[0, 1].map((index) =>
      object("Cluster", `c${index}`, {
        metadata: { labels: envLabel(dice) },
        status: { namespace: `cluster-${index}`, agent: { lastSeen: "2026-06-01T00:00:00Z" } },
      }),
    ),
    object("ClusterGroup", "all", { spec: { selector: { matchLabels: envLabel(dice) } } }),
  ];
}

/** The objects that anything may happen to. Only Fleet and its agents touch those of the partitioned rollout. */
const chaotic = (cluster: Stage["cluster"], ...kinds: string[]) =>
  cluster.all(...kinds).filter((one) => !isStaged(one));

/** A move that patches one object of these kinds. */
const editing =
  (kinds: string[], patch: (dice: Dice) => object) =>
  ({ cluster, dice }: Stage) =>
    cluster.edit(dice.pick(chaotic(cluster, ...kinds)), patch(dice));

const agentReports = editing(["BundleDeployment"], (dice) => ({ status: report(dice) }));

export const fleet: History = {
  systems: ["fleet-status"],
  begin(on) {
    const { cluster, dice } = on;
    for (const parent of [...parents(dice), ...abroad(dice)]) if (dice.chance(0.8)) cluster.put(parent);
    for (let count = dice.below(8); count > 0; count--) cluster.put(anyDeployment(dice));
    // Enough for a Cluster's ledger to read by name, and now and then for a Bundle's to fill more than one page.
    const crowd = dice.weighted([0, 14, 210], (size) => (size > 200 ? 1 : 15));
    const web = { [label("bundle-name")]: "web", [label("repo-name")]: "shop" };
    for (let index = 0; index < crowd; index++)
      cluster.put(deployment(dice, index < 14 ? 0 : index, `web-${index}`, web));
    if (dice.chance(0.4)) beginPartitions(on);
  },
  moves: {
    ...PARTITION_MOVES,
    "agent reports": [10, agentReports],
    "many agents report": [2, (on) => Array.from({ length: 6 }, () => agentReports(on))],
    // Far enough apart for two messages, of which the first may come last.
    "agent reports twice": [
      3,
      async ({ cluster, dice, world }) => {
        const reported = cluster.edit(dice.pick(chaotic(cluster, "BundleDeployment")), { status: report(dice) });
        await world.time.pass(2_000);
        cluster.edit(reported, { status: report(dice) });
      },
    ],
    "create deployment": [5, ({ cluster, dice }) => cluster.put(anyDeployment(dice))],
    "delete deployment": [3, ({ cluster, dice }) => cluster.purge(dice.pick(chaotic(cluster, "BundleDeployment")))],
    "move deployment": [3, editing(["BundleDeployment"], (dice) => ({ metadata: { labels: links(dice) } }))],
    "malform deployment": [0.3, editing(["BundleDeployment"], () => ({ status: { ready: "yes" } }))],
    "create parent": [3, ({ cluster, dice }) => cluster.put(dice.pick(parents(dice)))],
    "delete parent": [2, ({ cluster, dice }) => cluster.purge(dice.pick(chaotic(cluster, ...PARENTS)))],
    "retarget bundle": [1, editing(["Bundle"], (dice) => ({ spec: targeting(dice) }))],
    "reach abroad": [1, ({ cluster, dice }) => cluster.put(dice.pick(abroad(dice)))],
    "delete mapping": [
      0.5,
      ({ cluster, dice }) => cluster.purge(dice.pick(chaotic(cluster, "BundleNamespaceMapping"))),
    ],
    "relabel namespace": [1, editing(["Namespace"], (dice) => ({ metadata: { labels: envLabel(dice) } }))],
    "label commit": [
      1,
      editing(["Bundle", "BundleDeployment"], (dice) => ({ metadata: { labels: commitLabel(dice) } })),
    ],
    "agent checks in": [
      1,
      ({ cluster, dice, world }) =>
        cluster.edit(dice.pick(chaotic(cluster, "Cluster")), {
          status: { agent: { lastSeen: timestamp(world.time.now()) } },
        }),
    ],
    "move bundle": [1, editing(["Bundle"], (dice) => ({ metadata: { labels: repoLabel(dice) } }))],
    "relabel cluster": [1, editing(["Cluster"], (dice) => ({ metadata: { labels: envLabel(dice) } }))],
    "move cluster": [1, editing(["Cluster"], (dice) => ({ status: { namespace: `cluster-${dice.below(3)}` } }))],
    "edit group": [1, editing(["ClusterGroup"], (dice) => ({ spec: { selector: { matchLabels: envLabel(dice) } } }))],
    "poll repo": [
      1,
      editing(["GitRepo"], (dice) => ({ status: { gitJobStatus: dice.pick(["Current", "InProgress"]) } })),
    ],
    "clear repo": [0.5, editing(["GitRepo"], (dice) => ({ spec: { repo: dice.pick(["", "r"]) } }))],
    "add condition": [
      2,
      ({ cluster, dice }) => {
        const parent = dice.pick(chaotic(cluster, ...PARENTS));
        const others = parent?.status?.conditions?.filter(({ type }: Json) => type !== "Processed") ?? [];
        const conditions = [{ type: "Processed", status: "True", message: cluster.version }, ...others];
        cluster.edit(parent, { status: { conditions } });
      },
    ],
    "rival writes": [
      1,
      ({ cluster, dice, world }) => {
        world.count("rival");
        cluster.edit(chaotic(cluster, ...PARENTS)[dice.below(2)], { status: { summary: { ready: 99 } } });
      },
    ],
  },
  end(on) {
    const { cluster } = on;
    endPartitions(on);
    for (const broken of chaotic(cluster, "BundleDeployment").filter(({ status }) => status.ready === "yes"))
      cluster.edit(broken, { status: { ready: true } });
  },
};
