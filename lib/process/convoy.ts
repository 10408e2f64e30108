// In a storm, the journal's entries go to the disk in company: a lone one costs a commit for each of its steps, and
// several times the CPU.
import { keyOf, type Ref } from "../core/objects.ts";
import { upsert } from "../core/values.ts";
import { decodeMessage } from "../engine/message.ts";
import type { Clock, Outgoing, Queue } from "../engine/ports.ts";
import type { Worker } from "../engine/worker.ts";

const LONGEST_WAIT_MS = 1_000;
/** Half of the passes that may be in work, so that the others go on writing status. */
const FULL = 25;
/** With fewer passes of one kind than this in `LONGEST_WAIT_MS`, there is no company to wait for. */
const CROWD = 8;

/** Whether a message may be about more than the echo of its target's last write. */
function isNews({ body, group }: Outgoing): boolean {
  try {
    const { changed } = decodeMessage(body);
    return changed.length !== 1 || changed.some((change) => keyOf(change) !== group);
  } catch {
    // The worker reports a malformed message. A failed send would hold up every other target's too.
    return true;
  }
}

/** One system's passes that wait to write to the journal. No pass waits while its target has more to do. */
export class Convoy {
  /** By kind, when the latest passes came. */
  readonly #arrivals = new Map<string, number[]>();
  /** By target. */
  readonly #waiting = new Map<string, () => void>();
  /** The targets with news that no pass has taken up yet. */
  readonly #hurried = new Set<string>();
  #departure: AbortController | undefined;

  constructor(
    private readonly system: string,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.#depart());
  }

  async join(target: Ref): Promise<void> {
    const key = keyOf(target);
    if (!this.#isCrowded(target.kind) || this.#hurried.has(key) || this.signal.aborted) return;
    const departed = new Promise<void>((resolve) => this.#waiting.set(key, resolve));
    if (this.#waiting.size >= FULL) this.#depart();
    else if (!this.#departure) {
      this.#departure = new AbortController();
      const { signal } = this.#departure;
      void this.clock.sleep(LONGEST_WAIT_MS, signal).then(() => signal.aborted || this.#depart());
    }
    await departed;
  }

  /** A queue whose news ends the wait of its target. */
  before(queue: Queue): Queue {
    return {
      send: (messages) => {
        for (const { group } of messages.filter((message) => message.system === this.system && isNews(message))) {
          this.#hurried.add(group);
          this.#waiting.get(group)?.();
          this.#waiting.delete(group);
        }
        return queue.send(messages);
      },
    };
  }

  after(worker: Worker): Worker {
    return (batch, deadline) => {
      for (const { group } of batch) this.#hurried.delete(group);
      return worker(batch, deadline);
    };
  }

  #isCrowded(kind: string): boolean {
    const now = this.clock.now();
    const arrivals = upsert(this.#arrivals, kind, () => []);
    if (arrivals.push(now) > CROWD) arrivals.shift();
    return arrivals.length === CROWD && now - (arrivals[0] ?? 0) < LONGEST_WAIT_MS;
  }

  #depart(): void {
    this.#departure?.abort();
    this.#departure = undefined;
    for (const resolve of this.#waiting.values()) resolve();
    this.#waiting.clear();
  }
}
