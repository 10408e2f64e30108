import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A loopback relay in front of a test's own server, through which its connections can be made to fail. */
export async function startRelay(target: string, { latencyMs = 0 } = {}) {
  const url = new URL(target);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  const stalled = new WeakSet<Socket>();
  let down = false;
  const server = createServer((client) => {
    if (down) return void client.resetAndDestroy();
    const upstream = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from);
      from.setNoDelay();
      if (latencyMs > 0 && from === client) from.on("data", (chunk) => setTimeout(() => to.write(chunk), latencyMs));
      else from.pipe(to);
      from.on("error", () => {}).on("close", () => sockets.delete(from) && !stalled.has(to) && to.destroy());
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  url.port = String((server.address() as AddressInfo).port);

  /** Drops every connection, and refuses new ones until `restore`. */
  function cut() {
    down = true;
    for (const socket of sockets) socket.destroy();
  }
  return {
    url: url.origin,
    cut,
    restore() {
      down = false;
    },
    /** The present connections stay open and carry nothing more, as when a NAT forgets them. New ones work. */
    stall() {
      for (const socket of sockets) stalled.add(socket.unpipe().pause());
    },
    close() {
      cut();
      server.close();
    },
  };
}

export type Relay = Awaited<ReturnType<typeof startRelay>>;
