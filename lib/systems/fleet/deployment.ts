// One BundleDeployment, reduced to what its parents need.
import { type Ref, refTo } from "../../core/objects.ts";
import { findCondition } from "../../core/schema.ts";
import { CONTENT_NAME, GIT_REPO, HELM_OP, LABELS } from "./kinds.ts";
import { type Options, optionsOf } from "./options.ts";
import type { BundleDeployment, LeanDeployment, Modified, NonReady, ResourceCounts, ResourceId } from "./schemas.ts";

/** Worst first. Pending is a target that has no BundleDeployment yet. */
export const STATES = ["ErrApplied", "WaitApplied", "Modified", "OutOfSync", "Pending", "NotReady", "Ready"] as const;
export type State = (typeof STATES)[number];

/** The reason of a `Deployed` condition that is False only because of `dependsOn`. */
export const WAITING_FOR_DEPENDENCY = "WaitingForDependency";

/** The version that Fleet has staged for a deployment. */
interface StagedVersion extends Options {
  readonly id: string;
  /** Its Bundle has newer content. */
  readonly isOld: boolean;
  /** The agent's last attempt to deploy has failed. */
  readonly isRefused: boolean;
  /** A pause, a schedule or `maxUnavailable` keeps it from the agent. */
  readonly isHeld: boolean;
  /** The deployment's message is that of its `Installed` condition, which speaks of the applied version alone. */
  readonly quotesInstall: boolean;
}

export interface Deployment {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** `namespace/name`. A half is empty where its label is missing. */
  readonly cluster: string;
  readonly bundle: string;
  readonly state: State;
  readonly message: string;
  readonly modifiedStatus: Modified[];
  readonly nonReadyStatus: NonReady[];
  readonly resources: readonly ResourceId[];
  /** The agent has cut one of the two detail lists short. */
  readonly incomplete: boolean;
  readonly counts: ResourceCounts;
  readonly staged: StagedVersion;
}

type Parsed = BundleDeployment | LeanDeployment;

export function deploymentOf(object: BundleDeployment): Deployment {
  return deploymentWith(object, object.status.resources);
}

export function deploymentWith(object: Parsed, resources: readonly ResourceId[]): Deployment {
  const { namespace, name, uid, labels } = object.metadata;
  const { modifiedStatus, nonReadyStatus, incompleteState, resourceCounts } = object.status;
  return {
    namespace,
    name,
    uid,
    cluster: `${labels[LABELS.clusterNamespace] ?? ""}/${labels[LABELS.cluster] ?? ""}`,
    bundle: labels[LABELS.bundle] ?? "",
    state: stateOf(object),
    message: messageOf(object),
    modifiedStatus,
    nonReadyStatus,
    resources,
    incomplete: incompleteState,
    counts: resourceCounts,
    staged: stagedOf(object),
  };
}

function isRefused({ status }: Parsed): boolean {
  const deployed = findCondition(status.conditions, "Deployed");
  return deployed?.status === "False" && deployed.reason !== WAITING_FOR_DEPENDENCY;
}

function stagedOf(object: Parsed): StagedVersion {
  const { stagedDeploymentID: id, stagedOptions, valuesHash } = object.spec;
  const content = object.metadata.labels[CONTENT_NAME];
  const { digest, hasValues } = optionsOf(stagedOptions, valuesHash);
  const isOld = Boolean(content) && id.split(":", 1)[0] !== content;
  const said = (type: string): boolean => Boolean(findCondition(object.status.conditions, type)?.message);
  const quotesInstall = isApplied(object) && !said("Deployed") && said("Installed");
  return {
    id,
    isOld,
    isRefused: isRefused(object),
    isHeld: id !== object.spec.deploymentID,
    quotesInstall,
    digest,
    hasValues,
  };
}

export function isApplied({ spec, status }: Parsed): boolean {
  return status.appliedDeploymentID === spec.deploymentID;
}

function stateOf(object: Parsed): State {
  const { spec, status } = object;
  if (!isApplied(object)) return isRefused(object) ? "ErrApplied" : "WaitApplied";
  if (!status.ready) return "NotReady";
  if (spec.deploymentID !== spec.stagedDeploymentID) return "OutOfSync";
  return status.nonModified ? "Ready" : "Modified";
}

function messageOf(object: Parsed): string {
  const types = isApplied(object) ? ["Deployed", "Installed", "Monitored"] : ["Deployed", "Monitored"];
  return types.map((type) => findCondition(object.status.conditions, type)?.message).find(Boolean) ?? "";
}

/** The GitRepo or HelmOp that a BundleDeployment counts towards on its Cluster. */
export function ownerOf(labels: Readonly<Record<string, string>> | undefined): Ref | undefined {
  const namespace = labels?.[LABELS.bundleNamespace];
  const repo = labels?.[LABELS.gitRepo];
  const name = repo || labels?.[LABELS.helmOp];
  return namespace && name ? refTo(repo ? GIT_REPO : HELM_OP, { namespace, name }) : undefined;
}
