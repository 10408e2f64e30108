import * as z from "zod";
import type { Kind } from "../../core/objects.ts";
import { conditions, count, flag, metadata, optional, type Seen, struct, text, textMap } from "../../core/schema.ts";

function capiKind(kind: string, shortName: string): Kind {
  const plural = `${kind.toLowerCase()}s`;
  return {
    group: "cluster.x-k8s.io",
    version: "v1beta2",
    olderVersions: ["v1beta1"],
    kind,
    plural,
    namespaced: true,
    shortNames: [shortName],
  };
}

export const CLUSTER = capiKind("Cluster", "cl");
export const MACHINE_DEPLOYMENT = capiKind("MachineDeployment", "md");
export const MACHINE = capiKind("Machine", "ma");

export const CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name";
export const DEPLOYMENT_LABEL = "cluster.x-k8s.io/deployment-name";

const replicas = struct({ replicas: count });

/** One schema serves the three kinds, since none gives a field another meaning. */
export const capiObject = z.object({
  metadata,
  spec: struct({
    clusterName: text,
    version: text,
    topology: struct({ version: text }),
    template: struct({ spec: struct({ version: text }) }),
    selector: struct({ matchLabels: textMap }),
  }),
  status: struct({
    conditions,
    observedGeneration: optional(z.number()),
    initialization: struct({ controlPlaneInitialized: flag }),
    nodeRef: optional(z.object({ name: text })),
    replicas: count,
    controlPlane: replicas,
    workers: replicas,
  }),
});
export type CapiObject = Seen<z.output<typeof capiObject>>;
