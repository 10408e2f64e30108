import * as z from "zod";
import { type Judge, judge, type Need } from "../../core/judge.ts";
import { conditionCause, withObjections } from "../../core/objections.ts";
import type { Kind, Name } from "../../core/objects.ts";
import {
  type Condition,
  conditions,
  count,
  findCondition,
  type Metadata,
  metadata,
  metadataOnly,
  parseObject,
  struct,
} from "../../core/schema.ts";
import type { ObjectReader } from "../../core/system.ts";
import { type Cause, DELETING, plainVerdict } from "../../core/verdict.ts";
import { diagnose } from "./diagnosis.ts";
import { gatherRollout, kueueOwnerOf } from "./gather.ts";
import {
  CONTROLLER_REVISION,
  DAEMON_SET,
  DEPLOYMENT,
  ENDPOINT_SLICE,
  KUEUE,
  POD,
  REPLICA_SET,
  SERVICE_ANNOTATION,
  STATEFUL_SET,
  type Workload,
  workload,
} from "./kinds.ts";
import { REVISION_ANNOTATION } from "./revision.ts";
import { unavailability, workloadVerdict } from "./standing.ts";

const USUAL_MANAGER = { namespace: "openshift-kueue-operator", name: "kueue-controller-manager" };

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

const PODS: Need<Workload> = {
  kind: POD,
  isExpected: ({ raw }) => Object.values(parseObject(podCounts, raw).status).some((pods) => pods > 0),
};
const SLICES: Need<Workload> = {
  kind: ENDPOINT_SLICE,
  isExpected: ({ metadata }) => Boolean(metadata.annotations[SERVICE_ANNOTATION]),
};
const REPLICA_SETS: Need<Workload> = {
  kind: REPLICA_SET,
  isExpected: (target) => REVISION_ANNOTATION in target.metadata.annotations || PODS.isExpected(target),
};
const REVISIONS: Need<Workload> = {
  kind: CONTROLLER_REVISION,
  isExpected: ({ status }) => status.observedGeneration > 0,
};
const OWNING_KUEUE: Need<Workload> = {
  kind: KUEUE,
  isExpected: ({ metadata }) => kueueOwnerOf(metadata) !== undefined,
};

function workloadJudge(kind: Kind, ...needs: Need<Workload>[]): Judge {
  return judge({
    kind,
    schema: workload,
    needs: [...needs, PODS, SLICES],
    failsOnEvidence: true,
    // A workload of the hub has nothing to do with any downstream cluster.
    gather: async (target, reader, viewpoint) =>
      viewpoint.cluster === undefined ? diagnose(await gatherRollout(target, reader), reader, viewpoint) : undefined,
    verdict: (diagnosis) => diagnosis && workloadVerdict(diagnosis),
  });
}

/** Looks in the usual place first, which needs no right to list Deployments across the cluster. */
async function findManager(kueue: Metadata, reader: ObjectReader): Promise<Workload | undefined> {
  const isManager = (metadata: Metadata): boolean => kueueOwnerOf(metadata)?.name === kueue.name;
  const usual = await reader.get(DEPLOYMENT, workload, USUAL_MANAGER);
  if (usual && isManager(usual.metadata)) return usual;
  const found: Name[] = [];
  await reader.scan(DEPLOYMENT, metadataOnly, { metadataOnly: true }, ({ metadata }) => {
    if (isManager(metadata)) found.push(metadata);
  });
  const name = found.find((candidate) => candidate.name === USUAL_MANAGER.name) ?? found[0];
  return name && reader.get(DEPLOYMENT, workload, name);
}

/** With a dependency missing, the operator rolls out all the same, and says so only in its conditions. */
function operatorFaults(list: readonly Condition[]): Cause[] {
  return list.flatMap((condition) => {
    const { type, status } = condition;
    const isFault = status === "True" ? type.endsWith("Degraded") : status === "False" && /.Available$/.test(type);
    return isFault ? conditionCause("failed", "Degraded", condition) : [];
  });
}

const kueueSchema = z.object({ metadata, status: struct({ conditions, readyReplicas: count }) });

function hasPods({ status }: z.output<typeof kueueSchema>): boolean {
  return status.readyReplicas > 0 || findCondition(status.conditions, "Available")?.status === "True";
}

const kueueJudge = judge({
  kind: KUEUE,
  schema: kueueSchema,
  needs: [DEPLOYMENT, REPLICA_SET, POD].map((kind) => ({ kind, isExpected: hasPods })),
  failsOnEvidence: true,
  async gather(kueue, reader, viewpoint) {
    const manager = await findManager(kueue.metadata, reader);
    return { kueue, diagnosis: manager && (await diagnose(await gatherRollout(manager, reader), reader, viewpoint)) };
  },
  verdict({ kueue: { metadata, status }, diagnosis }, { cluster }) {
    if (cluster !== undefined) return undefined;
    if (metadata.deletionTimestamp) return { ...DELETING, since: metadata.deletionTimestamp };
    // The operator makes a deleted Deployment again, so that is no final failure here.
    const verdict =
      diagnosis && !diagnosis.rollout.workload.metadata.deletionTimestamp
        ? workloadVerdict(diagnosis)
        : plainVerdict("waiting", "ConfigNotApplied", `no Deployment belongs to Kueue ${metadata.name} yet`);
    return withObjections(verdict, [...operatorFaults(status.conditions), ...unavailability(status.conditions)]);
  },
});

/** For any workload, labelled or not, and for the Deployment behind a Kueue object. */
export const rolloutJudges: readonly Judge[] = [
  workloadJudge(DEPLOYMENT, REPLICA_SETS, OWNING_KUEUE),
  workloadJudge(STATEFUL_SET),
  workloadJudge(DAEMON_SET, REVISIONS),
  kueueJudge,
];
