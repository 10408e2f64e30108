// An admission webhook can refuse what RBAC allows, as KubeFleet's guard rail does with the deletion of a Work. Only a
// request shows that, so each kind that a part deletes gets one, as a dry run.
import type { ApiCluster } from "../../adapters/kube/cluster.ts";
import { objectPath } from "../../adapters/kube/paths.ts";
import { roleName } from "../../core/grants.ts";
import { type Kind, type KubeObject, resourceOf } from "../../core/objects.ts";
import type { Part } from "../../core/system.ts";
import { ClusterError } from "../../engine/ports.ts";
import type { Selection } from "../../engine/selection.ts";
import { type Diagnosis, note, problem, warning } from "./diagnosis.ts";

const DENIAL = /admission webhook "([^"]+)" denied/;
const REMEDY =
  "Have the webhook admit that user, or run this part under a ServiceAccount, as the chart does. KubeFleet's guard rail admits the names in its hub agent's --whitelisted-users.";

interface Scope {
  readonly selection: Selection;
  readonly namespace: string | undefined;
  /** The parts may run as a stack's functions, whose access entries give them only their roles' groups. */
  readonly isDeployed: boolean;
}

/** The webhook that refuses it. Any other refusal is for the other checks to tell. */
async function denierOf(cluster: ApiCluster, path: string, as: Record<string, string>): Promise<string | undefined> {
  // The server ignores the query's options if there is a body, and a proxy may drop the body. So both say it.
  const dryRun = { query: { dryRun: "All" }, body: { dryRun: ["All"] } };
  const headers = { "content-type": "application/json", ...as };
  try {
    await cluster.request("try a deletion", { method: "DELETE", path, headers, ...dryRun });
    return undefined;
  } catch (error) {
    if (!(error instanceof ClusterError) || error.reason === "Unavailable") throw error;
    return DENIAL.exec(error.message)?.[1];
  }
}

async function checkDeletion(cluster: ApiCluster, part: string, kind: Kind, scope: Scope): Promise<Diagnosis[]> {
  let sample: KubeObject | undefined;
  const listed = cluster.list(kind, { namespace: scope.namespace, metadataOnly: true }, (object) => {
    if (!object.metadata.deletionTimestamp) sample ??= object;
  });
  // The checks of CRDs and permissions name a kind that cannot be listed.
  await listed.catch(() => undefined);
  const path = sample && objectPath(kind, sample.metadata);
  if (!path) return [];
  const writes = scope.selection.write.has(part);
  const refused = (webhook: string, whom: string): string =>
    `${part} deletes ${resourceOf(kind)}, which the webhook ${webhook} refuses to ${whom}.`;
  const own = await denierOf(cluster, path, {});
  if (own) return [(writes ? problem : note)(refused(own, "this user"), REMEDY)];
  if (!scope.isDeployed) return [];
  const asFunction = { "impersonate-user": "rollcall-doctor", "impersonate-group": roleName("write", part) };
  const deployed = await denierOf(cluster, path, asFunction);
  const whom =
    "a user who has only its role, as a function's EKS access entry does, unless it admits that user by name";
  return deployed ? [(writes ? warning : note)(refused(deployed, whom), REMEDY)] : [];
}

export async function checkAdmission(cluster: ApiCluster, parts: readonly Part[], scope: Scope): Promise<Diagnosis[]> {
  const checks = parts.flatMap(({ name, writes = [] }) =>
    writes.filter(({ verbs }) => verbs.includes("delete")).map(({ kind }) => checkDeletion(cluster, name, kind, scope)),
  );
  return (await Promise.all(checks)).flat();
}
