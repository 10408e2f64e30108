// The demo runs the pipeline of `rollcall run --write`. Scenes play everyone else: users, agents and controllers.

import { setMaxListeners } from "node:events";
import pc from "picocolors";
import { MemoryStore } from "../../adapters/memory/store.ts";
import { DEFAULT_RESYNC_MS, systemClock } from "../../engine/clock.ts";
import { select } from "../../engine/selection.ts";
import { type PipelineOptions, runPipeline } from "../../process/pipeline.ts";
import { createSystems } from "../../systems/index.ts";
import { leaveKeepsakes, untilNothingIsStale } from "./keepsakes.ts";
import { controlPlaneUpgrade, releases } from "./scenes/control-plane-upgrade.ts";
import { fleetCanary } from "./scenes/fleet-canary.ts";
import { fleetDrift } from "./scenes/fleet-drift.ts";
import { fleetFault } from "./scenes/fleet-fault.ts";
import { fleetRollout } from "./scenes/fleet-rollout.ts";
import { incidentScene } from "./scenes/incident.ts";
import { journalScene } from "./scenes/journal.ts";
import { rolloutGate } from "./scenes/rollout-gate.ts";
import { stagedRun } from "./scenes/staged-run.ts";
import { takeover } from "./scenes/takeover.ts";
import { Stage } from "./stage.ts";
import { bestVenue, memoryVenue, type Say } from "./venue.ts";

const story = [fleetRollout, fleetCanary, fleetDrift, takeover, controlPlaneUpgrade, stagedRun, rolloutGate];

export interface DemoOptions {
  readonly inMemory: boolean;
  /** Takes the story. */
  print(line: string): void;
  /** Takes progress and warnings. */
  readonly say: Say;
}

export async function playDemo({ inMemory, print, say }: DemoOptions): Promise<void> {
  const systems = createSystems({ releases });
  const { cluster, name, close } = inMemory ? memoryVenue() : await bestVenue(say);
  const store = new MemoryStore();
  const lookBack = journalScene(store);
  const incident = incidentScene();
  const scenes = [...story, incident, fleetFault, lookBack];
  const stage = new Stage(cluster, print);
  let stopPipeline: (() => Promise<void>) | undefined;
  try {
    for (const scene of scenes) await scene.prepare?.(stage);
    stopPipeline = startPipeline(
      { cluster, systems, store, journal: { hub: "demo", sink: lookBack.sink, incidents: incident.settings } },
      say,
    );
    print("\nThe demo plays the users and agents, and Rollcall writes the status.");
    print(`Each marked line is read back from ${name}.`);
    for (const [index, scene] of scenes.entries()) {
      print(`\n${pc.bold(`${index + 1}. ${scene.title}`)}`);
      await scene.play(stage);
    }
    await untilNothingIsStale(cluster, systems);
    // The report, the dump and the record are read one after another, and must show the same moment.
    await stopPipeline();
    const { report, program, serveFlags } = await leaveKeepsakes(cluster, systems, store);
    print(`\nOpen the report in a browser:    ${pc.bold(report)}`);
    print(`Try your own cluster, read-only: ${pc.bold(`${program} status -A`)}`);
    print(`Serve the demo's data:           ${pc.bold(`${program} serve ${serveFlags}`)}`);
  } finally {
    await stopPipeline?.();
    await close();
  }
}

function startPipeline(
  world: Pick<PipelineOptions, "cluster" | "systems" | "store" | "journal">,
  say: Say,
): () => Promise<void> {
  const { systems } = world;
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const everyPart = systems.flatMap(({ parts }) => parts.map(({ name }) => name));
  const running = runPipeline({
    ...world,
    selection: select(systems, { write: everyPart }),
    clock: systemClock,
    // The scenes show their incidents themselves.
    report: ({ level, event, message }) =>
      (level === "warn" || level === "error") && event !== "incident" && say(level, message),
    resyncMs: DEFAULT_RESYNC_MS,
    holder: "demo",
    signal: stop.signal,
  });
  return () => {
    stop.abort();
    return running;
  };
}
