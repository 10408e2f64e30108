// The Fleet objects of an application that goes to four clusters.
import type { Fields, KubeObject } from "../../core/objects.ts";
import { conditions, findCondition, struct, text } from "../../core/schema.ts";
import { timestamp } from "../../core/values.ts";
import { COMMIT, LABELS } from "../../systems/fleet/kinds.ts";
import type { View } from "./stage.ts";

const apiVersion = "fleet.cattle.io/v1alpha1";
const namespace = "fleet-default";
const FIRST_COMMIT = "4f1c09b7d2e85a36c1f0e94b7a2d58c3e6f1b0a9";

export const clusterNames = ["ap-south", "eu-north", "eu-west", "us-east"];
export const bundleNames = ["web", "checkout"];

export const gitRepo: KubeObject = {
  apiVersion,
  kind: "GitRepo",
  metadata: { namespace, name: "shop" },
  spec: { repo: "https://git.example/shop.git" },
  status: { gitJobStatus: "Current", commit: FIRST_COMMIT, observedGeneration: 1 },
};

export const clusterGroup: KubeObject = {
  apiVersion,
  kind: "ClusterGroup",
  metadata: { namespace, name: "prod" },
  spec: { selector: { matchLabels: { env: "prod" } } },
};

export function cluster(name: string): KubeObject {
  return {
    apiVersion,
    kind: "Cluster",
    metadata: { namespace, name, labels: { env: "prod", region: name.slice(0, 2) } },
    spec: {},
    status: { namespace: `cluster-${name}`, agent: { lastSeen: timestamp(Date.now()) } },
  };
}

/** The bundle as `fleet apply` makes it from a commit. Europe is the canary, one cluster at a time. */
export function bundle(name: string, commit = FIRST_COMMIT): KubeObject {
  const partitions = [
    { name: "canary", clusterSelector: { matchLabels: { region: "eu" } }, maxUnavailable: 1 },
    { name: "rest", clusterSelector: { matchExpressions: [{ key: "region", operator: "NotIn", values: ["eu"] }] } },
  ];
  return {
    apiVersion,
    kind: "Bundle",
    metadata: { namespace, name: `shop-${name}`, labels: { [LABELS.gitRepo]: "shop", [COMMIT]: commit } },
    spec: {
      resources: [{ name: `${name}.yaml`, content: `# ${name} at ${commit}` }],
      targets: [{ clusterSelector: { matchLabels: { env: "prod" } } }],
      rolloutStrategy: { partitions },
    },
  };
}

/** Only its name: Fleet makes the object. */
export function bundleDeployment(name: string, clusterName: string): KubeObject {
  return {
    apiVersion,
    kind: "BundleDeployment",
    metadata: { namespace: `cluster-${clusterName}`, name: `shop-${name}` },
  };
}

export interface Trouble {
  /** How the bundle's Deployment differs from Git. */
  readonly drift?: string;
  /** Why it is not ready. */
  readonly fault?: string;
  /** Why the agent cannot apply it. */
  readonly error?: string;
}

/** An agent's report of a bundle that it has tried to apply. */
export function agentReport(name: string, deploymentID: string, { drift, fault, error }: Trouble): Fields {
  const deployment = { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name };
  return {
    appliedDeploymentID: error ? null : deploymentID,
    conditions: error ? [{ type: "Deployed", status: "False", message: error }] : null,
    ready: !fault,
    nonModified: !drift,
    resources: [deployment, { apiVersion: "v1", kind: "Service", namespace: "shop", name }],
    resourceCounts: {
      desiredReady: 2,
      ready: drift || fault ? 1 : 2,
      modified: drift ? 1 : 0,
      notReady: fault ? 1 : 0,
    },
    modifiedStatus: drift ? [{ ...deployment, patch: drift }] : null,
    nonReadyStatus: fault
      ? [{ ...deployment, summary: { state: "updating", transitioning: true, message: [fault] } }]
      : null,
  };
}

const statusSchema = struct({
  display: struct({ state: text, readyClusters: text, readyBundles: text, readyBundleDeployments: text }),
  conditions,
});

/** The columns of `kubectl get`. */
export function counts({ status }: KubeObject): View {
  const { state, readyClusters, readyBundles, readyBundleDeployments } = statusSchema.parse(status).display;
  const ready = readyClusters
    ? `clusters ready ${readyClusters}`
    : `deployments ready ${readyBundleDeployments || readyBundles}`;
  return { text: state ? `${ready}, ${state}` : ready, good: !state };
}

export function countsAndCause(object: KubeObject): View {
  const ready = findCondition(statusSchema.parse(object.status).conditions, "Ready");
  return { ...counts(object), detail: ready?.message?.split("; ").at(-1) };
}
