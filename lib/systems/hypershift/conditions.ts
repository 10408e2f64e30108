// What the conditions of a HostedCluster or HostedControlPlane say against calling it ready.
import { conditionCause } from "../../core/objections.ts";
import { type Condition, findCondition } from "../../core/schema.ts";
import { groupBy } from "../../core/values.ts";
import type { Cause } from "../../core/verdict.ts";

/** A fault when False. Many are Unknown for good where their feature is not configured, so Unknown is none. */
const MUST_HOLD = new Set([
  "InfrastructureReady",
  "KubeAPIServerAvailable",
  "EtcdAvailable",
  "UnmanagedEtcdAvailable",
  "IgnitionEndpointAvailable",
  "IgnitionServerValidReleaseInfo",
  "ExternalDNSReachable",
  "SupportedHostedCluster",
  "PlatformCredentialsFound",
  "ReconciliationSucceeded",
  "ConfigOperatorReconciliationSucceeded",
  "ClusterVersionReleaseAccepted",
  "HostedClusterRestoredFromBackup",
  "AWSDefaultSecurityGroupCreated",
  "AWSEndpointAvailable",
  "AWSEndpointServiceAvailable",
  "AWSManagedDNSAvailable",
  "GCPEndpointAvailable",
  "GCPServiceAttachmentAvailable",
]);

/** `ValidConfiguration`, `ValidReleaseImage` and each platform's like. KubeVirt's only advise on a cluster that works. */
const VALIDATION = /^Valid(?!KubeVirt)[A-Z]/;

const MUST_NOT_HOLD = new Set(["EtcdRecoveryActive"]);

/** The status that is a fault, for the conditions that need workers to be well. */
const DATA_PLANE_FAULTS = new Map([
  ["ClusterVersionAvailable", "False"],
  ["ClusterVersionSucceeding", "False"],
  ["ClusterVersionFailing", "True"],
  ["DataPlaneConnectionAvailable", "False"],
  ["ControlPlaneConnectionAvailable", "False"],
]);

function isFault({ type, status }: Condition, hasHadWorkers: boolean): boolean {
  if (DATA_PLANE_FAULTS.has(type)) return hasHadWorkers && status === DATA_PLANE_FAULTS.get(type);
  if (MUST_NOT_HOLD.has(type)) return status === "True";
  return status === "False" && (MUST_HOLD.has(type) || VALIDATION.test(type));
}

/**
 * The summary conditions first, then the detailed ones. The data plane's count only once it has been up, since a
 * pipeline may wait for the control plane before it adds the first NodePool.
 */
export function faultsIn(conditions: readonly Condition[], hasHadWorkers: boolean): Cause[] {
  // A cluster copies many of its control plane's conditions, so each type and status is told once.
  const having = (type: string, status: string): Condition[] =>
    conditions.filter((item) => item.type === type && item.status === status).slice(0, 1);
  const detailed = groupBy(
    conditions.filter((item) => isFault(item, hasHadWorkers)),
    ({ type }) => type,
  );
  return [
    ...having("Available", "False").map((item) => conditionCause("failed", "Unavailable", item)),
    ...having("Degraded", "True").map((item) => conditionCause("failed", "Degraded", item)),
    ...[...detailed.values()].flatMap(([item]) => (item ? conditionCause("failed", "ConditionFailed", item) : [])),
    ...having("Available", "Unknown").map((item) => conditionCause("unknown", "AvailabilityUnknown", item)),
  ];
}

/** A pause is no fault, but explains why an upgrade stands still. */
export function pauseIn(conditions: readonly Condition[]): Cause[] {
  const active = findCondition(conditions, "ReconciliationActive");
  return active?.status === "False" ? [{ ...conditionCause("waiting", "Paused", active), deliberate: true }] : [];
}

function told(state: string, conditions: readonly Condition[]): Cause[] {
  // A cluster copies many of its control plane's conditions.
  const byType = groupBy(conditions, ({ type }) => type);
  return [...byType.values()].flatMap(([first]) => (first ? conditionCause("waiting", state, first) : []));
}

/**
 * Why an install or an upgrade stands still. `hasBegun`: the control plane's components are rolling out the release,
 * so nothing has refused it.
 */
export function standstillIn(conditions: readonly Condition[], hasBegun: boolean): Cause[] {
  const refusals = conditions.filter(
    ({ type, status, reason }) =>
      status === "False" &&
      (type === "Progressing" ? reason === "Blocked" : !hasBegun && type === "ClusterVersionUpgradeable"),
  );
  const stalls = conditions.filter(
    ({ type, status }) => /^ClusterVersion(Succeeding|Failing)$/.test(type) && status === DATA_PLANE_FAULTS.get(type),
  );
  // Progressing only points to the other.
  const deepestFirst = refusals.toSorted((a, b) => Number(a.type === "Progressing") - Number(b.type === "Progressing"));
  return [...told("ClusterVersionStalled", stalls), ...told("UpgradeBlocked", deepestFirst)];
}

/** What a deletion waits for: a step that is not done, such as `CloudResourcesDestroyed`, or its grace period. */
export function teardownIn(conditions: readonly Condition[]): Cause[] {
  const isOpen = ({ type, status }: Condition): boolean =>
    status === "True"
      ? /^HostedCluster(Destroyed|Deleting)$/.test(type)
      : status === "False" && /(Destroyed|Deleted|CleanedUp)$/.test(type);
  return told("Deleting", conditions.filter(isOpen));
}
