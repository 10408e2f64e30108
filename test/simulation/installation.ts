// Rollcall as it is deployed: watchers and workers around a queue, or all in one process as `rollcall run`.

import { LocalQueue } from "../../lib/adapters/memory/queue.ts";
import type { System } from "../../lib/core/system.ts";
import type { Incoming, Queue } from "../../lib/engine/ports.ts";
import type { Selection } from "../../lib/engine/selection.ts";
import { runWatcher } from "../../lib/engine/watcher/watcher.ts";
import { createWorker, type Worker } from "../../lib/engine/worker.ts";
import { runPipeline } from "../../lib/process/pipeline.ts";
import { HOLDS } from "./checks/incidents.ts";
import type { Network } from "./network.ts";
import { Process, type Role } from "./process.ts";
import type { World } from "./world.ts";

/** After this long the queue hands a batch to another worker, whatever has become of the first. */
const VISIBILITY_MS = 30_000;
const HUB = "hub";

export interface Settings {
  readonly systems: readonly System[];
  readonly selection: Selection;
  readonly resyncMs: number;
  readonly local: boolean;
}

export class Installation {
  readonly watchers = new Map<Process, AbortController>();
  readonly workers = new Map<Process, Map<string, Worker>>();
  /** Batches that the queue is waiting for. */
  inWork = 0;
  readonly #queue: Queue;
  #started = 0;

  constructor(
    private readonly world: World,
    private readonly network: Network,
    readonly settings: Settings,
  ) {
    const lanes = settings.systems.map(({ name }): [string, Worker] => [name, (batch) => this.#deliver(name, batch)]);
    this.#queue = network.inFrontOf(new LocalQueue(new Map(lanes), { clock: world.clock }));
    if (!settings.local) for (const _ of [1, 2]) this.#startWorker();
    this.startWatcher();
  }

  processes(role: Role): Process[] {
    return [...(role === "worker" && !this.settings.local ? this.workers : this.watchers).keys()];
  }

  startWatcher(): void {
    const { world, settings } = this;
    const process = this.#spawn(settings.local ? ["watcher", "worker"] : ["watcher"], () => {
      this.watchers.delete(process);
      world.time.after(world.dice.pick([10, 1_000, 8_000]), () => this.watchers.size > 0 || this.startWatcher());
    });
    const stop = new AbortController();
    this.watchers.set(process, stop);
    const { cluster, store, clock, report, sink, name: holder } = process;
    const options = {
      ...settings,
      cluster,
      store,
      clock,
      report,
      holder,
      journal: { hub: HUB, sink, incidents: { ...HOLDS, sinks: [process.alertSink()] } },
      signal: stop.signal,
    };
    (settings.local ? runPipeline(options) : runWatcher({ ...options, queue: process.sendingTo(this.#queue) }))
      .catch((error) => world.violate("survival", `${holder} has died of ${error}`))
      .then(() => process.crash());
  }

  #startWorker(): void {
    const process = this.#spawn(["worker"], () => {
      this.workers.delete(process);
      this.#startWorker();
    });
    const { cluster, store, clock, report } = process;
    const { systems, selection } = this.settings;
    const options = { selection, cluster, store, clock, report, journal: { hub: HUB } };
    this.workers.set(process, new Map(systems.map((system) => [system.name, createWorker({ ...options, system })])));
  }

  #spawn(roles: Role[], onCrash: () => void): Process {
    return new Process(`${roles[0]}-${++this.#started}`, roles, this.world, this.network, onCrash);
  }

  async #deliver(system: string, batch: readonly Incoming[]): Promise<string[]> {
    const { world } = this;
    const [process, workers] = world.dice.pick([...this.workers]);
    world.trace(() => `${process.name} takes ${batch.length} for ${batch[0]?.group}`);
    this.inWork += 1;
    const failed = await new Promise<string[]>((resolve) => {
      const cancel = world.time.after(VISIBILITY_MS, () => {
        world.count(process.alive ? "two workers on one target" : "redelivery after a crash");
        resolve(batch.map(({ id }) => id));
      });
      void (workers.get(system) as Worker)(batch).then(resolve).then(cancel);
    });
    this.inWork -= 1;
    return failed;
  }
}
