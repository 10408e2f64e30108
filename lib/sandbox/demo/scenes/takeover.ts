import type { KubeObject } from "../../../core/objects.ts";
import { fleetStatus } from "../../../systems/fleet/index.ts";
import { partsToHold } from "../../../views/takeover/index.ts";
import { takeoverManifests } from "../../../views/takeover/manifests.ts";
import { bundle, counts } from "../shop.ts";
import type { Scene, Stage } from "../stage.ts";

const REWORDED = { display: { readyClusters: "0/4", state: "WaitApplied" } };
const NEWS = { summary: { ready: 3, notReady: 1 }, display: { readyClusters: "3/4", state: "NotReady" } };

async function manifestsFor(stage: Stage): Promise<KubeObject[]> {
  const version = await stage.policyVersion();
  const { parts } = partsToHold([fleetStatus], ["bundle"]);
  return version ? takeoverManifests(parts, { version, holdSeconds: 120 }) : [];
}

export const takeover: Scene = {
  title: "Takeover: a stock controller's wording is held, and its news passes",

  // A running Rollcall would take up to half a minute to find the manifests.
  async prepare(stage) {
    await stage.createAll(await manifestsFor(stage));
  },

  async play(stage) {
    const binding = (await manifestsFor(stage)).find(({ kind }) => kind === "MutatingAdmissionPolicyBinding");
    if (!binding) {
      stage.narrate("This scene is left out: it needs an API server with MutatingAdmissionPolicy.");
      return;
    }
    stage.narrate("`rollcall takeover` has been applied. A stock controller displays the same counts as 0/4.");
    await stage.showOtherWrite(bundle("web"), REWORDED, counts, "4/4");
    stage.narrate("It reports a cluster that is not ready. That is news, so it passes.");
    await stage.showOtherWrite(bundle("web"), NEWS, counts, "3/4");
    stage.narrate("The policy's binding is deleted, which hands back. The first write gets through.");
    await stage.delete(binding);
    await stage.showOtherWrite(bundle("web"), REWORDED, counts, "0/4");
  },
};
