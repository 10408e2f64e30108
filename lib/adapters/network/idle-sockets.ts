// Lambda and NAT gateways drop idle connections, often without a word. An agent's own timeout is a timer, which does
// not run while a function is frozen, so the first requests after a thaw would each pick a dead socket.
import type { Agent, ClientRequest } from "node:http";
import type { Duplex } from "node:stream";

export const IDLE_SOCKET_MS = 30_000;
const DEAD_CONNECTION = /^(ECONNRESET|EPIPE|ETIMEDOUT)$/;

/** The methods of Node's Agent that its type leaves out. */
export interface Pool {
  addRequest(request: ClientRequest, ...rest: unknown[]): void;
}

/** Makes `agent` drop sockets that have been idle too long by the wall clock, and all idle ones once any has died. */
export function avoidingDeadSockets<A extends Agent>(agent: A): A {
  const idleSince = new WeakMap<Duplex, number>();
  agent.on("free", (socket: Duplex) => idleSince.set(socket, Date.now()));

  function dropIdleFor(ms: number): void {
    const latest = Date.now() - ms;
    for (const sockets of Object.values(agent.freeSockets)) {
      for (const socket of sockets ?? []) if ((idleSince.get(socket) ?? 0) <= latest) socket.destroy();
    }
  }

  const pool = agent as A & Pool;
  const addRequest = pool.addRequest.bind(agent);
  pool.addRequest = (request, ...rest) => {
    dropIdleFor(IDLE_SOCKET_MS);
    // What has killed one connection has probably killed the idle ones, and a retry must not work through them.
    request.once("error", ({ code = "" }: NodeJS.ErrnoException) => DEAD_CONNECTION.test(code) && dropIdleFor(0));
    addRequest(request, ...rest);
  };
  return agent;
}
