// One POST to a sink. The URL may be a secret, so no message holds more of it than its host.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { unescape as percentDecoded } from "node:querystring";
import { withoutCredentials } from "../../core/credentials.ts";
import { cutText } from "../../core/words.ts";
import { SinkError } from "../../engine/ports.ts";
import { HttpClient, retryAfterMs } from "../network/http.ts";

const READ_LENGTH = 4_096;
const SHOWN_LENGTH = 200;
/** The sink, or what stands before it, is down or overloaded. Any other status may be about the one event. */
const OUTAGES = [408, 429, 502, 503, 504];

async function startOfBody(response: IncomingMessage): Promise<string> {
  let text = "";
  try {
    for await (const chunk of response.setEncoding("utf8")) {
      text += chunk;
      if (text.length >= READ_LENGTH) break;
    }
  } catch {
    // The status is the answer, also if its body is cut short.
  }
  return text.slice(0, READ_LENGTH);
}

/** An answer may quote the request, and any part of the URL but its host may be a secret. */
function withoutUrl(text: string, { username, password, pathname, search }: URL): string {
  const login = username || password ? Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64") : "";
  const parts = [username, password, ...pathname.split("/"), ...search.split(/[?&=]/)];
  const spellings = parts.flatMap((part) => [part, percentDecoded(part), encodeURIComponent(percentDecoded(part))]);
  return [login, ...spellings]
    .filter(({ length }) => length > 3)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "…"), text);
}

/** The sink has answered, but not with a 2xx. */
export class BadAnswer extends SinkError {
  constructor(
    message: string,
    readonly status: number,
    retryAfterMs: number | undefined,
  ) {
    super(message, retryAfterMs, !OUTAGES.includes(status));
  }
}

/** `slack.example.com answered 400: invalid_blocks` */
async function answerOf(url: URL, response: IncomingMessage): Promise<string> {
  const { statusCode = 0 } = response;
  const body = withoutCredentials(withoutUrl(await startOfBody(response), url));
  const words = cutText(body.replace(/[\s\p{C}]+/gu, " ").trim(), SHOWN_LENGTH);
  const detail = statusCode >= 300 && statusCode < 400 ? ", and redirects are not followed" : words && `: ${words}`;
  return `${url.host} answered ${statusCode}${detail}`;
}

/** Resolves to the answer, in words, on any 2xx, and otherwise rejects with a SinkError. */
export type Post = (body: string, headers: OutgoingHttpHeaders, signal: AbortSignal) => Promise<string>;

export interface PostOptions {
  readonly timeoutMs?: number | undefined;
  /** The URL's user name is no login, and is sent in the body if at all. */
  readonly anonymous?: boolean | undefined;
  /** Wait for the body of a 2xx too, which otherwise counts as soon as its status is there. */
  readonly quotesSuccess?: boolean | undefined;
}

export function poster(url: URL, { timeoutMs = 10_000, anonymous, quotesSuccess }: PostOptions = {}): Post {
  const client = new HttpClient(url);
  const target = anonymous ? new URL(url.origin + url.pathname + url.search) : url;
  return async (body, headers, signal) => {
    const response = await client.send(target, { method: "POST", headers, body, timeoutMs, signal }).catch((error) => {
      const { code = "the connection failed" } = error as NodeJS.ErrnoException;
      const isLate = code === "ETIMEDOUT" || code === "ABORT_ERR";
      const what = isLate ? `did not answer within ${timeoutMs / 1000} s` : `cannot be reached (${code})`;
      throw new SinkError(`${url.host} ${what}`);
    });
    const { statusCode = 0 } = response;
    const isTaken = statusCode >= 200 && statusCode < 300;
    if (!isTaken) throw new BadAnswer(await answerOf(url, response), statusCode, retryAfterMs(response.headers));
    if (quotesSuccess) return answerOf(url, response);
    response.resume();
    return `${url.host} answered ${statusCode}`;
  };
}
