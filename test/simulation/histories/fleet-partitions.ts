// A GitRepo in a workspace of its own, which goes out partition by partition as Fleet stages it: every deployment gets
// the new commit's label at once, and its content only when the rollout reaches it.
import { stageBundle } from "../../../lib/sandbox/demo/stock-rollout.ts";
import type { Json } from "../../support/sandbox.ts";
import { applied, commitOf, inEnv, pushed, releaseOf, stagedFleet } from "../../support/staged-fleet.ts";
import type { Moves, Stage } from "../moves.ts";

const STAGED = "fleet-staged";

export const isStaged = ({ metadata }: Json) => metadata.namespace?.startsWith(STAGED) ?? false;
const own = ({ cluster }: Stage, kind: string) => cluster.all(kind).filter(isStaged);

/** One reconcile. The deployments are written one by one, and the Bundle's status last. */
function fleetStages(on: Stage): void {
  const { cluster } = on;
  for (const bundle of own(on, "Bundle")) {
    const { deployments, status } = stageBundle(bundle, own(on, "Cluster"), own(on, "BundleDeployment"));
    for (const deployment of deployments) cluster.apply(deployment);
    cluster.edit(bundle, { status });
  }
}

function agentsApply(on: Stage, isReady: () => boolean): void {
  for (const deployment of own(on, "BundleDeployment")) on.cluster.edit(deployment, applied(deployment, isReady()));
}

function push(on: Stage): void {
  const { cluster, dice } = on;
  const [repo] = own(on, "GitRepo");
  if (!repo) return;
  const { content, values } = releaseOf(repo.status.commit);
  const release = dice.chance(0.5) ? { content: content + 1, values } : { content, values: values + 1 };
  cluster.edit(repo, { status: { commit: commitOf(release) } });
  for (const bundle of own(on, "Bundle")) cluster.edit(bundle, pushed(release));
  if (dice.chance(0.8)) fleetStages(on);
}

export function beginPartitions(on: Stage): void {
  const { world, cluster, dice } = on;
  const envs = ["canary", "prod", "prod", dice.pick(["canary", "prod"])];
  const strategy = dice.pick([
    { partitions: [inEnv("canary"), inEnv("prod", 1)] },
    { autoPartitionThreshold: 2, autoPartitionSize: 2, maxUnavailable: 1 },
  ]);
  const { repo, bundle, clusters } = stagedFleet(STAGED, world.time.now(), envs, strategy, { content: 1, values: 0 });
  for (const object of [repo, bundle, ...clusters]) cluster.put(object);
  for (let round = 0; round < envs.length; round++) {
    fleetStages(on);
    agentsApply(on, () => true);
  }
  fleetStages(on);
}

export const PARTITION_MOVES: Moves = {
  "push commit": [3, push],
  "fleet stages": [3, fleetStages],
  "agents apply": [
    4,
    (on) => {
      agentsApply(on, () => on.dice.chance(0.8));
      if (on.dice.chance(0.7)) fleetStages(on);
    },
  ],
};

export const endPartitions = fleetStages;
