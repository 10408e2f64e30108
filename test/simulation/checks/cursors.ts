// A saved cursor never passes an event whose message the queue has not accepted.
import { describe, type Ref, refOf } from "../../../lib/core/objects.ts";
import { upsert } from "../../../lib/core/values.ts";
import { decodeMessage } from "../../../lib/engine/message.ts";
import type { Json } from "../../support/sandbox.ts";
import { nameOf, type World } from "../world.ts";

const SYSTEM_OF: Record<string, string> = {
  Bundle: "fleet-status",
  GitRepo: "fleet-status",
  Cluster: "fleet-status",
  ClusterGroup: "fleet-status",
  HostedControlPlane: "control-plane-version",
  HostedCluster: "control-plane-version",
  ClusterStagedUpdateRun: "update-run",
  StagedUpdateRun: "update-run",
  ClusterResourcePlacement: "placement-status",
  ResourcePlacement: "placement-status",
  Deployment: "rollout-gate",
  StatefulSet: "rollout-gate",
};

/** The targets that an object plainly concerns: itself, and the parents that it names. */
function targetsOf(object: Json): Ref[] {
  const { kind, metadata } = object;
  const { namespace, labels = {}, ownerReferences = [] } = metadata;
  const fleet = (name: string) => labels[`fleet.cattle.io/${name}`];
  if (kind === "BundleDeployment")
    return [
      { kind: "Bundle", namespace: fleet("bundle-namespace"), name: fleet("bundle-name") },
      { kind: "GitRepo", namespace: fleet("bundle-namespace"), name: fleet("repo-name") },
    ];
  if (kind === "ControlPlaneComponent")
    return [{ kind: "HostedControlPlane", namespace, name: namespace.replace("clusters-", "") }];
  if (kind.endsWith("ResourceBinding"))
    return [{ kind: kind.replace("Binding", "Placement"), namespace, name: labels["kubernetes-fleet.io/parent-CRP"] }];
  if (kind === "Pod" || kind === "ReplicaSet") return ownerReferences.map((owner: Ref) => ({ ...owner, namespace }));
  return [refOf(object)];
}

function isTarget({ kind, metadata }: Json): boolean {
  return (
    kind in SYSTEM_OF && (SYSTEM_OF[kind] !== "rollout-gate" || metadata.labels?.["kube-rollcall/gate"] === "true")
  );
}

interface Unsent {
  readonly kind: string;
  readonly name: string;
  readonly version: number;
}

export function checkCursors(world: World): void {
  /** `since` is the version at which it became a target. A watcher that has not got that far owes it nothing yet. */
  const targets = new Map<string, { kind: string; since: number; unsent: Unsent[] }>();

  world.on("commit", ({ before, after, version }) => {
    const object = after ?? before;
    const name = nameOf(object);
    if (after && isTarget(after)) upsert(targets, name, () => ({ kind: object.kind, since: version, unsent: [] }));
    else targets.delete(name);
    for (const target of [before, after].filter(Boolean).flatMap(targetsOf))
      targets.get(describe(target))?.unsent.push({ kind: object.kind, name, version });
  });

  world.on("accepted", ({ body }) => {
    const { target, rebuild, changed } = decodeMessage(body);
    const owed = targets.get(describe(target));
    const isCovered = ({ name, version }: Unsent) =>
      rebuild || changed.some((change) => describe(change) === name && Number(change.resourceVersion) >= version);
    if (owed) owed.unsent = owed.unsent.filter((event) => !isCovered(event));
  });

  world.on("stored", ({ partition, id }, lease) => {
    // After a restore one version stands for two events.
    if (partition !== "watcher" || id !== "lease" || !lease || world.counts.restore) return;
    for (const [target, { kind, since, unsent }] of targets) {
      const saved = Object.entries(lease.positions[SYSTEM_OF[kind] as string]?.cursors ?? {});
      // The simulated kinds have different names, so their groups can be left out.
      const cursors: Json = Object.fromEntries(saved.map(([groupKind, cursor]) => [groupKind.split(".")[0], cursor]));
      if (!(cursors[kind] >= since)) continue;
      world.count("cursor checked");
      const passed = unsent.find((event) => cursors[event.kind] >= event.version);
      if (passed) world.violate("cursors", `${target} was never told of ${passed.name} @${passed.version}`);
    }
  });
}
