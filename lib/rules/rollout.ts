// Published as `rollout`.
export type { Rollout } from "../systems/rollout/gather.ts";
export {
  controllerRevision as controllerRevisionSchema,
  endpointSlice as endpointSliceSchema,
  pod as podSchema,
  replicaSet as replicaSetSchema,
  workload as workloadSchema,
} from "../systems/rollout/kinds.ts";
export { rolloutVerdict } from "../systems/rollout/verdict.ts";
