import { refTo } from "../../core/objects.ts";
import type { System, Watch } from "../../core/system.ts";
import { controlPlaneReconciler, PART } from "./control-plane.ts";
import { copyReconciler } from "./copy.ts";
import { ETCD_READ } from "./etcd.ts";
import { versionArchive } from "./history.ts";
import { hostedJudges } from "./judges.ts";
import { COMPONENT, CONTROL_PLANE, clusterOf, HOSTED_CLUSTER, impliedCluster, SECRET } from "./kinds.ts";
import { OWNERSHIP } from "./owned.ts";
import { PULL_SECRET, type ReleaseSources } from "./release.ts";

const controlPlanes: Watch<true> = {
  kind: CONTROL_PLANE,
  anyNamespace: true,
  remember: () => true,
  // The copy finds its source by name, so a missing or wrong annotation must not leave it stale.
  route: ({ object: { metadata } }) =>
    [clusterOf(metadata), impliedCluster(metadata)].map((name) => refTo(HOSTED_CLUSTER, name)),
};

const components: Watch = {
  kind: COMPONENT,
  anyNamespace: true,
  // A component changes the cluster's verdict even where it changes no status.
  route: ({ object }, index) =>
    [...index.list(controlPlanes, object.metadata.namespace)].flatMap((plane) => [
      refTo(CONTROL_PLANE, plane),
      refTo(HOSTED_CLUSTER, impliedCluster(plane)),
    ]),
};

export function controlPlaneVersion(sources: ReleaseSources): System {
  return {
    name: "control-plane-version",
    judges: hostedJudges(sources),
    archive: versionArchive(sources),
    parts: [
      {
        name: PART,
        reconcilers: [controlPlaneReconciler(sources), copyReconciler],
        watches: [controlPlanes, components, { kind: HOSTED_CLUSTER }],
        reads: [{ kind: SECRET, verbs: ["get"], names: [PULL_SECRET], optIn: true }, ETCD_READ],
        ...OWNERSHIP,
      },
    ],
  };
}
