import { advanceRollout, report } from "../fleet-actors.ts";
import { bundle, bundleNames, cluster, clusterGroup, clusterNames, counts, gitRepo } from "../shop.ts";
import type { Scene, Stage } from "../stage.ts";

async function applyOn(stage: Stage, clusters: readonly string[]): Promise<void> {
  for (const clusterName of clusters) {
    for (const name of bundleNames) await report(stage, name, clusterName);
  }
}

export const fleetRollout: Scene = {
  title: "Fleet: an application rolls out",
  async play(stage) {
    stage.narrate("A commit sends two bundles to four clusters. Europe is the canary.");
    await stage.createAll([
      ...clusterNames.map(cluster),
      clusterGroup,
      gitRepo,
      ...bundleNames.map((name) => bundle(name)),
    ]);
    for (const name of bundleNames) await advanceRollout(stage, name);
    await stage.show(gitRepo, counts, "0/4");

    stage.narrate("The agents in Europe apply them.");
    await applyOn(stage, ["eu-north", "eu-west"]);
    await stage.show(gitRepo, counts, "4/8");
    await stage.show(clusterGroup, counts, "2/4 (ap-south,us-east)");

    stage.narrate("The others follow.");
    await applyOn(stage, ["ap-south", "us-east"]);
    await stage.show(gitRepo, counts, "8/8");
    await stage.show(clusterGroup, counts, "4/4");
  },
};
