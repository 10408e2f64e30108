import { setMaxListeners } from "node:events";

/** A controller that is also aborted with its parent. Abort it when done, to release the parent. */
export function childOf(parent: AbortSignal): AbortController {
  const child = new AbortController();
  setMaxListeners(0, child.signal);
  if (parent.aborted) child.abort();
  else {
    // AbortSignal.any would keep every child for as long as the parent lives, on Node 20.
    const abort = (): void => child.abort();
    parent.addEventListener("abort", abort);
    child.signal.addEventListener("abort", () => parent.removeEventListener("abort", abort), { once: true });
  }
  return child;
}

/** Waits for `work`, but no longer than until the signal fires. */
export function untilAborted(work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve();
    if (signal?.aborted) giveUp();
    signal?.addEventListener("abort", giveUp);
    work.then(giveUp, reject).finally(() => signal?.removeEventListener("abort", giveUp));
  });
}
