import { declareKind, type System } from "../../core/system.ts";
import { controlPlaneReconciler, PART } from "./control-plane.ts";
import { copyReconciler } from "./copy.ts";
import { ETCD_READ } from "./etcd.ts";
import { hostedJudges } from "./judges.ts";
import { CONTROL_PLANE, clusterOf, HOSTED_CLUSTER, SECRET } from "./kinds.ts";
import { COMPONENTS, PLANE } from "./links.ts";
import { OWNERSHIP } from "./owned.ts";
import { PULL_SECRET, type ReleaseSources } from "./release.ts";

export function controlPlaneVersion(sources: ReleaseSources): System {
  const judges = hostedJudges(sources);
  const cluster = declareKind({
    kind: HOSTED_CLUSTER,
    children: [PLANE],
    reconciler: copyReconciler,
    judge: judges.cluster,
  });
  const plane = declareKind({
    kind: CONTROL_PLANE,
    anyNamespace: true,
    home: ({ metadata }) => clusterOf(metadata).namespace,
    children: [COMPONENTS],
    reconciler: controlPlaneReconciler(sources),
    judge: judges.plane,
  });
  return {
    name: "control-plane-version",
    kinds: [cluster, plane],
    parts: [
      {
        name: PART,
        kinds: [plane, cluster],
        reads: [{ kind: SECRET, verbs: ["get"], names: [PULL_SECRET], optIn: true }, ETCD_READ],
        ...OWNERSHIP,
      },
    ],
  };
}
