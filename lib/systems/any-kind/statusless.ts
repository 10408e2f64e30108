// The kinds that have no health to report, and so are ready by existing.
import * as z from "zod";
import { fieldsOf } from "../../core/conventions/evidence.ts";
import { CRD } from "../../core/crd.ts";
import { unlessForbidden } from "../../core/errors.ts";
import { type Kind, resourceOf } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { listOf, struct, text } from "../../core/schema.ts";

const BUILT_IN: Readonly<Record<string, RegExp>> = {
  "": /^(?:ConfigMap|Secret|ServiceAccount|Endpoints|LimitRange|ResourceQuota|PodTemplate|Event)$/,
  apps: /^ControllerRevision$/,
  "admissionregistration.k8s.io": /./,
  "certificates.k8s.io": /^ClusterTrustBundle$/,
  "coordination.k8s.io": /./,
  "discovery.k8s.io": /./,
  "events.k8s.io": /./,
  "flowcontrol.apiserver.k8s.io": /./,
  "gateway.networking.k8s.io": /^ReferenceGrant$/,
  "networking.k8s.io": /^(?:NetworkPolicy|IngressClass|IPAddress)$/,
  "node.k8s.io": /./,
  "rbac.authorization.k8s.io": /./,
  "resource.k8s.io": /^(?:DeviceClass|ResourceClaimTemplate|ResourceSlice)$/,
  "scheduling.k8s.io": /^PriorityClass$/,
  "storage.k8s.io": /^(?!VolumeAttachment$)/,
};

export function isBuiltInWithoutStatus({ group, kind }: Kind): boolean {
  return Object.hasOwn(BUILT_IN, group) && Boolean(BUILT_IN[group]?.test(kind));
}

const definition = z.object({
  spec: struct({
    versions: listOf(
      z.object({
        name: text,
        subresources: z.unknown().optional(),
        schema: struct({ openAPIV3Schema: z.unknown().optional() }),
      }),
    ),
  }),
});

/** False also where the CRD is not there or may not be read. A schema that keeps unknown fields may hold a status. */
export async function isDefinedWithoutStatus(kind: Kind, reader: ObjectReader): Promise<boolean> {
  if (!kind.group.includes(".")) return false;
  const found = await unlessForbidden(reader.get(CRD, definition, { name: resourceOf(kind) }, { optional: true }));
  const version = found?.spec.versions.find(({ name }) => name === kind.version);
  const schema = fieldsOf(version?.schema.openAPIV3Schema);
  if (!version || !schema.properties || schema["x-kubernetes-preserve-unknown-fields"]) return false;
  return !fieldsOf(version.subresources).status && !fieldsOf(schema.properties).status;
}
