import http from "node:http";
import https from "node:https";
import { avoidingDeadSockets } from "../network/idle-sockets.ts";
import { followingProxies } from "../network/proxy.ts";

// The SDK's notice about its future Node versions is for this project's maintainers, not for its users.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

const SDK_MAX_SOCKETS = 50;

interface ClientConfig {
  readonly requestHandler: {
    readonly connectionTimeout: number;
    readonly requestTimeout: number;
    readonly socketTimeout: number;
    readonly throwOnRequestTimeout: true;
    readonly httpAgent: http.Agent;
    readonly httpsAgent: https.Agent;
  };
}

/** For one AWS client. Left to itself the SDK ignores HTTPS_PROXY, and keeps stalled and idle connections for ever. */
export function clientConfig(requestTimeoutMs = 10_000, maxSockets = SDK_MAX_SOCKETS): ClientConfig {
  const pool = { keepAlive: true, maxSockets };
  return {
    requestHandler: {
      connectionTimeout: 5_000,
      requestTimeout: requestTimeoutMs,
      socketTimeout: requestTimeoutMs,
      throwOnRequestTimeout: true,
      httpAgent: followingProxies(avoidingDeadSockets(new http.Agent(pool)), pool),
      httpsAgent: followingProxies(avoidingDeadSockets(new https.Agent(pool)), pool),
    },
  };
}
