// Joins each parent's reads to its rules. A target that is to be left alone reads nothing, and drops its ledger.

import { type Kind, type KubeObject, pathOf } from "../../core/objects.ts";
import type { Plan, Stock, Update } from "../../core/plan.ts";
import { selectorProblem } from "../../core/selector.ts";
import { type ReconcilerRules, reconciler } from "../../core/system.ts";
import { sortBy } from "../../core/values.ts";
import { countedWith, lagsOf, rolloutOf } from "./behind.ts";
import { bundleStatus, byCluster, fleetFailure, hasOwnPartitions, resourceKey } from "./bundle.ts";
import { clusterStatus } from "./cluster.ts";
import type { Deployment } from "./deployment.ts";
import { bundlesOf, deploymentsIn, deploymentsOf, findOwners, membersOf } from "./gather.ts";
import { groupStatus, quotedMembers } from "./group.ts";
import { BUNDLE, CLUSTER, CLUSTER_GROUP, GIT_REPO, HELM_OP } from "./kinds.ts";
import { remembering } from "./ledger.ts";
import { BUNDLE_DEPLOYMENTS, OF_GIT_REPO, OF_HELM_OP } from "./links.ts";
import { readTargets, TARGETS_UNREADABLE } from "./read-targets.ts";
import * as schemas from "./schemas.ts";
import { gitRepoStatus, helmOpStatus, quotedBundles, quotedDeployments, type SourceRollup } from "./source.ts";
import { asIfReleased, readyIfAny, stockBundle, stockCounts, stockResourceKey, stockSource } from "./stock.ts";
import { countOf, listedOf, type Rollup, readyRatio, unreadyStates } from "./summary.ts";
import { targetingOf } from "./targeting.ts";

const LEFT_ALONE: Plan = { leftAlone: true };

function update(
  part: string,
  kind: Kind,
  object: KubeObject,
  { summary, ready, ...content }: Rollup | SourceRollup,
  stock: Stock,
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
    stock,
  };
}

export const bundles: ReconcilerRules = reconciler({
  schema: schemas.bundle,
  ignoresEcho: true,
  async gather(bundle, reader) {
    if (bundle.metadata.deletionTimestamp || fleetFailure(bundle) !== undefined) return { bundle };
    const targeting = hasOwnPartitions(bundle) ? targetingOf(bundle.raw) : null;
    const targets = await readTargets(reader, [{ targeting }]);
    const ledger = await deploymentsOf(reader, BUNDLE_DEPLOYMENTS, bundle.raw);
    const targeted = targets.of(targeting);
    const lags = lagsOf(rolloutOf(bundle), ledger.entries, targeted ?? undefined);
    const deployments = await ledger.forStatus((entries) => {
      const listed = new Set(listedOf(byCluster(countedWith(lags, entries))).map(pathOf));
      return entries.filter((entry) => listed.has(pathOf(entry)));
    });
    return { bundle, children: { ledger, deployments, targets, targeted, lags } };
  },
  decide({ bundle, children }, nowMs) {
    // A takeover's policy lets Fleet's own failure through by itself, and holds the Bundle again once that clears.
    if (!children) return bundle.metadata.deletionTimestamp ? LEFT_ALONE : {};
    const { ledger, deployments, targets, targeted, lags } = children;
    if (targeted === undefined) return { ...LEFT_ALONE, retry: TARGETS_UNREADABLE };
    const untold = [...lags].find(([, { counts }]) => counts === undefined);
    if (untold) {
      const message = `its status is left to Fleet. Cluster ${untold[0]}: ${untold[1].message}.`;
      return { ...LEFT_ALONE, findings: [{ level: "warn", message }] };
    }
    const keys = resourceKey(deployments);
    const fields = { resourceKey: keys.length > 0 ? keys : undefined };
    const statusFrom = (items: readonly Deployment[]): Rollup =>
      bundleStatus(bundle, items, nowMs, targeted ?? undefined);
    const released = (): Rollup => statusFrom(deployments.map((item) => asIfReleased(item, lags.get(item.cluster))));
    const steps: Update[] = [
      update("bundle", BUNDLE, bundle.raw, statusFrom(deployments), stockBundle(bundle, released, nowMs)),
      {
        verb: "update",
        section: "status",
        part: "resource-key",
        kind: BUNDLE,
        object: bundle.raw,
        fields,
        stock: stockResourceKey(bundle.raw),
      },
    ];
    return remembering([ledger, targets], { steps });
  },
});

export const gitRepos: ReconcilerRules = reconciler({
  schema: schemas.gitRepo,
  ignoresEcho: true,
  async gather(repo, reader) {
    if (repo.metadata.deletionTimestamp || !repo.spec.repo) return undefined;
    const deployments = await deploymentsOf(reader, OF_GIT_REPO.deployments, repo.raw);
    const bundles = await bundlesOf(reader, OF_GIT_REPO.bundles, repo.raw, deployments.entries);
    return {
      repo,
      ledgers: [deployments, bundles],
      deployments: await deployments.forStatus(quotedDeployments),
      bundles: await bundles.forStatus(quotedBundles),
    };
  },
  decide(inputs, nowMs) {
    if (!inputs) return LEFT_ALONE;
    const { repo, ledgers, deployments, bundles } = inputs;
    const status = gitRepoStatus(repo, deployments, bundles, nowMs);
    return remembering(ledgers, { steps: [update("gitrepo", GIT_REPO, repo.raw, status, stockSource(repo.raw))] });
  },
});

export const helmOps: ReconcilerRules = reconciler({
  schema: schemas.conditioned,
  ignoresEcho: true,
  async gather(helmOp, reader) {
    if (helmOp.metadata.deletionTimestamp) return undefined;
    const ledger = await deploymentsOf(reader, OF_HELM_OP.deployments, helmOp.raw);
    return { helmOp, ledger, deployments: await ledger.forStatus(quotedDeployments) };
  },
  decide(inputs, nowMs) {
    if (!inputs) return LEFT_ALONE;
    const { helmOp, ledger, deployments } = inputs;
    const status = helmOpStatus(helmOp, deployments, nowMs);
    return remembering([ledger], { steps: [update("helmop", HELM_OP, helmOp.raw, status, stockSource(helmOp.raw))] });
  },
});

export const clusters: ReconcilerRules = reconciler({
  schema: schemas.cluster,
  ignoresEcho: true,
  async gather(cluster, reader) {
    if (cluster.metadata.deletionTimestamp || !cluster.status.namespace) return undefined;
    const ledger = await deploymentsIn(reader, cluster.raw);
    const deployments = await ledger.forStatus((entries) => listedOf(sortBy(entries, ({ name }) => name)));
    return { cluster, ledger, deployments, owners: await findOwners(reader, deployments) };
  },
  decide(inputs, nowMs) {
    if (!inputs) return LEFT_ALONE;
    const { cluster, ledger, deployments, owners } = inputs;
    const status = clusterStatus(cluster, deployments, owners.exists, nowMs);
    const stock = stockCounts(() => readyIfAny(deployments, owners.exists));
    const plan = remembering([ledger, owners], { steps: [update("cluster", CLUSTER, cluster.raw, status, stock)] });
    // While an owner is missing, even a message about a deployment that is known already must look for it again.
    return owners.complete ? plan : Object.assign(plan, { covers: undefined });
  },
});

export const clusterGroups: ReconcilerRules = reconciler({
  schema: schemas.clusterGroup,
  ignoresEcho: true,
  async gather(group, reader) {
    const { selector } = group.spec;
    const problem = selector && selectorProblem(selector);
    const ledger = selector && !problem ? await membersOf(reader, group.raw) : undefined;
    return { group, problem, ledger, members: (await ledger?.forStatus(quotedMembers)) ?? [] };
  },
  decide({ group, problem, ledger, members }, nowMs) {
    if (problem) {
      const message = `its selector is invalid (${problem}), so its status is left alone.`;
      return { ...LEFT_ALONE, findings: [{ level: "warn", message }] };
    }
    const steps = [
      update("cluster-group", CLUSTER_GROUP, group.raw, groupStatus(group, members, nowMs), stockCounts()),
    ];
    return ledger ? remembering([ledger], { steps }) : { steps };
  },
});
