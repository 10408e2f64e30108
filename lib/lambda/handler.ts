import type { Context } from "aws-lambda";
import type { KeeperSettings } from "../engine/journal/keeper.ts";
import type { JournalSettings } from "../engine/pass/context.ts";
import type { PassOutcome } from "../engine/pass/outcome.ts";
import type { Clock, Cluster, Queue, Reporter, Store } from "../engine/ports.ts";
import type { Choice } from "../engine/selection.ts";
import type { Services } from "../systems/index.ts";

/** The world as a handler sees it: AWS when deployed, whatever its flags say under `rollcall invoke`. */
export interface Runtime {
  readonly cluster: Cluster;
  readonly store: Store;
  readonly clock: Clock;
  readonly choice: Choice;
  readonly services: Services;
  readonly report: Reporter;
  readonly journal?: (JournalSettings & KeeperSettings) | undefined;
  /** Marks the stack's messages, so that its functions can tell another cluster's. */
  readonly sender?: string;
  /** Whether each event is logged, for `rollcall invoke` to replay. */
  readonly recordsEvents?: boolean;
  /** Told of each invocation as it starts. */
  begin?(context: Context): void;
  onOutcome?(outcome: PassOutcome): void;
}

export interface WatcherRuntime extends Runtime {
  readonly queue: Queue;
  readonly resyncMs: number;
  readonly namespace?: string | undefined;
  /** Keeps other clusters of the table away from the stack's queues. */
  claimQueues?(): Promise<void>;
}

type Handle<Event, Result> = (event: Event, context: Context) => Promise<Result>;

export interface Handler<Event, Result, R extends Runtime> extends Handle<Event, Result> {
  /** The same handler in another world. */
  on(runtime: R): Handle<Event, Result>;
}

/**
 * `deployed` is called once, at the first invocation, so a warm function keeps its connections and caches.
 * Whatever must be awaited belongs in it: `osls invoke local` cannot load a handler that has a top-level await.
 */
export function defineHandler<Event, Result, R extends Runtime>(
  deployed: () => R | Promise<R>,
  create: (runtime: R) => Handle<Event, Result>,
): Handler<Event, Result, R> {
  function on(runtime: R): Handle<Event, Result> {
    const handle = create(runtime);
    return (event, context) => {
      runtime.begin?.(context);
      return handle(event, context);
    };
  }
  let warm: Handle<Event, Result> | undefined;
  const handler: Handle<Event, Result> = async (event, context) => {
    warm ??= on(await deployed());
    return warm(event, context);
  };
  return Object.assign(handler, { on });
}
