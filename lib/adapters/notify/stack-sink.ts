// The stack's sinks. A URL and the signing secret may lie in Secrets Manager, since a function's variables are no secret.
import { LRUCache } from "lru-cache";
import type { Sink } from "../../engine/ports.ts";
import { readSecret } from "../aws/secrets.ts";
import { openSink, SECRET_ARN, sinkName } from "./sink.ts";

/** A secret that is rotated takes effect within this time. */
const REREAD_MS = 5 * 60_000;

/** The secrets are read with the first event, so that one which cannot be read holds up events and nothing else. */
export function fromSecrets<Event>(
  to: string,
  secretId: string | undefined,
  open: (destination: string, secret: string | undefined) => Promise<Sink<Event>>,
): Sink<Event> {
  const isSecret = SECRET_ARN.test(to);
  const opened = new LRUCache<string, Sink<Event>>({
    max: 1,
    ttl: REREAD_MS,
    fetchMethod: async () => open(isSecret ? await readSecret(to) : to, secretId && (await readSecret(secretId))),
  });
  return {
    name: isSecret ? `the sink in secret ${to}` : sinkName(to),
    send: async (event, signal) => (await opened.forceFetch(to)).send(event, signal),
  };
}

export function stackSink(to: string, secretId: string | undefined): Sink {
  return fromSecrets(to, secretId, openSink);
}
