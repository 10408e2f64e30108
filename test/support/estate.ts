// All four systems with something wrong in each, for the commands that only look. No status is computed yet.
// `say` is applied to every name and message, so that a test can put anything in them.
import { component, controlPlane, entry, hostedCluster, release } from "./hypershift.ts";
import { condition, hub, stage } from "./kubefleet.ts";
import { workspace } from "./live-fleet.ts";
import { deployment, edited, pod, replicaSet, TERMINATING } from "./rollout.ts";
import type { Json } from "./sandbox.ts";

type Say = (text: string) => string;
const asIs: Say = (text) => text;

export const NOW = "2026-03-06T12:00:00Z";
export const list = (items: Json[]) => ({ apiVersion: "v1", kind: "List", items });

const web = (say: Say) => ({ apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name: say("web") });

/** Merge patches for a ready BundleDeployment. */
export const troubles = {
  failed: (say = asIs) => ({
    status: {
      appliedDeploymentID: "s-0",
      conditions: [{ type: "Deployed", status: "False", message: say('no matches for kind "ServiceMonitor"') }],
    },
  }),
  drifted: (say = asIs) => ({
    status: {
      nonModified: false,
      modifiedStatus: [{ ...web(say), patch: say('{"spec":{"replicas":3}}') }],
      resourceCounts: { ready: 1, modified: 1 },
    },
  }),
  starting: (say = asIs) => ({
    status: {
      ready: false,
      nonReadyStatus: [
        { ...web(say), summary: { state: "updating", transitioning: true, message: [say("1 of 3 pods")] } },
      ],
      resourceCounts: { ready: 1, notReady: 1 },
    },
  }),
  held: () => ({ spec: { stagedDeploymentID: "s-2" } }),
};

const REGIONS = ["ams", "fra", "gru", "iad", "nrt", "sfo", "sin", "syd"];
const REPOS = {
  platform: ["cert-manager", "cilium", "dns", "ingress", "logging", "monitoring", "policy", "storage"],
  shop: ["cart", "catalog", "checkout", "payments", "search", "web"],
};

function troubleAt(bundle: string, index: number, say: Say): object {
  if (bundle === "monitoring" && index % 167 === 1) return troubles.failed(say);
  if (bundle === "web" && index % 40 < 3) return troubles.drifted(say);
  if (bundle === "checkout" && index % 8 === 1 && index % 3 > 0) return troubles.starting(say);
  return bundle === "ingress" && index % 8 === 7 ? troubles.held() : {};
}

/** Two GitRepos with 14 bundles between them, on clusters `edge-ams-000`, `edge-fra-001` and so on. */
export function fleetEstate(clusters: number, say = asIs): Json[] {
  const fleet = workspace("fleet-default", Date.parse(NOW));
  const names = Array.from({ length: clusters }, (_, i) => say(`edge-${REGIONS[i % 8]}-${String(i).padStart(3, "0")}`));
  const repos = Object.entries(REPOS).flatMap(([repo, bundles]) => [
    fleet.gitRepo(say(repo)),
    ...bundles.flatMap((bundle) => [
      fleet.bundle(say(bundle), say(repo)),
      ...names.map((cluster, index) =>
        edited(fleet.deployment(say(bundle), cluster, { "repo-name": say(repo) }), troubleAt(bundle, index, say)),
      ),
    ]),
  ]);
  return [fleet.group(say("prod")), ...names.map((name) => fleet.cluster(name, say("prod"))), ...repos];
}

/** `oak` is on its way to 4.21.0, and two components hold it back. `elm` is done. */
export function hostedEstate(say = asIs): Json[] {
  const past = [
    entry("4.20.3", "Completed", "2026-02-10T09:00:00Z", "2026-02-10T09:24:00Z"),
    entry("4.20.2", "Partial", "2026-02-09T16:00:00Z", "2026-02-10T09:00:00Z"),
    entry("4.20.0", "Completed", "2026-01-05T08:00:00Z", "2026-01-05T08:31:00Z"),
  ];
  const cluster = (name: string, history: Json[]) => {
    const desired = release(history[0].version);
    const status = { controlPlaneVersion: { desired, history, observedGeneration: 1 } };
    return [hostedCluster(name, desired.image), controlPlane(name, desired.image, { status })];
  };
  return [
    ...cluster(say("oak"), [entry("4.21.0", "Partial", "2026-03-06T11:48:00Z"), ...past]),
    component(say("oak"), say("etcd"), "4.21.0"),
    component(say("oak"), say("kube-apiserver"), "4.21.0", { complete: false }),
    component(say("oak"), say("oauth-openshift"), say("4.20.3")),
    ...cluster(say("elm"), past),
  ];
}

/** A run whose canary is done, and which then waits for an approval. */
export function runEstate(say = asIs): Json[] {
  const placement = hub(say("storefront"));
  const bound = {
    state: "Bound",
    resourceSnapshotName: `${say("storefront")}-0-snapshot`,
    applyStrategy: {
      type: "ClientSideApply",
      comparisonOption: "PartialComparison",
      whenToApply: "Always",
      whenToTakeOver: "Always",
    },
  };
  const chain = ["RolloutStarted", "Overridden", "WorkSynchronized", "Applied", "Available"];
  const done = placement.binding(say("lab"), bound, { conditions: chain.map((type) => condition(type)) });
  const scheduled = placement.scheduled({ [say("lab")]: "canary", [say("east")]: "prod", [say("west")]: "prod" });
  return [
    ...scheduled.filter(({ metadata }) => metadata.name !== done.metadata.name),
    done,
    placement.strategy(
      stage("canary", { name: say("canary"), afterStageTasks: [{ type: "Approval" }] }),
      stage("prod", { name: say("prod") }),
    ),
    placement.run(),
  ];
}

/** `webhook` still has a pod of its last revision. `api` has settled. */
export function gateEstate(say = asIs): Json[] {
  const [webhook, api] = [deployment(say("webhook"), 2), deployment(say("api"))];
  const [old, current, only] = [replicaSet(webhook, 1, 0), replicaSet(webhook, 2), replicaSet(api)];
  return [webhook, old, current, edited(pod(old), TERMINATING), pod(current), api, only, pod(only)];
}

export function estate(clusters = 8, say = asIs): Json[] {
  return [...fleetEstate(clusters, say), ...hostedEstate(say), ...runEstate(say), ...gateEstate(say)];
}
