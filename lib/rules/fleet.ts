// Published as `fleet`. Parse an object with its schema, then hand it to a rule.
export { bundleStatus, resourceKey } from "../systems/fleet/bundle.ts";
export { type ClusterDeployment, clusterStatus } from "../systems/fleet/cluster.ts";
export { type Deployment, deploymentOf, ownerOf, type State } from "../systems/fleet/deployment.ts";
export { groupStatus, type Member } from "../systems/fleet/group.ts";
export {
  bundle as bundleSchema,
  bundleDeployment as bundleDeploymentSchema,
  cluster as clusterSchema,
  clusterGroup as clusterGroupSchema,
  conditioned as helmOpSchema,
  gitRepo as gitRepoSchema,
  type Summary,
} from "../systems/fleet/schemas.ts";
export { gitRepoStatus, helmOpStatus, type SourceBundle } from "../systems/fleet/source.ts";
export type { Rollup } from "../systems/fleet/summary.ts";
