// Proxies by the rules of Go's net/http, so that the variables that work for kubectl and containerd work here.
import type { Agent, ClientRequestArgs } from "node:http";
import type { AgentOptions } from "node:https";
import { BlockList, isIP } from "node:net";
import { UserError } from "../../core/errors.ts";
import { upsert } from "../../core/values.ts";
import { avoidingDeadSockets, type Pool } from "./idle-sockets.ts";

const LOOPBACK = ["localhost", "127.0.0.0/8", "::1"];

/** @throws UserError, which names `source` and never quotes the address, since that may hold a password. */
export function parseProxy(address: string, source: string): URL {
  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (url && /^(https?|socks(4a?|5h?)?):$/.test(url.protocol)) return url;
  throw new UserError(`${source} is not the address of a proxy. Give http://, https:// or socks5://HOST:PORT`);
}

function inRange(address: string, range: string): boolean {
  const [network = "", bits] = range.split("/");
  if (isIP(network) !== isIP(address)) return false;
  const [family, width] = isIP(address) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  const prefix = Number(bits ?? width);
  if (bits === "" || !Number.isInteger(prefix) || prefix < 0 || prefix > width) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, family);
  return list.check(address, family);
}

/** Whether an entry of NO_PROXY covers `url`. `example.com` covers its subdomains too, `.example.com` only those. */
function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const [, name = entry, port] = /^(\[.*]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const [host = "", pattern = ""] = [url.hostname, name].map((text) => text.replace(/^\[|]$/g, ""));
  if (isIP(host)) return inRange(host, pattern);
  const domain = pattern.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

/** The proxy that HTTPS_PROXY or HTTP_PROXY names for `url`, unless NO_PROXY exempts it or it is on this machine. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const exempt = read("NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/);
  if (!read(variable) || [...LOOPBACK, ...exempt].some((entry) => entry && covers(entry, url))) return undefined;
  return parseProxy(read(variable).trim(), variable);
}

/** An agent that tunnels to `url` through `proxy`. TLS options and the timeout come with each request. */
export async function proxyAgent(proxy: URL, url: URL, options: AgentOptions = {}): Promise<Agent> {
  if (proxy.protocol.startsWith("socks")) {
    const { SocksProxyAgent } = await import("socks-proxy-agent");
    // Go has the proxy resolve the name, which this library does only for socks5h.
    const address = proxy.href.replace(/^socks5:/, "socks5h:");
    // Its timeout would also end a watch that is merely quiet.
    return new SocksProxyAgent(address, { ...options, timeout: undefined });
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import("hpagent");
  return new (url.protocol === "https:" ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}

/** Makes `agent` use the environment's proxy for each request, for a library that finds its own addresses. */
export function followingProxies<A extends Agent>(agent: A, options: AgentOptions): A {
  const tunnels = new Map<string, Promise<Agent>>();
  const pool = agent as A & Pool;
  const [addDirectly, destroy] = [pool.addRequest.bind(agent), agent.destroy.bind(agent)];
  const tunnelFor = (protocol: string, { host, port }: ClientRequestArgs): Promise<Agent> | undefined => {
    const url = new URL(`${protocol}//${isIP(host ?? "") === 6 ? `[${host}]` : host}:${port}`);
    const proxy = proxyFor(url);
    return proxy && upsert(tunnels, proxy.href, () => proxyAgent(proxy, url, options).then(avoidingDeadSockets));
  };
  pool.addRequest = (request, target) => {
    const tunnel = tunnelFor(request.protocol, target as ClientRequestArgs);
    if (!tunnel) return addDirectly(request, target);
    tunnel
      .then((through) => (through as Agent & Pool).addRequest(request, target))
      .catch((error) => request.emit("error", error));
  };
  agent.destroy = () => {
    destroy();
    for (const tunnel of tunnels.values()) tunnel.then((through) => through.destroy()).catch(() => undefined);
  };
  return agent;
}
