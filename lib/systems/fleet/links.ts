// What the watcher remembers of each Fleet object, to route its later events and those of others.
import { type KubeObject, keyOf } from "../../core/objects.ts";
import { conditions } from "../../core/schema.ts";
import type { Selector } from "../../core/selector.ts";
import { isFields } from "../../core/values.ts";
import { failedConditions } from "./conditions.ts";
import { ownerOf } from "./deployment.ts";
import { digestOf } from "./digest.ts";
import { LABELS } from "./kinds.ts";
import { clusterGroup, fieldAt } from "./schemas.ts";

type Labels = KubeObject["metadata"]["labels"];

export interface Sources {
  readonly gitRepo: string | undefined;
  readonly helmOp: string | undefined;
}

export interface Links extends Sources {
  readonly namespace: string | undefined;
  readonly bundle: string | undefined;
  /** As `keyOf` gives it, or empty. */
  readonly owner: string;
  /** The cluster's ID. */
  readonly cluster: string;
}

export function linksOf({ metadata: { labels = {} } }: KubeObject): Links {
  const owner = ownerOf(labels);
  return {
    namespace: labels[LABELS.bundleNamespace],
    bundle: labels[LABELS.bundle],
    gitRepo: labels[LABELS.gitRepo],
    helmOp: labels[LABELS.helmOp],
    owner: owner ? keyOf(owner) : "",
    cluster: `${labels[LABELS.clusterNamespace]}/${labels[LABELS.cluster]}`,
  };
}

export interface BundleLinks extends Sources {
  readonly namespace: string;
  readonly mayHavePartitions: boolean;
}

/** A Bundle holds its whole chart, so only its metadata is watched. Its managed fields show what its spec has. */
function mayHavePartitions({ metadata }: KubeObject): boolean {
  const specs = (metadata.managedFields ?? []).map(({ fieldsV1 }) => fieldsV1?.["f:spec"]).filter(isFields);
  return specs.length === 0 || specs.some((spec) => fieldAt(spec, "f:rolloutStrategy", "f:partitions") !== undefined);
}

export function bundleLinksOf(object: KubeObject): BundleLinks {
  const { namespace = "", labels = {} } = object.metadata;
  const [gitRepo, helmOp] = [labels[LABELS.gitRepo], labels[LABELS.helmOp]];
  return { namespace, gitRepo, helmOp, mayHavePartitions: mayHavePartitions(object) };
}

export interface ClusterLinks {
  /** Where its BundleDeployments are. */
  readonly namespace: string;
  readonly labels: Labels;
  readonly lastSeen: string;
  /** Changes with what keeps deployments from it: a failure or a pause. */
  readonly obstacle: string;
}

export function clusterLinksOf({ metadata, spec, status }: KubeObject): ClusterLinks {
  const [failure] = failedConditions(conditions.safeParse(fieldAt(status, "conditions")).data ?? []);
  const obstacle = failure ? digestOf(failure) : fieldAt(spec, "paused") ? "paused" : "";
  const [namespace, lastSeen] = [fieldAt(status, "namespace"), fieldAt(status, "agent", "lastSeen")];
  return { namespace: String(namespace ?? ""), labels: metadata.labels, lastSeen: String(lastSeen ?? ""), obstacle };
}

export interface GroupLinks {
  readonly selector: Selector | undefined;
  readonly labels: Labels;
}

export function groupLinksOf(object: KubeObject): GroupLinks {
  return { selector: clusterGroup.safeParse(object).data?.spec.selector, labels: object.metadata.labels };
}
