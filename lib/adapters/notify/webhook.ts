// The journal's entries as CloudEvents, by POST.
import { Webhook } from "standardwebhooks";
import { UserError } from "../../core/errors.ts";
import type { Sink } from "../../engine/ports.ts";
import { eventBody } from "./event.ts";
import { poster } from "./post.ts";

export interface WebhookOptions {
  readonly url: URL;
  /** `whsec_` and base64, as Standard Webhooks has it. */
  readonly secret?: string | undefined;
  readonly timeoutMs?: number;
}

function signerFor(secret: string): Webhook {
  try {
    return new Webhook(secret);
  } catch {
    throw new UserError('The signing secret is not base64. Make one with: echo "whsec_$(openssl rand -base64 32)"');
  }
}

function signatureHeaders(signer: Webhook, id: string, body: string): Record<string, string> {
  const now = new Date();
  return {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": signer.sign(id, now, body),
  };
}

export async function createWebhookSink({ url, secret, timeoutMs }: WebhookOptions): Promise<Sink> {
  const signer = secret === undefined ? undefined : signerFor(secret);
  const post = poster(url, timeoutMs);
  return {
    name: url.host,
    async send(entry, signal) {
      const body = eventBody(entry);
      const signature = signer && signatureHeaders(signer, entry.id, body);
      await post(body, { "content-type": "application/cloudevents+json; charset=utf-8", ...signature }, signal);
    },
  };
}
