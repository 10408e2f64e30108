// Joins each parent's reads to its rules. A target that is to be left alone reads nothing, and drops its ledger.
import type { Kind, KubeObject } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import { selectorProblem } from "../../core/selector.ts";
import { type Reconciler, reconciler } from "../../core/system.ts";
import { bundleStatus, fleetFailure, resourceKey } from "./bundle.ts";
import { clusterStatus } from "./cluster.ts";
import { bundlesOf, deploymentsIn, deploymentsOf, findOwners, membersOf } from "./gather.ts";
import { groupStatus } from "./group.ts";
import { BUNDLE, CLUSTER, CLUSTER_GROUP, GIT_REPO, HELM_OP, LABELS } from "./kinds.ts";
import * as schemas from "./schemas.ts";
import { gitRepoStatus, helmOpStatus, type SourceRollup } from "./source.ts";
import { countOf, type Rollup, readyRatio, unreadyStates } from "./summary.ts";

function update(
  part: string,
  kind: Kind,
  object: KubeObject,
  { summary, ready, ...content }: Rollup | SourceRollup,
): Update {
  const unready = unreadyStates(summary).map((state) => `, ${countOf(summary, state)} ${state}`);
  const words = `${readyRatio(summary)} ${kind === BUNDLE ? "clusters" : "deployments"} ready${unready.join("")}`;
  return {
    verb: "update",
    section: "status",
    part,
    kind,
    object,
    ...content,
    conditions: { Ready: ready },
    summary: words,
  };
}

export const bundles: Reconciler = reconciler({
  kind: BUNDLE,
  schema: schemas.bundle,
  ignoresEcho: true,
  async gather(bundle, reader) {
    if (bundle.metadata.deletionTimestamp || fleetFailure(bundle) !== undefined) return undefined;
    return { bundle, ...(await deploymentsOf(reader, LABELS.bundle, bundle.metadata)) };
  },
  decide(inputs, nowMs) {
    if (!inputs) return {};
    const { bundle, entries, checkpoint, covers } = inputs;
    const keys = resourceKey(entries);
    const fields = { resourceKey: keys.length > 0 ? keys : undefined };
    return {
      checkpoint,
      covers,
      steps: [
        update("bundle", BUNDLE, bundle.raw, bundleStatus(bundle, entries, nowMs)),
        { verb: "update", section: "status", part: "resource-key", kind: BUNDLE, object: bundle.raw, fields },
      ],
    };
  },
});

export const gitRepos: Reconciler = reconciler({
  kind: GIT_REPO,
  schema: schemas.gitRepo,
  ignoresEcho: true,
  async gather(repo, reader) {
    if (repo.metadata.deletionTimestamp || !repo.spec.repo) return undefined;
    const deployments = await deploymentsOf(reader, LABELS.gitRepo, repo.metadata);
    return { repo, deployments, bundles: await bundlesOf(reader, repo.metadata, deployments.entries) };
  },
  decide(inputs, nowMs) {
    if (!inputs) return {};
    const { repo, deployments, bundles } = inputs;
    return {
      checkpoint: { ...deployments.checkpoint, ...bundles.checkpoint },
      covers: { ...deployments.covers, ...bundles.covers },
      steps: [update("gitrepo", GIT_REPO, repo.raw, gitRepoStatus(repo, deployments.entries, bundles.entries, nowMs))],
    };
  },
});

export const helmOps: Reconciler = reconciler({
  kind: HELM_OP,
  schema: schemas.conditioned,
  ignoresEcho: true,
  async gather(helmOp, reader) {
    if (helmOp.metadata.deletionTimestamp) return undefined;
    return { helmOp, ...(await deploymentsOf(reader, LABELS.helmOp, helmOp.metadata)) };
  },
  decide(inputs, nowMs) {
    if (!inputs) return {};
    const { helmOp, entries, checkpoint, covers } = inputs;
    return { checkpoint, covers, steps: [update("helmop", HELM_OP, helmOp.raw, helmOpStatus(helmOp, entries, nowMs))] };
  },
});

export const clusters: Reconciler = reconciler({
  kind: CLUSTER,
  schema: schemas.cluster,
  ignoresEcho: true,
  async gather(cluster, reader) {
    if (cluster.metadata.deletionTimestamp || !cluster.status.namespace) return undefined;
    const deployments = await deploymentsIn(reader, cluster.status.namespace);
    return { cluster, deployments, owners: await findOwners(reader, deployments.entries) };
  },
  decide(inputs, nowMs) {
    if (!inputs) return {};
    const { cluster, deployments, owners } = inputs;
    return {
      checkpoint: { ...deployments.checkpoint, ...owners.checkpoint },
      covers: deployments.covers,
      steps: [
        update("cluster", CLUSTER, cluster.raw, clusterStatus(cluster, deployments.entries, owners.exists, nowMs)),
      ],
    };
  },
});

export const clusterGroups: Reconciler = reconciler({
  kind: CLUSTER_GROUP,
  schema: schemas.clusterGroup,
  ignoresEcho: true,
  async gather(group, reader) {
    const { selector } = group.spec;
    const problem = selector && selectorProblem(selector);
    const members = selector && !problem ? await membersOf(reader, group.metadata.namespace, selector) : undefined;
    return { group, problem, members };
  },
  decide({ group, problem, members }, nowMs) {
    if (problem)
      return {
        findings: [{ level: "warn", message: `its selector is invalid (${problem}), so its status is left alone.` }],
      };
    return {
      checkpoint: members?.checkpoint,
      covers: members?.covers,
      steps: [update("cluster-group", CLUSTER_GROUP, group.raw, groupStatus(group, members?.entries ?? [], nowMs))],
    };
  },
});
