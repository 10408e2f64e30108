// An ApplicationSet's Applications. It may have thousands, so a pass reads only those that have changed since the last.
import pLimit from "p-limit";
import * as z from "zod";
import { cleanVerdict } from "../../core/credentials.ts";
import { byOwner } from "../../core/links.ts";
import { groupKindOf, type KubeObject } from "../../core/objects.ts";
import type { Reader } from "../../core/reader.ts";
import { sortBy } from "../../core/values.ts";
import type { Delivery } from "../../core/verdict.ts";
import type { Member } from "./application-set.ts";
import { APPLICATION, APPLICATION_SET } from "./kinds.ts";

export const BY_SET = byOwner(APPLICATION_SET);
export const UNPARSED = z.object({});
const READS_AT_ONCE = 8;

/** An earlier set of the same name may have left Applications behind. */
function isMember(app: KubeObject, set: KubeObject): boolean {
  const { name, uid } = set.metadata;
  if (!BY_SET.childKeys(app).includes(BY_SET.parentKeys(set)[0] ?? "")) return false;
  return (
    !uid || (app.metadata.ownerReferences ?? []).some((owner) => owner?.name === name && (owner.uid || uid) === uid)
  );
}

async function namesOf(set: KubeObject, reader: Reader): Promise<string[]> {
  const listed = await reader.list(APPLICATION, UNPARSED, {
    ...BY_SET.query?.(set),
    metadataOnly: true,
    optional: true,
  });
  return listed.filter(({ raw }) => isMember(raw, set)).map(({ raw }) => raw.metadata.name);
}

export async function membersOf(
  set: KubeObject,
  reader: Reader,
  deliveryOf: (app: KubeObject) => Delivery,
): Promise<Member[]> {
  const known = reader.checkpoint?.members as readonly Member[] | undefined;
  const changed = reader.changed
    .filter((change) => groupKindOf(change) === groupKindOf(APPLICATION))
    .map(({ name }) => name);
  const toRead = new Set([...(known ? [] : await namesOf(set, reader)), ...changed]);
  const memberNamed = async (name: string): Promise<Member[]> => {
    const app = await reader.get(APPLICATION, UNPARSED, { namespace: set.metadata.namespace, name });
    return app && isMember(app.raw, set) ? [{ name, delivery: deliveryOf(app.raw) }] : [];
  };
  const limit = pLimit(READS_AT_ONCE);
  const read = await Promise.all([...toRead].map((name) => limit(memberNamed, name)));
  return sortBy([...(known ?? []).filter(({ name }) => !toRead.has(name)), ...read.flat()], ({ name }) => name);
}

/** The checkpoint is stored, so it must hold no credential from an Application's messages. */
export function checkpointOf(members: readonly Member[]): { members: Member[] } {
  return { members: members.map(({ name, delivery }) => ({ name, delivery: cleanVerdict(delivery) })) };
}
