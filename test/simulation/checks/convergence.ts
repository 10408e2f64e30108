// Once faults stop, every object becomes what `compute` gives, and stays so with no further write.
import { mergePatchBetween } from "../../../lib/core/values.ts";
import { MARKS } from "../../../lib/engine/journal/layout.ts";
import { readHeads } from "../../../lib/engine/journal/read.ts";
import { UNSENT } from "../../../lib/engine/journal/unsent.ts";
import { computeFixedPoint } from "../../../lib/offline/compute.ts";
import type { Json } from "../../support/sandbox.ts";
import type { Machinery } from "../moves.ts";
import { nameOf } from "../world.ts";

/** A silent watch is given up after 55 s. Leases, batches and slow requests all end sooner. */
const RECOVERY_MS = 60_000;
/** Longer than a watcher holds an event back, or a queue a failed message. */
const QUIET_MS = 4_000;
const MAX_ROUNDS = 100;
const RECHECKS = "timers/by-time";

/** Lets time pass until nothing happens, no event is unsent, and no timer is set in these partitions. */
async function rest({ world, network, installation }: Machinery, partitions = ["timers"]): Promise<void> {
  const { time, store, counts } = world;
  const activity = () => [counts.write, counts.message, counts["state saved"]].join();
  const timersSet = async () =>
    (await Promise.all(partitions.map((partition) => store.query(partition))))
      .flat()
      .map(({ value }: Json) => value.at);
  for (let round = 0; round < MAX_ROUNDS && !world.violation; round++) {
    const [before, timersBefore] = [activity(), await timersSet()];
    await time.pass(QUIET_MS);
    if (activity() !== before || installation.inWork > 0 || network.lateMessages > 0) continue;
    if ((await store.query(MARKS)).length + (await store.query(UNSENT)).length > 0) continue;
    if ((await readHeads(store)).some(({ held }) => held)) continue;
    const timers = await timersSet();
    if (timers.length > 0) time.leap(Math.max(0, Math.min(...timers) - time.now()));
    // In one process, the pass of a timer that has only just been swept shows in no count yet.
    else if (timersBefore.length === 0) return;
  }
  world.violate("convergence", "it never comes to rest");
}

async function compare({ world, cluster, installation }: Machinery): Promise<void> {
  const { systems, selection } = installation.settings;
  if (selection.write.size === 0) return;
  const stored = cluster.objects();
  const { objects, notices } = await computeFixedPoint(stored, { systems, nowMs: world.time.now() });
  const wrong = objects.find((object) => !stored.includes(object));
  const extra = stored.find((object) => !objects.includes(object));
  const failure = notices.find(({ level }) => level === "error");
  if (wrong)
    world.violate(
      "convergence",
      `${nameOf(wrong)} lacks ${JSON.stringify(mergePatchBetween(cluster.find(wrong), wrong))}`,
    );
  else if (extra) world.violate("convergence", `${nameOf(extra)} should be gone`);
  else if (failure) world.violate("convergence", failure.message);
}

export async function checkConvergence(on: Machinery, checkAtRest: () => Promise<void>): Promise<void> {
  const { world, installation } = on;
  await world.time.pass(RECOVERY_MS);
  await rest(on);
  // A restore heals by the next resync. What a fast clock has decided, such as that a run is stuck, comes true in time.
  const healingMs = (world.counts.restore ? installation.settings.resyncMs : 0) + world.worstSkewMs;
  if (healingMs > 0) {
    world.time.leap(healingMs);
    await world.time.pass(20_000);
    await rest(on);
  }
  await compare(on);
  await checkAtRest();
  // Once more when time alone has changed every verdict that it can: the agents have all fallen silent.
  if ((await world.store.query(RECHECKS)).length > 0) {
    await rest(on, ["timers", RECHECKS]);
    await checkAtRest();
  }

  // Neither time nor a rebuild of every target finds anything to write.
  world.on("commit", ({ before, after }) => world.violate("rest", `${nameOf(before ?? after)} was written to again`));
  const entries = world.counts.entry;
  await world.store.delete({ partition: "watcher", id: "lease" });
  await world.time.pass(10_000);
  if (world.counts.entry !== entries) world.violate("rest", "a restart has added to the journal");
}
