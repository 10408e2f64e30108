// Carries requests and messages, and springs the faults that lie in wait for them.
import { ClusterError, type Outgoing, type Queue } from "../../lib/engine/ports.ts";
import type { Json } from "../support/sandbox.ts";
import type { Process, Role } from "./process.ts";
import type { World } from "./world.ts";

export interface Call {
  /** `load` and `save` go to the store, `send` to the queue, `notify` to the sink, and the others to the API server. */
  readonly type: "discover" | "get" | "list" | "watch" | "write" | "load" | "save" | "send" | "notify";
  /** What a write is aimed at. */
  readonly object?: Json;
  /** What a save is aimed at. */
  readonly partition?: string;
  /** Does as much of it as a failure half-way would. */
  partly?(): Promise<unknown>;
}

/** A call in the hands of a fault, which decides whether and when it is served. */
export interface Caught extends Call {
  readonly process: Process;
  serve(): Promise<unknown>;
}

export interface Trap {
  readonly name: string;
  readonly role: Role;
  readonly types: readonly Call["type"][];
  /** If given, it catches only saves to this partition. */
  readonly partition?: string;
  /** How many such calls pass first. */
  skip: number;
  /** How many it then catches. */
  times: number;
  /** In steady time. */
  readonly until?: number;
  spring(call: Caught): Promise<unknown>;
}

export class Network {
  traps: Trap[] = [];
  /** The share of messages that come late, and so out of order, and of those that come twice. */
  disorder = 0;
  /** Accepted, and not yet in the queue. */
  lateMessages = 0;

  constructor(
    private readonly world: World,
    private readonly maxLatencyMs: number,
  ) {}

  latencyMs(): number {
    return 1 + this.world.dice.below(this.maxLatencyMs);
  }

  async carry<T>(process: Process, call: Call, serve: () => Promise<T>): Promise<T> {
    const { time } = this.world;
    await time.sleep(this.latencyMs());
    const trap = this.#trapFor(process, call);
    if (trap) {
      this.world.trace(() => `${process.name} ${call.type}: ${trap.name}`);
      this.world.count(`${trap.name}: ${call.type}`);
    }
    return (trap ? trap.spring({ ...call, process, serve }) : serve()) as Promise<T>;
  }

  /** The version at which the server's cache answers a list that allows it, often the oldest that it may. */
  cachedVersion(notOlderThan: string | undefined): string | undefined {
    const { cluster, dice } = this.world;
    const oldest = Math.max(cluster.oldest, Number(notOlderThan));
    const behind = Number(cluster.version) - oldest;
    if (!notOlderThan || behind <= 0) return undefined;
    this.world.count("stale list");
    return String(oldest + dice.pick([0, dice.below(behind)]));
  }

  /** The way into a queue, on which messages overtake each other and are repeated. */
  inFrontOf(queue: Queue): Queue {
    const { world } = this;
    const later = (what: string, message: Outgoing) => {
      world.count(what);
      this.lateMessages += 1;
      world.time.after(world.dice.pick([20, 500, 5_000, 20_000]), () => {
        this.lateMessages -= 1;
        void queue.send([message]);
      });
    };
    return {
      send: (messages) => {
        const prompt = messages.filter((message) => {
          world.trace(() => `accepted ${message.body}`);
          world.emit("accepted", message);
          if (world.dice.chance(this.disorder)) later("repeated message", message);
          const isLate = world.dice.chance(this.disorder);
          if (isLate) later("late message", message);
          return !isLate;
        });
        return queue.send(prompt);
      },
    };
  }

  #trapFor(process: Process, call: Call): Trap | undefined {
    const { elapsedMs } = this.world.time;
    const trap = this.traps.find(
      ({ role, types, times, until = Infinity, partition = call.partition }) =>
        times > 0 &&
        until > elapsedMs &&
        types.includes(call.type) &&
        partition === call.partition &&
        process.roles.includes(role),
    );
    if (!trap || trap.skip-- > 0) return undefined;
    trap.times -= 1;
    return trap;
  }
}

export const unavailable = (why: string, retryAfterMs?: number) => new ClusterError("Unavailable", why, retryAfterMs);
