// The children of a workload, and of the Kueue object.
import * as z from "zod";
import { byOwner, byReference, type Child, type Link } from "../../core/links.ts";
import { type KubeObject, pathOf } from "../../core/objects.ts";
import { conditions, count, findCondition, metadata, parseObject, type Seen, struct } from "../../core/schema.ts";
import { namesakeKey, OWNED, within } from "./children.ts";
import { kueueOwnerOf } from "./gather.ts";
import {
  CONTROLLER_REVISION,
  DEPLOYMENT,
  ENDPOINT_SLICE,
  KUEUE,
  POD,
  REPLICA_SET,
  SERVICE_ANNOTATION,
  SERVICE_LABEL,
  type Workload,
} from "./kinds.ts";
import { REVISION_ANNOTATION } from "./revision.ts";

const podCounts = z.object({
  status: struct({
    replicas: count,
    readyReplicas: count,
    availableReplicas: count,
    terminatingReplicas: count,
    currentNumberScheduled: count,
    numberMisscheduled: count,
    numberAvailable: count,
  }),
});

function showsPods({ raw }: Seen<object>): boolean {
  return Object.values(parseObject(podCounts, raw).status).some((pods) => pods > 0);
}

const PODS: Child = { kind: POD, link: OWNED };

const REPLICA_SETS: Child = { kind: REPLICA_SET, link: OWNED, children: [PODS] };

/** A ReplicaSet that disappears turns its pods into old pods of the Deployment that it is named after. */
const NAMESAKES: Child = {
  kind: REPLICA_SET,
  link: {
    childKeys: ({ metadata }) => within(metadata, [namesakeKey(metadata.name.replace(/-[^-]*$/, ""))]),
    parentKeys: OWNED.parentKeys,
  },
  digest: () => "exists",
};

function serviceKey({ metadata: { namespace } }: KubeObject, name: string | undefined): string[] {
  return name ? [pathOf({ namespace, name })] : [];
}

const OF_SERVICE: Link = {
  childKeys: (slice) => serviceKey(slice, slice.metadata.labels?.[SERVICE_LABEL]),
  parentKeys: (workload) => serviceKey(workload, workload.metadata.annotations?.[SERVICE_ANNOTATION]),
};

const SLICES: Child = { kind: ENDPOINT_SLICE, link: OF_SERVICE };

export const WORKLOAD_CHILDREN: readonly Child[] = [
  { ...PODS, isExpected: showsPods },
  { ...SLICES, isExpected: ({ metadata }: Seen<Workload>) => Boolean(metadata.annotations[SERVICE_ANNOTATION]) },
];

export const DEPLOYMENT_CHILDREN: readonly Child[] = [
  {
    ...REPLICA_SETS,
    isExpected: (target: Seen<Workload>) => REVISION_ANNOTATION in target.metadata.annotations || showsPods(target),
  },
  NAMESAKES,
  {
    kind: KUEUE,
    link: byReference(
      ({ metadata }) =>
        (metadata.ownerReferences ?? []).flatMap(({ kind, name }) => (kind === KUEUE.kind ? { name } : [])),
      "metadata",
    ),
    optional: true,
    isExpected: ({ metadata }: Seen<Workload>) => kueueOwnerOf(metadata) !== undefined,
  },
  ...WORKLOAD_CHILDREN,
];

export const DAEMON_SET_CHILDREN: readonly Child[] = [
  { kind: CONTROLLER_REVISION, link: OWNED, isExpected: ({ status }: Seen<Workload>) => status.observedGeneration > 0 },
  ...WORKLOAD_CHILDREN,
];

export const kueueSchema = z.object({ metadata, status: struct({ conditions, readyReplicas: count }) });

function isRunning({ status }: Seen<z.output<typeof kueueSchema>>): boolean {
  return status.readyReplicas > 0 || findCondition(status.conditions, "Available")?.status === "True";
}

/** The Deployment of Kueue's manager. */
export const MANAGER: Child = {
  kind: DEPLOYMENT,
  link: byOwner(KUEUE),
  isExpected: isRunning,
  children: [{ ...REPLICA_SETS, isExpected: isRunning }, NAMESAKES, { ...PODS, isExpected: isRunning }, SLICES],
};
