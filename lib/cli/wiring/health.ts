import { once } from "node:events";
import { InvalidArgumentError, Option } from "commander";
import type { Metrics } from "../../adapters/prometheus/metrics.ts";
import { messageOf, UserError } from "../../core/errors.ts";

export interface Address {
  readonly host: string;
  readonly port: number;
}

function address(text: string): Address {
  const [, host = "127.0.0.1", port] = /^(?:\[?(.+?)]?:)?(\d+)$/.exec(text) ?? [];
  if (Number(port) >= 1 && Number(port) <= 65_535) return { host, port: Number(port) };
  throw new InvalidArgumentError("Give a port or HOST:PORT, such as 0.0.0.0:8080.");
}

export function healthOption(): Option {
  return new Option(
    "--health <[host:]port>",
    "serve /healthz, /readyz and /metrics (default host: 127.0.0.1)",
  ).argParser(address);
}

/**
 * `/healthz` answers while the process does: outages are waited out, so a restart would not help.
 * `/readyz` gives 503 unless `isReady`. Resolves to a function that stops the server.
 */
export async function serveHealth(
  { host, port }: Address,
  isReady: () => Promise<boolean>,
  metrics: Metrics,
): Promise<() => void> {
  const { createServer } = await import("node:http");
  const server = createServer(async (request, response) => {
    const path = request.url?.split("?")[0];
    if (path === "/metrics") {
      return void response.writeHead(200, { "content-type": metrics.contentType }).end(await metrics.scrape());
    }
    response.setHeader("content-type", "text/plain; charset=utf-8");
    if (path !== "/healthz" && path !== "/readyz") return void response.writeHead(404).end("not found\n");
    // Anyone who can reach the port may ask, so the cause goes only to the log.
    const ok = path === "/healthz" || (await isReady().catch(() => false));
    response.writeHead(ok ? 200 : 503).end(ok ? "ok\n" : "not ready: see the log\n");
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new UserError(`Cannot serve health checks: ${messageOf(error)}. Give --health another address.`);
  });
  return () => void server.close().closeAllConnections();
}
