// HTTP to the API server, over connections that are kept: the client library would open one for each request.
import type { IncomingMessage } from "node:http";
import type { RequestOptions } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import { ClusterError } from "../../engine/ports.ts";
import { HttpClient, retryAfterMs } from "../network/http.ts";

export interface Connection {
  /** The API server's URL. */
  readonly server: string;
  /** Default: the one that the environment names for `server`. */
  readonly proxy?: URL | undefined;
  /** TLS options and headers. `rejected` says that the server has refused the last ones. */
  authorize(rejected: boolean): Promise<RequestOptions>;
  /** Told of each 403. */
  forbidden?(): void;
}

export interface Request {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  readonly signal?: AbortSignal | undefined;
  /** Its caller sets the deadline on silence. */
  readonly isWatch?: boolean;
}

const MAX_THROTTLES = 3;
const MAX_THROTTLE_WAIT_MS = 5_000;

export class Transport {
  readonly #connection: Connection;
  readonly #url: URL;
  readonly #client: HttpClient;

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#url = new URL(connection.server);
    this.#client = new HttpClient(this.#url, connection.proxy);
  }

  /** Resolves to the response of any status, after sitting out brief throttling. */
  async send(request: Request, renewCredentials: boolean): Promise<IncomingMessage> {
    const credentials = await this.#connection.authorize(renewCredentials);
    for (let throttles = 0; ; throttles++) {
      const response = await this.#attempt(request, credentials);
      const waitMs = response.statusCode === 429 ? (retryAfterMs(response.headers) ?? 1_000) : Infinity;
      if (waitMs > MAX_THROTTLE_WAIT_MS || throttles === MAX_THROTTLES) return response;
      response.resume();
      await sleep(waitMs);
    }
  }

  unreachable(error: unknown): ClusterError {
    const cause = (messageOf(error) || (error as NodeJS.ErrnoException).code)?.trim();
    const message = `Cannot reach the API server at ${this.#url.origin}${this.#client.route}: ${cause}. Check its address, its CA and the network.`;
    return new ClusterError("Unavailable", message);
  }

  async #attempt(request: Request, credentials: RequestOptions): Promise<IncomingMessage> {
    const { method, path, query = {}, body, signal, isWatch } = request;
    const url = new URL(this.#url.origin + this.#url.pathname.replace(/\/$/, "") + path);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const headers = { accept: "application/json", ...credentials.headers, ...request.headers };
    // Every write is guarded by a uid or a resourceVersion, so a repeat is safe.
    const options = { method, headers, signal, body: JSON.stringify(body), mayIdle: isWatch, isRepeatable: true };
    return this.#client.send(url, { ...credentials, ...options }).catch((error) => {
      throw this.unreachable(error);
    });
  }
}
