import { report } from "../fleet-actors.ts";
import { bundle, cluster, counts, countsAndCause, gitRepo } from "../shop.ts";
import type { Scene } from "../stage.ts";

export const fleetDrift: Scene = {
  title: "Fleet: one cluster drifts and heals",
  async play(stage) {
    stage.narrate("Someone scales checkout by hand on eu-west.");
    await report(stage, "checkout", "eu-west", { drift: '{"spec":{"replicas":3}}' });
    await stage.show(bundle("checkout"), counts, "Modified");
    await stage.show(cluster("eu-west"), counts, "Modified");
    await stage.show(gitRepo, countsAndCause, "Modified");

    stage.narrate("The agent puts it back.");
    await report(stage, "checkout", "eu-west");
    await stage.show(gitRepo, counts, "8/8");
  },
};
