// From a setting to the sink that it names: a URL, or an SNS topic's ARN. A URL may be a secret, so no error quotes it.
import { UserError } from "../../core/errors.ts";
import type { Sink } from "../../engine/ports.ts";
import { type Channel, entryEvent } from "./event.ts";
import type { PostOptions } from "./post.ts";

export const TOPIC_ARN = /^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]{1,256}(\.fifo)?$/;
export const SECRET_ARN = /^arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:[\w/+=.@-]+$/;

function webhookUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UserError("Events need a URL that starts with https:// or http://, or the ARN of an SNS topic.");
}

/** As much of a destination as may be logged. */
export function sinkName(destination: string): string {
  return TOPIC_ARN.test(destination) ? destination : webhookUrl(destination).host;
}

export async function openChannel(destination: string, secret?: string, options?: PostOptions): Promise<Channel> {
  const text = destination.trim();
  if (TOPIC_ARN.test(text)) return (await import("../aws/sns-sink.ts")).snsChannel(text);
  return (await import("./webhook.ts")).webhookChannel({
    ...options,
    url: webhookUrl(text),
    secret: secret || undefined,
  });
}

/** Where the journal's entries go. */
export async function openSink(destination: string, secret?: string, options?: PostOptions): Promise<Sink> {
  const { name, publish } = await openChannel(destination, secret, options);
  return { name, send: async (entry, signal) => void (await publish(entryEvent(entry), signal)) };
}
