import { type JudgeRules, judge } from "../../core/judge.ts";
import { conditionCause, withObjections } from "../../core/objections.ts";
import type { Name } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { type Condition, type Metadata, metadataOnly } from "../../core/schema.ts";
import { type Cause, DELETING, plainVerdict } from "../../core/verdict.ts";
import { diagnose } from "./diagnosis.ts";
import { gatherRollout, kueueOwnerOf } from "./gather.ts";
import { DEPLOYMENT, type Workload, workload } from "./kinds.ts";
import { kueueSchema } from "./links.ts";
import { unavailability, workloadVerdict } from "./standing.ts";

const USUAL_MANAGER = { namespace: "openshift-kueue-operator", name: "kueue-controller-manager" };

/** For any workload, labelled or not. */
export const workloadJudge: JudgeRules = judge({
  schema: workload,
  // A workload of the hub has nothing to do with any downstream cluster.
  gather: async (target, reader, viewpoint) =>
    viewpoint.cluster === undefined ? diagnose(await gatherRollout(target, reader), reader, viewpoint) : undefined,
  verdict: (diagnosis) => diagnosis && workloadVerdict(diagnosis),
});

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

/** A Kueue object is as ready as the Deployment behind it. */
export const kueueJudge: JudgeRules = judge({
  schema: kueueSchema,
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
