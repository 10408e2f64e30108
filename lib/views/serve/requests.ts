// The server's answers. The page asks for news again and again, and each request is held until there is some, or for
// two seconds. That works through any proxy, and silence tells the page that it has lost the server.
import { createHash } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import * as z from "zod";
import { messageOf, UserError } from "../../core/errors.ts";
import { timestamp } from "../../core/values.ts";
import type { HubUpdate, Update } from "../report/data.ts";
import type { Document } from "../report/html.ts";
import type { Bell } from "./bell.ts";
import type { Door } from "./door.ts";
import type { Showing } from "./viewer.ts";

const HOLD_MS = 2_000;
const MAX_BODY_BYTES = 32_768;
const GZIP_FROM_BYTES = 4_096;
const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const signInSchema = z.object({ hub: z.string().optional(), token: z.string() });

export interface Site {
  readonly document: Document;
  readonly door: Door;
  readonly hubNames: readonly string[];
  /** The names by which it is reached, besides loopback's and its own address. */
  readonly hosts: readonly string[];
  readonly news: Bell;
  onFault(message: string): void;
}

type Answer = readonly [status: number, body: string | object, type?: string];

/** As a URL has it: in lower case, without the port, and an IPv6 address in brackets. */
export function hostnameOf(host: string): string | undefined {
  return !/[\s/\\@?#]/.test(host) && URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : undefined;
}

/** Another site can point its own name at this address, and would then count as the page's origin. */
function isOwnHost({ headers, socket }: IncomingMessage, hosts: readonly string[]): boolean {
  const address = (socket.localAddress ?? "").replace(/^::ffff:(?=\d+\.)/, "");
  const own = hostnameOf(address.includes(":") ? `[${address}]` : address);
  const asked = hostnameOf(headers.host ?? "");
  return asked !== undefined && [...LOOPBACK_NAMES, ...hosts, own].includes(asked);
}

function hubUpdate(name: string, showing: Showing | undefined, held: readonly string[]): HubUpdate {
  if (!showing) return { name, needsSignIn: true };
  const { page, confirmedAt, problem } = showing;
  const time = confirmedAt === undefined ? undefined : timestamp(confirmedAt);
  const packed = page && !held.includes(page.version) ? page.packed : undefined;
  return { name, time, version: page?.version, packed, problem };
}

async function updates({ door, hubNames, news }: Site, key: string, query: URLSearchParams): Promise<Answer> {
  for (const deadline = Date.now() + HOLD_MS; ; ) {
    const { rings } = news;
    const shown = await door.show(key);
    if (!shown) return [401, door.challenge];
    const hubs = hubNames.map((name, index) => hubUpdate(name, shown[index], query.getAll("have")));
    const state = JSON.stringify(hubs.map(({ version, problem, needsSignIn }) => [version, problem, needsSignIn]));
    const mark = createHash("sha256").update(state).digest("hex").slice(0, 16);
    const update: Update = { hubs, mark, isSignedIn: Boolean(door.signIn) };
    if (mark !== query.get("mark") || Date.now() >= deadline) return [200, update];
    if (news.rings === rings) await news.wait(deadline - Date.now());
  }
}

async function signIn(open: NonNullable<Door["signIn"]>, key: string, request: IncomingMessage): Promise<Answer> {
  // Another site's form cannot send this type.
  if (request.headers["content-type"] !== "application/json") return [415, "Send JSON."];
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) return [413, "That is too long for a token."];
  // The parser's error would quote the token.
  const { data } = signInSchema.safeParse(await json(request).catch(() => undefined));
  if (!data) return [400, "Send a token."];
  try {
    return [200, { key: await open(key, data.hub, data.token) }];
  } catch (error) {
    if (error instanceof UserError) return [403, error.message];
    throw error;
  }
}

async function answer(site: Site, request: IncomingMessage): Promise<Answer> {
  const { door, document, hosts } = site;
  if (!isOwnHost(request, hosts)) return [403, "This is not a name of this server. Give it with --allow-host."];
  const [, path, query] = /^([^?]*)\??(.*)$/s.exec(request.url ?? "") ?? [];
  const key = request.headers["rollcall-key"]?.toString() ?? "";
  const route = `${request.method === "HEAD" ? "GET" : request.method} ${path}`;
  if (route === "GET /") return [200, document.html, "text/html"];
  if (route === "GET /updates") return updates(site, key, new URLSearchParams(query));
  if (route === "POST /session" && door.signIn) return signIn(door.signIn, key, request);
  if (route !== "DELETE /session" || !door.signOut) return [404, "There is no such page."];
  door.signOut(key);
  return [200, {}];
}

async function send(response: ServerResponse, [status, body, type = "text/plain"]: Answer): Promise<void> {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const zips = text.length >= GZIP_FROM_BYTES && /\bgzip\b/.test(`${response.req.headers["accept-encoding"]}`);
  const bytes = zips ? await promisify(gzip)(text, { level: 1 }) : text;
  response.writeHead(status, {
    "content-type": `${typeof body === "string" ? type : "application/json"}; charset=utf-8`,
    ...(zips && { "content-encoding": "gzip" }),
  });
  response.end(bytes);
}

export function listenerOf(site: Site): RequestListener {
  const headers = {
    "content-security-policy": `${site.document.policy}; frame-ancestors 'none'`,
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
  };
  return async (request, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    const result = await answer(site, request).catch((error): Answer => {
      site.onFault(messageOf(error));
      return [500, "This is a fault in Rollcall. Its log has more."];
    });
    await send(response, result);
  };
}
