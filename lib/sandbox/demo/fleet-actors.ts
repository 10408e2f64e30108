// Fleet's rollout and its agents, one step at a time, so that a scene can show what lies between.
import { parseObject } from "../../core/schema.ts";
import { mergePatchBetween } from "../../core/values.ts";
import { BUNDLE_DEPLOYMENT, LABELS } from "../../systems/fleet/kinds.ts";
import { leanDeployment } from "../../systems/fleet/schemas.ts";
import { agentReport, bundle, bundleDeployment, cluster, clusterNames, type Trouble } from "./shop.ts";
import type { Stage } from "./stage.ts";
import { stageBundle } from "./stock-rollout.ts";

/** Fleet takes a bundle's rollout as far as the agents' reports allow. */
export async function advanceRollout(stage: Stage, name: string): Promise<void> {
  const target = await stage.read(bundle(name));
  const clusters = await Promise.all(clusterNames.map((at) => stage.read(cluster(at))));
  const stored = await stage.list(BUNDLE_DEPLOYMENT, { [LABELS.bundle]: target.metadata.name });
  const { deployments, status } = stageBundle(target, clusters, stored);
  for (const wanted of deployments) {
    const before = stored.find(({ metadata }) => metadata.namespace === wanted.metadata.namespace);
    if (!before) await stage.create(wanted);
    else await stage.patch(wanted, { ...(mergePatchBetween(before, wanted) as object | undefined) });
  }
  await stage.setStatus(target, status);
}

/** A cluster's agent applies the version that it has been given and reports, which wakes Fleet. */
export async function report(stage: Stage, name: string, clusterName: string, trouble: Trouble = {}): Promise<void> {
  const deployment = await stage.read(bundleDeployment(name, clusterName));
  const { deploymentID } = parseObject(leanDeployment, deployment).spec;
  await stage.setStatus(deployment, agentReport(name, deploymentID, trouble));
  await advanceRollout(stage, name);
}
