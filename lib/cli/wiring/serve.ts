// From the flags of `serve` to its hubs, its door and its socket.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, isIPv6 } from "node:net";
import { checkLink } from "../../adapters/alerts/sinks.ts";
import { contextNames } from "../../adapters/kube/kubeconfig.ts";
import { createReviewer } from "../../adapters/kube/reviewer.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { childOf, untilAborted } from "../../engine/signals.ts";
import { stopSignal } from "../../process/lifetime.ts";
import { keepHeapSmall } from "../../process/v8-settings.ts";
import { renderLivePage } from "../../views/report/html.ts";
import { Bell } from "../../views/serve/bell.ts";
import { linkDoor, randomKey, type ServedHub, signInDoor } from "../../views/serve/door.ts";
import { Feed } from "../../views/serve/feed.ts";
import { Pages } from "../../views/serve/pages.ts";
import { hostnameOf, listenerOf } from "../../views/serve/requests.ts";
import type { ServeFlags } from "../flags/serve.ts";
import { say } from "../print/log.ts";
import { printLines } from "../print/output.ts";
import { connect } from "./connect.ts";
import { hasSeveralHubs } from "./hubs.ts";
import { withHub } from "./inspect.ts";
import { openStore } from "./store.ts";

/** The address to bind, which a name is resolved to once, so that what is checked is what is bound. */
async function addressOf(host: string): Promise<string | undefined> {
  if (!host) return undefined;
  const found = await lookup(host).catch((error) => {
    throw new UserError(`Cannot listen on ${host}: ${messageOf(error)}. Give --listen another address.`);
  });
  return found.address;
}

function hostsOf({ link, allowHost = [], listen: { host } }: ServeFlags): string[] {
  const named = allowHost.map((name) => {
    const hostname = hostnameOf(name);
    if (hostname) return hostname;
    throw new UserError(`--allow-host takes names such as rollcall.example.com, not ${name}.`);
  });
  return [...named, ...(link ? [new URL(checkLink(link)).hostname] : []), hostnameOf(host) ?? []].flat();
}

async function serverOf({ tlsCert, tlsKey }: ServeFlags): Promise<Server> {
  if (!tlsCert && !tlsKey) return createServer();
  if (!tlsCert || !tlsKey) throw new UserError("Give --tls-cert and --tls-key together.");
  try {
    return createTlsServer({ cert: await readFile(tlsCert), key: await readFile(tlsKey) });
  } catch (error) {
    throw new UserError(`Cannot use ${tlsCert} and ${tlsKey}: ${messageOf(error)}. Both must be in PEM form.`);
  }
}

async function hubOf(flags: ServeFlags, news: Bell): Promise<ServedHub> {
  // One of several hubs may be unusable, which its feed then tells.
  const tolerate = (error: unknown): undefined => {
    if (!hasSeveralHubs(flags) || !(error instanceof UserError)) throw error;
  };
  const connection = flags.filename ? undefined : (await connect(flags).catch(tolerate))?.connection;
  const { state, table, ...withoutStore } = flags;
  const feed = new Feed({
    name: connection?.context ?? flags.context ?? "The files",
    open: (use) => withHub(withoutStore, undefined, use),
    openStore: state || table ? () => openStore(flags, "read") : undefined,
    news,
    say,
  });
  return { pages: new Pages(feed), reviewer: connection && createReviewer(connection) };
}

function checkFlags({ filename, now, table, clusterName }: ServeFlags, needsSignIn: boolean): void {
  if (now !== undefined && !filename) throw new UserError("A live page shows the present. Use --now only with -f.");
  if (table && !clusterName)
    throw new UserError("A table may hold several clusters. Name this one with --cluster-name.");
  if (needsSignIn && filename) {
    throw new UserError("Files have no API server to sign in to, so they are served only on loopback, by a link.");
  }
}

/** Resolves once a hub has been read. Rejects if none can be, since the flags are then probably wrong. */
async function untilRead(firsts: readonly Promise<void>[]): Promise<void> {
  await Promise.any(firsts).catch(({ errors: [first] }: AggregateError) => {
    throw first;
  });
  for (const first of firsts) first.catch((error) => say("warn", `${messageOf(error)} Trying again.`));
}

/** Runs until it is interrupted. */
export async function serve(flags: ServeFlags): Promise<void> {
  keepHeapSmall();
  const address = await addressOf(flags.listen.host);
  const isLoopback = /^(127\.|::1$)/.test(address ?? "");
  const needsSignIn = Boolean(flags.signIn) || !isLoopback;
  checkFlags(flags, needsSignIn);
  const [hosts, server, news, secret] = [hostsOf(flags), await serverOf(flags), new Bell(), randomKey()];
  const contexts = hasSeveralHubs(flags) ? (flags.contexts ?? contextNames(flags)) : undefined;
  const each = contexts?.map((context) => ({ ...flags, context })) ?? [flags];
  if (each.length === 0) throw new UserError("The kubeconfig has no context.");
  const hubs = await Promise.all(each.map((own) => hubOf(own, news)));
  const feeds = hubs.map(({ pages }) => pages.feed);
  const site = {
    document: await renderLivePage(),
    door: needsSignIn ? signInDoor(hubs) : linkDoor(hubs, secret),
    hubNames: feeds.map(({ name }) => name),
    hosts,
    news,
    onFault: (message: string) => say("error", message),
  };
  await once(server.on("request", listenerOf(site)).listen(flags.listen.port, address), "listening").catch((error) => {
    throw new UserError(`Cannot serve the page: ${messageOf(error)}. Give --listen another address.`);
  });

  const over = childOf(stopSignal());
  const running: Promise<void>[] = [];
  const firstRead = (feed: Feed): Promise<void> =>
    new Promise((resolve, reject) => {
      running.push(feed.run(over.signal, (error) => (error ? reject(error) : resolve())));
    });
  try {
    await untilAborted(untilRead(feeds.map(firstRead)), over.signal);
    if (over.signal.aborted) return;
    const host =
      !address || /^(0\.0\.0\.0|::)$/.test(address) ? "localhost" : isIPv6(address) ? `[${address}]` : address;
    const own = `${flags.tlsCert ? "https" : "http"}://${host}:${(server.address() as AddressInfo).port}/`;
    if (!isLoopback && !flags.tlsCert) {
      say("warn", "Viewers' tokens travel unencrypted, unless a proxy adds TLS. Consider --tls-cert and --tls-key.");
    }
    say(
      "info",
      needsSignIn ? "Viewers sign in with their Kubernetes token at:" : "Open this link, and keep it private:",
    );
    await printLines([needsSignIn ? own : `${own}#token=${secret}`]);
    await Promise.all(running);
  } finally {
    over.abort();
    server.close().closeAllConnections();
  }
}
