// One kind's watch, kept open.
import { type Kind, resourceOf } from "../../core/objects.ts";
import { backoffMs } from "../clock.ts";
import type { Outages } from "../outages.ts";
import { type Clock, type Cluster, ClusterError, failedWith, type WatchEvent, type WatchOptions } from "../ports.ts";
import { childOf } from "../signals.ts";

/** The server ends each watch after 30 to 45 s, with a bookmark, so a longer silence is a dead connection. */
const MIN_WATCH_SECONDS = 30;
const GRACE_MS = 10_000;
const MIN_RECONNECT_MS = 500;

export interface StreamOptions extends Omit<WatchOptions, "timeoutSeconds"> {
  readonly cluster: Cluster;
  readonly clock: Clock;
  readonly outages: Pick<Outages, "failed" | "recovered">;
}

/** How long to wait after a failure: the back-off, or longer if the server has asked for it. */
export function retryDelayMs(clock: Clock, failures: number, error: unknown): number {
  const askedMs = error instanceof ClusterError ? (error.retryAfterMs ?? 0) : 0;
  return Math.max(askedMs, backoffMs(clock, failures, 500, 10_000));
}

/** Whether a cursor is of no more use, so that only a new list can help. */
export function needsRelist(error: unknown): boolean {
  return failedWith(error, "Expired", "VersionTooLarge", "NotInstalled");
}

/** Delivers every event after `resourceVersion` until the signal fires. Rejects only with what `needsRelist`. */
export async function followKind(
  kind: Kind,
  options: StreamOptions,
  visit: (event: WatchEvent) => void,
): Promise<void> {
  const { cluster, clock, outages, signal, namespace, selector, metadataOnly } = options;
  let { resourceVersion } = options;
  let failures = 0;
  while (!signal.aborted) {
    const connection = childOf(signal);
    const timeoutSeconds = Math.round(MIN_WATCH_SECONDS * (1 + clock.random() / 2));
    const startedAt = clock.now();
    void clock.sleep(timeoutSeconds * 1000 + GRACE_MS, connection.signal).then(() => connection.abort());
    // A quiet kind sends nothing, so a watch that has not been refused for a moment counts as working.
    if (failures > 0)
      void clock
        .sleep(2_000, connection.signal)
        .then(() => connection.signal.aborted || outages.recovered(resourceOf(kind)));
    let delayMs: number;
    try {
      const watch = { namespace, selector, metadataOnly, resourceVersion, timeoutSeconds, signal: connection.signal };
      await cluster.watch(kind, watch, (event) => {
        if (connection.signal.aborted) return;
        visit(event);
        resourceVersion = event.resourceVersion;
      });
      failures = 0;
      outages.recovered(resourceOf(kind));
      delayMs = Math.min(MIN_RECONNECT_MS, startedAt + MIN_RECONNECT_MS - clock.now());
    } catch (error) {
      if (needsRelist(error)) throw error;
      outages.failed(resourceOf(kind), error);
      delayMs = retryDelayMs(clock, ++failures, error);
    } finally {
      connection.abort();
    }
    if (delayMs > 0) await clock.sleep(delayMs, signal);
  }
}
