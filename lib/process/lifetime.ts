// For commands that run until they are stopped.
import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { setFlagsFromString } from "node:v8";

const GRACE_MS = 10_000;

/** Fires on SIGINT or SIGTERM. A second signal, or a shutdown that hangs, ends the process: nothing is lost by that. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => {
      if (stop.signal.aborted) process.exit(0);
      stop.abort();
      setTimeout(() => process.exit(0), GRACE_MS).unref();
    });
  }
  return stop.signal;
}

/** This process as the holder of the watcher's lease. */
export function processHolder(): string {
  return `${hostname()}/${process.pid}/${randomBytes(3).toString("hex")}`;
}

/** Whether a holder was a process of this machine that has ended. */
export function holderIsGone(holder: string): boolean {
  const [host, pid] = holder.split("/");
  if (host !== hostname() || !(Number(pid) > 0)) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/**
 * V8 sizes its heap by the machine's memory and lets garbage grow to several times what is live, which would double
 * the resident size. Call this first: a heap that has grown stays so.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
  // So small a young generation is collected often, and waking other threads for it costs more than they save.
  setFlagsFromString("--no-parallel-scavenge");
}
