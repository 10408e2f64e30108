// How a deployed function reaches its cluster. A kubeconfig's libraries double a cold start, so EKS does without them.
import { EKSClient } from "@aws-sdk/client-eks";
import { clientConfig } from "../adapters/aws/client-config.ts";
import { describeCluster, eksTokens } from "../adapters/aws/eks.ts";
import { createCluster } from "../adapters/kube/cluster.ts";
import type { Connection } from "../adapters/kube/transport.ts";
import { messageOf } from "../core/errors.ts";
import { type Cluster, ClusterError, failedWith } from "../engine/ports.ts";
import type { Environment } from "./environment.ts";

export async function signIn(environment: Environment): Promise<Connection> {
  const { ROLLCALL_KUBECONFIG: kubeconfig, ROLLCALL_KUBECONFIG_SECRET: secret, ROLLCALL_CLUSTER: name } = environment;
  if (kubeconfig) return (await import("../adapters/kube/kubeconfig.ts")).connectByKubeconfig({ kubeconfig });
  if (secret) {
    const { readSecret } = await import("../adapters/aws/secrets.ts");
    const { connectByKubeconfigText } = await import("../adapters/kube/kubeconfig.ts");
    return connectByKubeconfigText(await readSecret(secret), `in secret ${secret}`);
  }
  const client = new EKSClient(clientConfig());
  const { server, ca } = await describeCluster(client, name);
  const tokens = eksTokens(client, name, Date.now);
  const authorize = async (): ReturnType<Connection["authorize"]> => ({
    ca,
    headers: { authorization: `Bearer ${await tokens.current()}` },
  });
  return { server, authorize, forbidden: tokens.retire };
}

/**
 * Connects at the first request, so a failure to sign in is that target's failure and gets a back-off timer, where a
 * thrown one would block the whole batch. Refused credentials are fetched anew, since a secret may have been rotated.
 */
export function lazyCluster(connect: () => Promise<Connection>): Cluster {
  let connected: Promise<Cluster> | undefined;

  async function use<T>(request: (cluster: Cluster) => Promise<T>): Promise<T> {
    connected ??= connect().then(createCluster, (error) => {
      throw new ClusterError("Unauthorized", messageOf(error));
    });
    const used = connected;
    try {
      return await request(await used);
    } catch (error) {
      if (connected === used && failedWith(error, "Unauthorized")) connected = undefined;
      throw error;
    }
  }

  return {
    serves: (...args) => use((cluster) => cluster.serves(...args)),
    kinds: () => use(async (cluster) => (await cluster.kinds?.()) ?? []),
    get: (...args) => use((cluster) => cluster.get(...args)),
    list: (...args) => use((cluster) => cluster.list(...args)),
    watch: (...args) => use((cluster) => cluster.watch(...args)),
    patch: (...args) => use((cluster) => cluster.patch(...args)),
    create: (...args) => use((cluster) => cluster.create(...args)),
    delete: (...args) => use((cluster) => cluster.delete(...args)),
  };
}
