import { LocalQueue } from "../adapters/memory/queue.ts";
import type { Ref } from "../core/objects.ts";
import type { JournalSettings } from "../engine/journal/in-pass.ts";
import type { KeeperSettings } from "../engine/journal/keeper.ts";
import { runWatcher, type WatcherOptions } from "../engine/watcher/watcher.ts";
import { createWorker, type Worker, type WorkerOptions } from "../engine/worker.ts";
import { Backlog } from "./backlog.ts";
import { Convoy } from "./convoy.ts";

export interface PipelineOptions
  extends Omit<WatcherOptions, "queue" | "volatileQueue">,
    Pick<WorkerOptions, "onOutcome"> {
  readonly journal?: (JournalSettings & KeeperSettings) | undefined;
  /** Given a function that tells how far behind the workers are. */
  onBacklog?(oldestWaitMs: () => number): void;
}

/** The watcher and every function in one process. Resolves after the signal has fired and the passes in work have ended. */
export async function runPipeline(options: PipelineOptions): Promise<void> {
  const backlog = new Backlog(options.clock);
  options.onBacklog?.(() => backlog.oldestWaitMs());
  const workers = new Map<string, Worker>();
  const convoys = options.systems.map((system) => {
    const convoy = new Convoy(system.name, options.clock, options.signal);
    const journal = options.journal && { ...options.journal, awaitTurn: (target: Ref) => convoy.join(target) };
    workers.set(system.name, backlog.after(system.name, convoy.after(createWorker({ ...options, system, journal }))));
    return convoy;
  });
  const queue = new LocalQueue(workers, options);
  const entrance = convoys.reduce((inner, convoy) => convoy.before(inner), backlog.before(queue));
  // What is still queued at the end is not lost: the next start rebuilds every target.
  options.signal.addEventListener("abort", () => void queue.close());
  try {
    await runWatcher({ ...options, queue: entrance, volatileQueue: true });
  } finally {
    await queue.close();
  }
}
