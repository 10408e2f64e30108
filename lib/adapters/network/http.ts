// The HTTP client of the API server, registries and sinks. It follows no redirect and judges no status, and its errors
// never quote a path, a header or a body, since any of them may hold a token.
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import type { SecureContext } from "node:tls";
import { avoidingDeadSockets, IDLE_SOCKET_MS } from "./idle-sockets.ts";
import { proxyAgent, proxyFor } from "./proxy.ts";

const SILENCE_MS = 30_000;

/** Node's own options (method, headers, TLS, signal), and these. */
export interface HttpRequest extends Omit<RequestOptions, "agent" | "timeout"> {
  readonly secureContext?: SecureContext;
  readonly body?: Buffer | string;
  /** The limit for the whole exchange, the response's body included. Default: none. */
  readonly timeoutMs?: number;
  /** The response's body may be silent for any time, as a watch is. Otherwise 30 s of silence end the request. */
  readonly mayIdle?: boolean;
  /** Send it once more if the server had closed the kept connection. */
  readonly isRepeatable?: boolean;
}

/** The wait that a response asks for. `Retry-After` is a number of seconds or a date. */
export function retryAfterMs({ "retry-after": header = "" }: IncomingHttpHeaders): number | undefined {
  const waitMs = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return waitMs > 0 ? waitMs : undefined;
}

function timedOut(afterMs: number): Error {
  return Object.assign(new Error(`no answer for ${afterMs / 1000} s`), { code: "ETIMEDOUT" });
}

/** Requests to one origin, over connections that are kept. */
export class HttpClient {
  /** For messages: " through the proxy HOST", or nothing. */
  readonly route: string;
  readonly #origin: URL;
  readonly #proxy: URL | undefined;
  readonly #protocol: typeof http | typeof https;
  #agent: Promise<http.Agent> | undefined;

  constructor(origin: URL, proxy = proxyFor(origin)) {
    this.route = proxy ? ` through the proxy ${proxy.host}` : "";
    this.#origin = origin;
    this.#proxy = proxy;
    this.#protocol = origin.protocol === "http:" ? http : https;
  }

  /**
   * Resolves to the response of any status, whose body the caller reads or resumes. A failure is Node's error, on the
   * promise or later on the response. Its `code` is ETIMEDOUT for a limit of time, and ABORT_ERR for the signal.
   */
  async send(url: URL, request: HttpRequest): Promise<IncomingMessage> {
    this.#agent ??= this.#createAgent();
    const agent = await this.#agent;
    const { body = "", timeoutMs, mayIdle, isRepeatable, signal, ...options } = request;
    // Node gives a DELETE's body no length of its own.
    const headers = { "user-agent": "rollcall", "content-length": Buffer.byteLength(body), ...options.headers };
    const timeout = timeoutMs ?? SILENCE_MS;

    return new Promise((resolve, reject) => {
      let response: IncomingMessage | undefined;
      const outgoing = this.#protocol.request(url, { ...options, headers, agent, timeout } as RequestOptions);
      // A request whose tunnel is still being opened has no socket, and reports no error until it has one.
      const fail = (error: Error): void => {
        release();
        reject(error);
        (response ?? outgoing).destroy(error);
      };
      const abort = (): void => fail(Object.assign(new Error("cancelled"), { code: "ABORT_ERR" }));
      const deadline = timeoutMs === undefined ? undefined : setTimeout(() => fail(timedOut(timeoutMs)), timeoutMs);
      const release = (): void => {
        clearTimeout(deadline);
        signal?.removeEventListener("abort", abort);
      };
      outgoing.on("response", (incoming) => {
        if (mayIdle) outgoing.setTimeout(0);
        // A caller that only needs the status does not listen for errors in the body.
        response = incoming.on("error", () => undefined);
        resolve(incoming);
      });
      outgoing.on("timeout", () => fail(timedOut(timeout))).on("close", release);
      outgoing.on("error", (error: NodeJS.ErrnoException) => {
        if (response) return;
        release();
        const wasClosed = outgoing.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
        if (isRepeatable && wasClosed) resolve(this.send(url, { ...request, isRepeatable: false }));
        else reject(error);
      });
      signal?.addEventListener("abort", abort);
      if (signal?.aborted) abort();
      else outgoing.end(body);
    });
  }

  /** Closes every connection, also those in use. */
  async close(): Promise<void> {
    (await this.#agent)?.destroy();
  }

  async #createAgent(): Promise<http.Agent> {
    const pool = { keepAlive: true, timeout: IDLE_SOCKET_MS };
    return avoidingDeadSockets(
      this.#proxy ? await proxyAgent(this.#proxy, this.#origin, pool) : new this.#protocol.Agent(pool),
    );
  }
}
