// No gate passes before a cluster has the commit's content, and no Bundle is left readier than Fleet's own partitions.
import { SnapshotCluster } from "../../../lib/adapters/memory/snapshot-cluster.ts";
import { gitRepoJudge } from "../../../lib/systems/fleet/judges/source.ts";
import { judgeOnce, judgeReader } from "../../../lib/views/truth/question.ts";
import { throughGate } from "../../../lib/views/wait/gate.ts";
import { parseGate } from "../../../lib/views/wait/options.ts";
import type { Json } from "../../support/sandbox.ts";
import { clustersRunning } from "../../support/staged-fleet.ts";
import { isStaged } from "../histories/fleet-partitions.ts";
import type { World } from "../world.ts";

const ofKind = (objects: Json[], wanted: string) => objects.filter(({ kind }) => kind === wanted);

async function checkMoment(world: World, objects: Json[], nowMs: number): Promise<void> {
  const [repo] = ofKind(objects, "GitRepo");
  if (!repo) return;
  const { commit } = repo.status;
  const { verdict } = await judgeOnce(gitRepoJudge, repo, judgeReader(new SnapshotCluster(objects)), { nowMs });
  const running = clustersRunning(commit, ofKind(objects, "BundleDeployment"));
  for (const env of ["canary", "prod"]) {
    const lacking = ofKind(objects, "Cluster").filter(
      ({ metadata }) => metadata.labels.env === env && !running.includes(metadata.name),
    );
    const passes = verdict && throughGate(verdict, parseGate({ commit, selector: `env=${env}` })).health === "ready";
    world.count(passes ? "gate passed" : "gate held");
    if (passes && lacking[0])
      world.violate("gate", `it passes env=${env}, though ${lacking[0].metadata.name} lacks ${commit}`);
  }
}

/** `moments` judges the hub as it was after each write of Fleet's or an agent's. `atRest` looks at the written status. */
export function checkGates(world: World, isWriting: boolean) {
  const present = () => world.cluster.objects().filter(isStaged);
  const unchecked: [Json[], number][] = [];
  world.on("commit", ({ before, after, writer }) => {
    if (!writer && after !== before && isStaged(after ?? before)) unchecked.push([present(), world.time.now()]);
  });
  return {
    async moments(): Promise<void> {
      for (const [objects, nowMs] of unchecked.splice(0)) await checkMoment(world, objects, nowMs);
    },
    atRest(): void {
      for (const { status } of isWriting ? ofKind(present(), "Bundle") : []) {
        const ready = (status.partitions ?? []).reduce((sum: number, { summary }: Json) => sum + summary.ready, 0);
        if (status.summary?.ready > ready)
          world.violate("gate", `the Bundle has ${status.summary.ready} ready clusters, and its partitions ${ready}`);
      }
    },
  };
}
