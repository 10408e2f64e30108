import { advanceRollout, report } from "../fleet-actors.ts";
import { bundle, bundleNames, counts, countsAndCause, gitRepo } from "../shop.ts";
import type { Scene, Stage } from "../stage.ts";

const BROKEN_COMMIT = "9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40";
const MENDED_COMMIT = "c7d30a58f1b64e92d7a3c05b8e1f46d29a7c53e8";

/** Fleet labels every bundle of the repository with the commit, also those that it does not change. */
async function commitCheckout(stage: Stage, commit: string): Promise<void> {
  for (const name of bundleNames) {
    const { metadata, spec } = bundle(name, commit);
    await stage.patch(bundle(name), { metadata, ...(name === "checkout" && { spec }) });
    await advanceRollout(stage, name);
  }
  await stage.setStatus(gitRepo, { commit });
}

export const fleetCanary: Scene = {
  title: "Fleet: a broken commit stops at the canary",
  async play(stage) {
    stage.narrate("A commit breaks checkout on eu-north, and Fleet holds it back from the others.");
    await commitCheckout(stage, BROKEN_COMMIT);
    await report(stage, "checkout", "eu-north", { fault: "Available: 0/2" });
    stage.narrate("Outside Europe the deployments carry the new commit's label and look ready. They do not count.");
    await stage.show(bundle("checkout"), countsAndCause, "0/4");

    stage.narrate("The next commit mends it, and reaches one cluster after another.");
    await commitCheckout(stage, MENDED_COMMIT);
    for (const at of ["eu-north", "eu-west", "ap-south", "us-east"]) await report(stage, "checkout", at);
    await stage.show(bundle("checkout"), counts, "4/4");
  },
};
