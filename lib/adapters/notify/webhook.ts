// CloudEvents by POST.
import { Webhook } from "standardwebhooks";
import { UserError } from "../../core/errors.ts";
import type { Channel } from "./event.ts";
import { type PostOptions, poster } from "./post.ts";

export interface WebhookOptions extends PostOptions {
  readonly url: URL;
  /** `whsec_` and base64, as Standard Webhooks has it. */
  readonly secret?: string | undefined;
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

export function webhookChannel({ url, secret, ...options }: WebhookOptions): Channel {
  const signer = secret === undefined ? undefined : signerFor(secret);
  const post = poster(url, options);
  return {
    name: url.host,
    publish({ id, body }, signal) {
      const signature = signer && signatureHeaders(signer, id, body);
      return post(body, { "content-type": "application/cloudevents+json; charset=utf-8", ...signature }, signal);
    },
  };
}
