import type { ObjectReader } from "../../core/reader.ts";
import { type Metadata, metadataOnly } from "../../core/schema.ts";
import { type Children, gatherChildren, type Owner } from "./children.ts";
import {
  type ControllerRevision,
  DEPLOYMENT,
  ENDPOINT_SLICE,
  type Endpoint,
  endpointSlice,
  KUEUE,
  type Pod,
  type ReplicaSet,
  SERVICE_ANNOTATION,
  SERVICE_LABEL,
  type Workload,
} from "./kinds.ts";

/** A workload and what belongs to it. */
export interface Rollout {
  readonly workload: Workload;
  readonly replicaSets: readonly ReplicaSet[];
  readonly revisions: readonly ControllerRevision[];
  /** Without those that have ended. */
  readonly pods: readonly Pod[];
  /** Those of the annotated Service, if there is one. */
  readonly endpoints: readonly Endpoint[] | undefined;
  /** The Kueue object that an owner reference names, if it exists. */
  readonly kueue: Metadata | undefined;
}

/** With the objects as they were read, in which a verdict finds more than the gate needs. */
export type SeenRollout = Omit<Rollout, keyof Children> & Children;

export function kueueOwnerOf({ ownerReferences }: Metadata): Owner | undefined {
  return ownerReferences.find((owner) => owner.kind === KUEUE.kind);
}

async function gatherEndpoints({ metadata }: Workload, reader: ObjectReader): Promise<Endpoint[] | undefined> {
  const service = metadata.annotations[SERVICE_ANNOTATION];
  if (!service) return undefined;
  const query = { namespace: metadata.namespace, selector: { matchLabels: { [SERVICE_LABEL]: service } }, heavy: true };
  return (await reader.list(ENDPOINT_SLICE, endpointSlice, query)).flatMap((slice) => slice.endpoints);
}

async function gatherKueue({ kind, metadata }: Workload, reader: ObjectReader): Promise<Metadata | undefined> {
  const owner = kind === DEPLOYMENT.kind ? kueueOwnerOf(metadata) : undefined;
  if (!owner) return undefined;
  return (await reader.get(KUEUE, metadataOnly, { name: owner.name }, { optional: true }))?.metadata;
}

/** Reads from parent to child, so that whatever happens between two reads can only make the verdict stricter. */
export async function gatherRollout(workload: Workload, reader: ObjectReader): Promise<SeenRollout> {
  const children = await gatherChildren(workload, reader);
  const [endpoints, kueue] = await Promise.all([gatherEndpoints(workload, reader), gatherKueue(workload, reader)]);
  return { workload, ...children, endpoints, kueue };
}
