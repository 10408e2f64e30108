import { select } from "../../lib/engine/selection.ts";
import { createSystems } from "../../lib/systems/index.ts";
import { checkConvergence } from "./checks/convergence.ts";
import { checkCursors } from "./checks/cursors.ts";
import { checkGates } from "./checks/gates.ts";
import { checkHistory } from "./checks/history.ts";
import { checkIncidents } from "./checks/incidents.ts";
import { checkJournal } from "./checks/journal.ts";
import { checkStages } from "./checks/stages.ts";
import { checkWrites } from "./checks/writes.ts";
import { Dice } from "./dice.ts";
import { FAULTS, RESTORES } from "./faults.ts";
import { RELEASES } from "./histories/hypershift.ts";
import { HISTORIES } from "./histories/index.ts";
import { Installation, type Settings } from "./installation.ts";
import type { Machinery } from "./moves.ts";
import { Network } from "./network.ts";
import { editsOf, type Scenario, shrink } from "./scenario.ts";
import { World } from "./world.ts";

const SYSTEMS = createSystems({ releases: RELEASES });
/** Short enough to fall within a scenario. */
const RESYNC_MS = 45_000;

export type Result = Pick<World, "violation" | "counts">;

function settingsOf({ histories, local, observing, resync }: Scenario): Settings {
  const systems = SYSTEMS.filter(({ name }) => histories.some((history) => HISTORIES[history].systems.includes(name)));
  const write = observing ? [] : systems.flatMap(({ parts }) => parts.map(({ name }) => name));
  return { systems, selection: select(systems, { write }), local, resyncMs: resync ? RESYNC_MS : Infinity };
}

function countActivity(world: World, installation: Installation): void {
  world.on("accepted", () => {
    world.count("message");
    const watching = installation.processes("watcher").filter(({ connections }) => connections.size > 0);
    if (watching.length > 1) world.count("two active watchers");
  });
  world.on("stored", ({ partition, id }, value) => {
    if (partition.startsWith("state/")) world.count("state saved");
    if (value && id === "page/BundleDeployment/1") world.count("second ledger page");
  });
}

/** What is already under way, a slow request or a silent watch, still runs its course. */
function stopFaults({ network, installation }: Machinery): void {
  Object.assign(network, { traps: [], disorder: 0 });
  for (const spare of installation.processes("watcher").slice(1)) spare.crash();
  for (const process of [...installation.watchers.keys(), ...installation.workers.keys()]) process.skewMs = 0;
}

export async function simulate(scenario: Scenario, log?: (line: string) => void): Promise<Result> {
  const world = new World(scenario.seed, log);
  const { cluster, time } = world;
  const histories = scenario.histories.map((name) => HISTORIES[name]);
  checkWrites(world, scenario.observing);
  checkStages(world);
  // The queue of `rollcall run` dies with the process, so its cursors are never used.
  if (!scenario.local) checkCursors(world);
  const checkArchive = checkHistory(world);
  const settings = settingsOf(scenario);
  const checkEntries = checkJournal(world, settings);
  const checkAlerts = checkIncidents(world, settings.systems);

  const stage = { world, cluster, dice: new Dice(~scenario.seed) };
  for (const history of histories) history.begin(stage);
  const gates = checkGates(world, !scenario.observing);
  const network = new Network(world, scenario.maxLatencyMs);
  const installation = new Installation(world, network, settings);
  const on = { ...stage, network, installation };
  countActivity(world, installation);

  const moves = { ...editsOf(scenario.histories), ...FAULTS, ...RESTORES };
  await time.pass(stage.dice.pick([0, 1_000, 1_000]));
  for (const { move, seed, thenMs } of scenario.steps) {
    if (world.violation) return world;
    world.trace(() => `--- ${move}`);
    world.count(move);
    await (moves[move] as (typeof moves)[string])[1]({ ...on, dice: new Dice(seed) });
    await gates.moments();
    await time.pass(thenMs);
  }

  world.trace(() => "--- faults stop");
  stopFaults(on);
  for (const history of histories) history.end?.(stage);
  await checkConvergence(on, async () => {
    checkArchive();
    await gates.moments();
    gates.atRest();
    await checkEntries();
    await checkAlerts();
  });
  return world;
}

/** The fewest steps that still break the same promise. */
export function smallest(scenario: Scenario, check: string): Promise<Scenario> {
  return shrink(scenario, async (smaller) => (await simulate(smaller)).violation?.check === check);
}
