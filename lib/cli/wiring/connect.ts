// From flags to a cluster. Its adapter is loaded only when a command asks for it.
import type { ApiCluster } from "../../adapters/kube/cluster.ts";
import type { ContextConnection } from "../../adapters/kube/kubeconfig.ts";
import type { ClusterFlags } from "../flags/options.ts";

export interface Connected {
  readonly cluster: ApiCluster;
  readonly connection: ContextConnection;
}

/** Reads the kubeconfig. No request is made yet. */
export async function connect(flags: ClusterFlags): Promise<Connected> {
  const { connectByKubeconfig } = await import("../../adapters/kube/kubeconfig.ts");
  const { createCluster } = await import("../../adapters/kube/cluster.ts");
  const connection = connectByKubeconfig(flags);
  return { connection, cluster: createCluster(connection) };
}
