// Events by POST. The URL may be a secret, so no message holds more of it than its host, nor any of an answer's body.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Webhook } from "standardwebhooks";
import { UserError } from "../../core/errors.ts";
import { type Sink, SinkError } from "../../engine/ports.ts";
import { HttpClient, retryAfterMs } from "../network/http.ts";
import { eventBody } from "./event.ts";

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

export async function createWebhookSink({ url, secret, timeoutMs = 10_000 }: WebhookOptions): Promise<Sink> {
  const name = url.host;
  const signer = secret === undefined ? undefined : signerFor(secret);
  const client = new HttpClient(url);

  async function post(headers: OutgoingHttpHeaders, body: string, signal: AbortSignal): Promise<IncomingMessage> {
    try {
      return (await client.send(url, { method: "POST", headers, body, timeoutMs, signal })).resume();
    } catch (error) {
      const { code = "the connection failed" } = error as NodeJS.ErrnoException;
      const isLate = code === "ETIMEDOUT" || code === "ABORT_ERR";
      if (isLate) throw new SinkError(`${name} did not answer within ${timeoutMs / 1000} s`);
      throw new SinkError(`${name} cannot be reached (${code})`);
    }
  }

  return {
    name,
    async send(entry, signal) {
      const body = eventBody(entry);
      const headers = {
        "content-type": "application/cloudevents+json; charset=utf-8",
        ...(signer && signatureHeaders(signer, entry.id, body)),
      };
      const { statusCode = 0, headers: answered } = await post(headers, body, signal);
      if (statusCode >= 200 && statusCode < 300) return;
      const hint = statusCode >= 300 && statusCode < 400 ? ", and redirects are not followed" : "";
      throw new SinkError(`${name} answered ${statusCode}${hint}`, retryAfterMs(answered));
    },
  };
}
