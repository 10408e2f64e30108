import { unlessForbidden } from "../../core/errors.ts";
import { isInView, judge, type Viewpoint } from "../../core/judge.ts";
import { type Product, unread } from "../../core/judged.ts";
import { byLabel, type Child } from "../../core/links.ts";
import { type Kind, pathOf } from "../../core/objects.ts";
import type { Reader } from "../../core/reader.ts";
import type { Ruling } from "../../core/rules.ts";
import { type Declaration, declareKind } from "../../core/system.ts";
import { type Family, familyVerdict, labelOf } from "./family.ts";
import {
  type CapiObject,
  CLUSTER,
  CLUSTER_LABEL,
  capiObject,
  DEPLOYMENT_LABEL,
  MACHINE,
  MACHINE_DEPLOYMENT,
} from "./kinds.ts";

function clusterNameOf({ raw, metadata, spec }: CapiObject): string {
  return raw.kind === CLUSTER.kind ? metadata.name : spec.clusterName || (metadata.labels[CLUSTER_LABEL] ?? "");
}

async function familyOf(head: CapiObject, reader: Reader, viewpoint: Viewpoint): Promise<Family> {
  const { raw, metadata, status } = head;
  const list = (kind: Kind, matchLabels: Record<string, string>): Promise<CapiObject[] | undefined> =>
    unlessForbidden(
      reader.list(kind, capiObject, { namespace: metadata.namespace, selector: { matchLabels }, optional: true }),
    );
  if (raw.kind === MACHINE.kind) return { head, deployments: [], machines: [] };
  const isCluster = raw.kind === CLUSTER.kind;
  const labels: Record<string, string> = isCluster
    ? { [CLUSTER_LABEL]: metadata.name }
    : { [DEPLOYMENT_LABEL]: labelOf(head) };
  const [machines, deployments] = await Promise.all([
    list(MACHINE, labels),
    isCluster ? list(MACHINE_DEPLOYMENT, labels) : [],
  ]);
  // A managed control plane counts no replicas, and a MachinePool's need not be Machines.
  const hasMachines = isCluster
    ? status.conditions.some(({ type, reason }) => type.endsWith("MachinesReady") && reason !== "NoReplicas") &&
      status.controlPlane.replicas + status.workers.replicas > 0
    : status.replicas > 0;
  const gap =
    (!machines && unread(MACHINE, true)) ||
    (!deployments && unread(MACHINE_DEPLOYMENT, true)) ||
    (hasMachines && viewpoint.lacks?.(MACHINE) && unread(MACHINE, false));
  return { head, machines: machines ?? [], deployments: deployments ?? [], gap: gap || undefined };
}

function labelled(kind: Kind, label: string): Child {
  return { kind, link: byLabel(label), auxiliary: true };
}

export function clusterApi(ruling: Ruling): Product {
  const rules = judge({
    schema: capiObject,
    gather: familyOf,
    verdict(family, viewpoint) {
      const cluster = pathOf({ namespace: family.head.metadata.namespace, name: clusterNameOf(family.head) });
      return isInView(viewpoint, cluster) ? familyVerdict(family, ruling) : undefined;
    },
  });
  const declared = (kind: Kind, ...children: Child[]): Declaration =>
    declareKind({ kind, auxiliary: true, children, judge: rules });
  return {
    name: "cluster-api",
    kinds: [
      declared(MACHINE),
      declared(MACHINE_DEPLOYMENT, labelled(MACHINE, DEPLOYMENT_LABEL)),
      declared(CLUSTER, labelled(MACHINE, CLUSTER_LABEL), labelled(MACHINE_DEPLOYMENT, CLUSTER_LABEL)),
    ],
  };
}
