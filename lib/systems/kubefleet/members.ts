// A binding keeps its last report for ever, so that report counts only while the member's agent is still there.
import * as z from "zod";
import { clockDoubt, DEFAULT_SILENT_AFTER_MS, type Viewpoint } from "../../core/judge.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { conditions, listOf, metadata, struct, text } from "../../core/schema.ts";
import type { Read } from "../../core/system.ts";
import type { Standing } from "../../core/verdict.ts";
import { MEMBER_CLUSTER } from "./kinds.ts";

/** Up to this many members are read by name, which spares a small placement the list of a large fleet. */
const MOST_BY_NAME = 5;

const memberSchema = z.object({
  metadata,
  status: struct({
    conditions,
    agentStatus: listOf(z.object({ type: text, lastReceivedHeartbeat: text, conditions })),
  }),
});
export type Member = z.output<typeof memberSchema>;

export const MEMBER_READ: Read = { kind: MEMBER_CLUSTER, verbs: ["get", "list"], auxiliary: true };

export async function readMembers(reader: ObjectReader, names: readonly string[]): Promise<Map<string, Member>> {
  const members =
    names.length > MOST_BY_NAME
      ? await reader.list(MEMBER_CLUSTER, memberSchema, { optional: true, heavy: true })
      : await Promise.all(names.map((name) => reader.get(MEMBER_CLUSTER, memberSchema, { name }, { optional: true })));
  return new Map(members.flatMap((member) => (member ? [[member.metadata.name, member]] : [])));
}

function agentOf({ status }: Member): Member["status"]["agentStatus"][number] | undefined {
  return status.agentStatus.find(({ type }) => type === "MemberAgent");
}

/** The time in which its last heartbeat counts, the end excluded. One dated far ahead proves nothing. NaN without any. */
function heardBetween(
  member: Member | undefined,
  { silentAfterMs = DEFAULT_SILENT_AFTER_MS }: Viewpoint,
): [number, number] {
  const heardMs = Date.parse((member && agentOf(member)?.lastReceivedHeartbeat) ?? "");
  return [heardMs - silentAfterMs, heardMs + silentAfterMs + 1];
}

/** When time alone next changes whether the member counts as offline. NaN if nothing tells. */
export function presenceChangesAt(member: Member | undefined, viewpoint: Viewpoint): number {
  const [from, until] = heardBetween(member, viewpoint);
  return viewpoint.nowMs < from ? from : until;
}

const UNWELL = new Map([
  ["ReadyToJoin", "NotJoined"],
  ["Joined", "NotJoined"],
  ["Healthy", "Unhealthy"],
]);

/** Why the member's reports cannot be trusted, if so. */
export function memberTrouble(member: Member | undefined, viewpoint: Viewpoint): Standing | undefined {
  if (!member) return undefined;
  const agent = agentOf(member);
  const leaving = member.metadata.deletionTimestamp;
  if (leaving) return { health: "waiting", state: "Leaving", message: "it is leaving the fleet", since: leaving };
  const [from, until] = heardBetween(member, viewpoint);
  if (viewpoint.nowMs < from) {
    const message = `its agent's last heartbeat is dated ${agent?.lastReceivedHeartbeat}, which lies ahead: check its clock`;
    return { health: "unknown", state: "Offline", message };
  }
  if (viewpoint.nowMs >= until) {
    const since = agent?.lastReceivedHeartbeat;
    return { health: "unknown", state: "Offline", message: `its agent was last heard from at ${since}`, since };
  }
  const doubt = clockDoubt(agent?.lastReceivedHeartbeat ?? "", viewpoint);
  if (doubt) return { health: "unknown", state: "Unknown", message: doubt };
  for (const condition of [...(agent?.conditions ?? []), ...member.status.conditions]) {
    const state = condition.status === "False" && UNWELL.get(condition.type);
    if (state) {
      const since = condition.lastTransitionTime ?? undefined;
      return { health: "unknown", state, message: condition.message || condition.reason || undefined, since };
    }
  }
  return undefined;
}
