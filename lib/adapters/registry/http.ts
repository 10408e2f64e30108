// GET over TLS, bounded in size and time. No message quotes a URL's path, a header or a body: any may hold a token.
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { SecureContext } from "node:tls";
import { UserError } from "../../core/errors.ts";
import { HttpClient, retryAfterMs } from "../network/http.ts";

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** The host could not answer anyone, whatever their credentials. */
export class Unavailable extends UserError {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export interface Channel {
  /** Whom to trust. */
  readonly secureContext: SecureContext;
  /** The deadline, and how far off it was at first. */
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
}

export interface Request {
  readonly url: URL;
  readonly accept?: string | undefined;
  /** Sent to the origin of `url`, and to no other. */
  readonly authorization?: string | undefined;
  readonly maxBytes: number;
}

export interface Response {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** Empty unless the status is 200. */
  readonly body: Buffer;
  /** It comes from another origin than was asked. */
  readonly foreign: boolean;
}

export function secureUrl(address: string | undefined, what: string, base?: URL): URL {
  const url = address && URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (url?.protocol === "https:" && !url.username && !url.password) return url;
  throw new UserError(`${what} is not a plain https address`);
}

async function readBody(response: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = new UserError(`an answer is larger than ${maxBytes / 1024} KiB`);
  if (Number(response.headers["content-length"]) > maxBytes) throw tooLarge;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function getOnce(channel: Channel, request: Request): Promise<Omit<Response, "foreign">> {
  const { url, accept = "*/*", authorization, maxBytes } = request;
  const headers = { accept, ...(authorization && { authorization }) };
  const { secureContext, signal, timeoutMs } = channel;
  const client = new HttpClient(url);
  try {
    const response = await client.send(url, { secureContext, signal, timeoutMs, headers });
    const status = response.statusCode ?? 0;
    const body = status === 200 ? await readBody(response, maxBytes) : Buffer.alloc(0);
    return { status, headers: response.headers, body };
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (signal.aborted) throw new Unavailable("it did not answer in time");
    const { code = client.route ? "it opened no tunnel" : "the connection failed" } = error as NodeJS.ErrnoException;
    const remedy = /SELF_SIGNED|UNABLE_TO_/.test(code) ? ", so give its CA with --registry-ca" : "";
    throw new Unavailable(`${url.host} cannot be reached${client.route} (${code})${remedy}`);
  } finally {
    await client.close();
  }
}

/** Follows redirects. Throws Unavailable on 429 and 5xx, and resolves for any other status. */
export async function get(channel: Channel, request: Request): Promise<Response> {
  let { url } = request;
  let foreign = false;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await getOnce(channel, { ...request, url, ...(foreign && { authorization: undefined }) });
    const { status, headers } = response;
    if (status === 429 || status >= 500) {
      throw new Unavailable(`it answered ${status}`, retryAfterMs(headers));
    }
    if (!REDIRECTS.includes(status)) return { ...response, foreign };
    url = secureUrl(headers.location, "the target of its redirect", url);
    foreign ||= url.origin !== request.url.origin;
  }
  throw new UserError(`it redirects more than ${MAX_REDIRECTS} times`);
}
