// Clusters on different tables cannot see each other's claims on a queue. So each message says whose watcher sent it,
// and a worker leaves another cluster's messages on the queue.
import type { Incoming, Reporter } from "../../engine/ports.ts";

export const SENDER_ATTRIBUTE = "rollcall-sender";

/** A table may be given by its ARN. */
export function senderName(table: string, clusterName: string): string {
  return `cluster ${clusterName} of table ${table.split("/").at(-1)}`;
}

/** Earlier releases, and people, send messages without a sender. */
export type Received = Incoming & { readonly sender?: string | undefined };

type Handle = (batch: readonly Received[], deadline?: AbortSignal) => Promise<readonly string[]>;

/** Hands on only the messages that may be from `own`, and reports the others as failed. */
export function onlyFrom(own: string | undefined, system: string, report: Reporter, handle: Handle): Handle {
  return async (batch, deadline) => {
    const foreign = batch.filter(({ sender }) => own && sender && sender !== own);
    if (foreign.length === 0) return handle(batch, deadline);
    const message = `The queue of ${system} has messages from ${foreign[0]?.sender}, but this worker serves ${own}. Give each cluster its own queues with --queue-prefix.`;
    report({ level: "error", event: "malformed-message", system, message });
    const rest = batch.filter((received) => !foreign.includes(received));
    return [...foreign.map(({ id }) => id), ...(await handle(rest, deadline))];
  };
}
