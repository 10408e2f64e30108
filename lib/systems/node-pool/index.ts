import * as z from "zod";
import { isInView, judge } from "../../core/judge.ts";
import type { Product } from "../../core/judged.ts";
import { type Kind, type KubeObject, pathOf } from "../../core/objects.ts";
import type { Ruling } from "../../core/rules.ts";
import { listOf, struct, text } from "../../core/schema.ts";
import { declareKind } from "../../core/system.ts";
import { nodePool, nodePoolVerdict } from "./verdict.ts";

const GROUP = "hypershift.openshift.io";
const NODE_POOL: Kind = {
  group: GROUP,
  version: "v1beta1",
  kind: "NodePool",
  plural: "nodepools",
  namespaced: true,
  shortNames: ["np", "nps"],
};

const versions = struct({ history: listOf(z.object({ state: text, version: text })) });
const hostedCluster = z.object({ status: struct({ controlPlaneVersion: versions, version: versions }) });

function storedVersionOf(cluster: KubeObject): string | undefined {
  const { controlPlaneVersion, version } = hostedCluster.safeParse(cluster).data?.status ?? {};
  return [...(controlPlaneVersion?.history ?? []), ...(version?.history ?? [])].find(
    ({ state }) => state === "Completed",
  )?.version;
}

/** A pool is shown with its HostedCluster, but does not change that verdict, which is the control plane's. */
export function nodePools(ruling: Ruling): Product {
  return {
    name: "node-pool",
    kinds: [
      declareKind({
        kind: NODE_POOL,
        auxiliary: true,
        judge: judge({
          schema: nodePool,
          pooling: {
            owner: { group: GROUP, kind: "HostedCluster" },
            ownerOf: (pool) => nodePool.safeParse(pool).data?.spec.clusterName,
            storedVersionOf,
            versionOf: (pool) => nodePool.safeParse(pool).data?.status.version || undefined,
          },
          gather: async (pool) => pool,
          verdict(pool, viewpoint) {
            if (!isInView(viewpoint, pathOf({ namespace: pool.metadata.namespace, name: pool.spec.clusterName })))
              return undefined;
            return {
              ...(ruling(pool.raw) ?? nodePoolVerdict(pool, viewpoint.nowMs)),
              revision: pool.status.version || undefined,
            };
          },
        }),
      }),
    ],
  };
}
