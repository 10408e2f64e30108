// The BundleDeployments of a Fleet object as they are stored, for imitating what Fleet makes of them.
import type * as z from "zod";
import { type Child, readChildren } from "../../core/links.ts";
import type { KubeObject } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import type { Seen } from "../../core/schema.ts";
import { BUNDLE, CLUSTER, GIT_REPO, HELM_OP } from "./kinds.ts";
import { BUNDLE_DEPLOYMENTS, CLUSTER_DEPLOYMENTS, OF_GIT_REPO, OF_HELM_OP } from "./links.ts";

const BY_PARENT = new Map<string, Child>([
  [BUNDLE.kind, BUNDLE_DEPLOYMENTS],
  [GIT_REPO.kind, OF_GIT_REPO.deployments],
  [HELM_OP.kind, OF_HELM_OP.deployments],
  [CLUSTER.kind, CLUSTER_DEPLOYMENTS],
]);

/** None for a kind that has no such children. */
export async function storedDeployments<T extends object>(
  parent: KubeObject,
  reader: ObjectReader,
  schema: z.ZodType<T>,
): Promise<Seen<T>[]> {
  const child = BY_PARENT.get(parent.kind);
  return child ? readChildren(reader, child, parent, schema) : [];
}
