import { LocalQueue } from "../adapters/memory/queue.ts";
import type { KeeperSettings } from "../engine/journal/keeper.ts";
import type { JournalSettings } from "../engine/pass/context.ts";
import type { Incoming } from "../engine/ports.ts";
import { runWatcher, type WatcherOptions } from "../engine/watcher/watcher.ts";
import { createWorker, type WorkerOptions } from "../engine/worker.ts";
import { Backlog } from "./backlog.ts";

export interface PipelineOptions
  extends Omit<WatcherOptions, "queue" | "volatileQueue">,
    Pick<WorkerOptions, "onOutcome"> {
  readonly journal?: (JournalSettings & KeeperSettings) | undefined;
  /** Told of each batch just before its function gets it. */
  readonly onBatch?: ((system: string, batch: readonly Incoming[]) => void) | undefined;
  /** Given a function that tells how far behind the workers are. */
  onBacklog?(oldestWaitMs: () => number): void;
}

/** The watcher and every function in one process. Resolves after the signal has fired and the passes in work have ended. */
export async function runPipeline(options: PipelineOptions): Promise<void> {
  const backlog = new Backlog(options.clock);
  options.onBacklog?.(() => backlog.oldestWaitMs());
  const workers = new Map(
    options.systems.map((system) => {
      const work = createWorker({ ...options, system, dropsMalformed: true });
      const worker: typeof work = (batch, deadline) => {
        options.onBatch?.(system.name, batch);
        return work(batch, deadline);
      };
      return [system.name, backlog.after(system.name, worker)];
    }),
  );
  const queue = new LocalQueue(workers, options);
  // What is still queued at the end is not lost: the next start rebuilds every target.
  options.signal.addEventListener("abort", () => void queue.close());
  try {
    await runWatcher({ ...options, queue: backlog.before(queue), volatileQueue: true });
  } finally {
    await queue.close();
  }
}
