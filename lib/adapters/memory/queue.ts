// A queue in the process, with the group semantics of SQS FIFO.
import { upsert } from "../../core/values.ts";
import type { Clock, Incoming, Outgoing, Queue } from "../../engine/ports.ts";
import type { Worker } from "../../engine/worker.ts";

export interface LocalQueueOptions {
  readonly clock: Clock;
  /** Groups in work at once, for each system. The default is that of the stack: five functions with ten messages each. */
  readonly concurrency?: number;
  /** How long a failed message blocks its group. */
  readonly redeliverMs?: number;
}

const BATCH_SIZE = 10;

interface Lane {
  readonly worker: Worker;
  readonly groups: Map<string, Incoming[]>;
  /** Groups that have messages and no worker. */
  readonly ready: Turns;
  working: number;
}

/** Waiting groups. Kinds take turns, so that a thousand Clusters do not hold back the one Bundle that says why they fail. */
class Turns {
  /** Both levels are longest waiting first. */
  readonly #byKind = new Map<string, Set<string>>();

  /** A group is a `targetKey`, which starts with its kind. */
  add(group: string): void {
    upsert(this.#byKind, group.split(" ", 1)[0] as string, () => new Set()).add(group);
  }

  take(): string | undefined {
    const [first] = this.#byKind;
    if (!first) return undefined;
    const [kind, groups] = first;
    const [group] = groups;
    groups.delete(group as string);
    this.#byKind.delete(kind);
    if (groups.size > 0) this.#byKind.set(kind, groups);
    return group;
  }
}

export class LocalQueue implements Queue {
  readonly #options: Required<LocalQueueOptions>;
  readonly #lanes: Map<string, Lane>;
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #closed = new AbortController();
  #sent = 0;

  /** `workers` is by system. */
  constructor(
    workers: ReadonlyMap<string, Worker>,
    { clock, concurrency = 50, redeliverMs = 2_000 }: LocalQueueOptions,
  ) {
    this.#options = { clock, concurrency, redeliverMs };
    this.#lanes = new Map(
      [...workers].map(([system, worker]) => [system, { worker, groups: new Map(), ready: new Turns(), working: 0 }]),
    );
  }

  async send(messages: readonly Outgoing[]): Promise<void> {
    for (const { system, group, body } of messages) {
      const lane = this.#lanes.get(system);
      if (!lane) throw new Error(`There is no queue for ${system}.`);
      if (!lane.groups.has(group)) lane.ready.add(group);
      upsert(lane.groups, group, () => []).push({ id: String(++this.#sent), group, body });
    }
    for (const lane of this.#lanes.values()) this.#dispatch(lane);
  }

  /** Delivers nothing more, and resolves when the batches in work have ended. */
  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all(this.#inFlight);
  }

  #dispatch(lane: Lane): void {
    while (lane.working < this.#options.concurrency && !this.#closed.signal.aborted) {
      const group = lane.ready.take();
      if (group === undefined) return;
      void this.#deliver(lane, group, lane.groups.get(group) ?? []);
    }
  }

  async #deliver(lane: Lane, group: string, waiting: Incoming[]): Promise<void> {
    const batch = waiting.splice(0, BATCH_SIZE);
    lane.working += 1;
    const handling = lane.worker(batch).catch(() => batch.map(({ id }) => id));
    this.#inFlight.add(handling);
    const failed = await handling;
    this.#inFlight.delete(handling);
    lane.working -= 1;
    if (failed.length > 0) {
      waiting.unshift(...batch.filter(({ id }) => failed.includes(id)).map((message) => ({ ...message, again: true })));
      this.#dispatch(lane);
      await this.#options.clock.sleep(this.#options.redeliverMs);
    }
    if (waiting.length > 0) lane.ready.add(group);
    else lane.groups.delete(group);
    this.#dispatch(lane);
  }
}
