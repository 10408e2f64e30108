import { report } from "../fleet-actors.ts";
import { clusterGroup, counts, countsAndCause, gitRepo } from "../shop.ts";
import type { Scene } from "../stage.ts";

/** Comes last and is never mended, so that the report has something to explain. */
export const fleetFault: Scene = {
  title: "Fleet again: a fault is left for you to find in the report",
  async play(stage) {
    stage.narrate("The web pods stop being ready on two clusters.");
    for (const cluster of ["ap-south", "us-east"]) {
      await report(stage, "web", cluster, { fault: "Available: 0/2" });
    }
    await stage.show(gitRepo, countsAndCause, "6/8");
    await stage.show(clusterGroup, counts, "2/4");
  },
};
