import { setTimeout as sleep } from "node:timers/promises";

/** Calls `change` with 0, 1, 2, … The returned function ends that, and rejects if a change has failed. */
export function keepChanging(everyMs: number, change: (step: number) => Promise<void>): () => Promise<void> {
  let stopped = false;
  const ended = (async () => {
    for (let step = 0; !stopped; step++) {
      await Promise.all([change(step), sleep(everyMs)]);
    }
  })();
  ended.catch(() => {});
  return () => {
    stopped = true;
    return ended;
  };
}
