// For commands that run until they are stopped.
import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";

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
