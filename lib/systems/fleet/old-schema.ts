// Before Fleet v0.12 `perClusterState` is a list and BundleDeployments have no counts, so only Bundles can be kept.
import * as z from "zod";
import { CRD } from "../../core/crd.ts";
import { type Fields, type KubeObject, resourceOf } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { listOf, parseObject } from "../../core/schema.ts";
import type { Read } from "../../core/system.ts";
import type { Comparison } from "../../core/upstream.ts";
import { sameValue } from "../../core/values.ts";
import { storedDeployments } from "./all-deployments.ts";
import { BUNDLE, CLUSTER, CLUSTER_GROUP, GIT_REPO } from "./kinds.ts";
import { clusterGroup, fieldAt, unparsed } from "./schemas.ts";

export const SCHEMA_READ: Read = { kind: CRD, verbs: ["get"], names: [resourceOf(GIT_REPO)] };

const crd = z.object({
  spec: z.object({ versions: listOf(z.object({ name: z.string(), schema: z.unknown().optional() })) }),
});
const PATH = "openAPIV3Schema.properties.status.properties.resources.items.properties.perClusterState.type".split(".");

export async function hasOldSchema(reader: ObjectReader): Promise<boolean> {
  const found = await reader.get(CRD, crd, { name: resourceOf(GIT_REPO) });
  const { schema } = found?.spec.versions.find(({ name }) => name === GIT_REPO.version) ?? {};
  return fieldAt(schema, ...PATH) === "array";
}

/** The object itself, or a group's members. */
async function parentsIn(object: KubeObject, reader: ObjectReader): Promise<KubeObject[]> {
  if (object.kind !== CLUSTER_GROUP.kind) return [object];
  const { metadata, spec } = parseObject(clusterGroup, object);
  const { selector } = spec;
  const members = selector ? await reader.list(CLUSTER, unparsed, { namespace: metadata.namespace, selector }) : [];
  return members.map(({ raw }) => raw);
}

/** A dump has no CRDs to tell its release by. An agent of v0.12 or later reports counts with all that it applies. */
async function hasOldDeployments(object: KubeObject, reader: ObjectReader): Promise<boolean> {
  let hasApplied = false;
  for (const parent of await parentsIn(object, reader)) {
    for (const { raw } of await storedDeployments(parent, reader, unparsed)) {
      if (fieldAt(raw, "status", "resourceCounts")) return false;
      hasApplied ||= Boolean(fieldAt(raw, "status", "appliedDeploymentID"));
    }
  }
  return hasApplied;
}

/** Those releases count resources by other rules and list them in another shape, so the stored values stand. */
export async function knowable({ actual, reader, stored, status }: Comparison): Promise<Fields> {
  const fields = ["resourceCounts", "perClusterResourceCounts", "resources"];
  const differs = actual.kind !== BUNDLE.kind && fields.some((field) => !sameValue(stored[field], status[field]));
  if (!differs || !(await hasOldDeployments(actual, reader))) return status;
  return { ...status, ...Object.fromEntries(fields.map((field) => [field, stored[field]])) };
}
