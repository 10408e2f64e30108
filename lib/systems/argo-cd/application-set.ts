// An ApplicationSet is as healthy as its least healthy Application. Argo CD's own health for it ignores them.
import { earliest, grouped } from "../../core/causes.ts";
import { byCondition, deletion, isFalse, isTrue } from "../../core/findings.ts";
import { worstFirst, worstOf } from "../../core/health.ts";
import { isInView, type Viewpoint } from "../../core/judge.ts";
import { pathOf } from "../../core/objects.ts";
import { findCondition, type Seen } from "../../core/schema.ts";
import { groupBy } from "../../core/values.ts";
import { type Cause, type Delivery, tally, type Verdict } from "../../core/verdict.ts";
import { counted, someOf } from "../../core/words.ts";
import type { ApplicationSet } from "./kinds.ts";

/** What an ApplicationSet needs of one of its Applications. */
export interface Member {
  readonly name: string;
  readonly delivery: Delivery;
}

function ownCausesOf(
  { raw, status }: Seen<ApplicationSet>,
  members: readonly Member[],
  gap: string | undefined,
): Cause[] {
  const own = ({ health, state, message, since }: Verdict): Cause[] => [
    { subject: "ApplicationSet", health, state, message, since },
  ];
  const deleted = deletion(raw);
  if (deleted) return own(deleted);
  const error = findCondition(status.conditions, "ErrorOccurred");
  if (error && isTrue(error)) return own(byCondition("failed", error));
  const subject = "Applications";
  if (gap) return [{ subject, health: "unknown", state: "Unknown", message: gap }];
  const names = new Set(members.map(({ name }) => name));
  const absent = status.resources.map(({ name }) => name).filter((name) => !names.has(name));
  if (absent.length > 0) {
    return [
      {
        subject,
        health: "waiting",
        state: "Missing",
        message: `its status lists ${someOf(absent, 3)}, which cannot be found`,
      },
    ];
  }
  if (members.length === 0)
    return [{ subject, health: "waiting", state: "NoApplications", message: "it has generated no Application" }];
  const upToDate = findCondition(status.conditions, "ResourcesUpToDate");
  return upToDate && isFalse(upToDate) ? own(byCondition("waiting", upToDate)) : [];
}

/** Undefined if none of its Applications goes to the viewpoint's cluster. `gap` says why they are not known. */
export function applicationSetVerdict(
  set: Seen<ApplicationSet>,
  all: readonly Member[],
  gap: string | undefined,
  viewpoint: Viewpoint,
): Verdict | undefined {
  const members = all.filter(({ delivery }) => isInView(viewpoint, delivery.cluster));
  if (members.length === 0 && viewpoint.cluster !== undefined) return undefined;
  const ownCauses = ownCausesOf(set, all, gap);
  const clusters = groupBy(members, ({ delivery }) => delivery.cluster);
  // Where a cluster has several of its Applications, the cluster's name does not tell which one is meant.
  const isOneEach = clusters.size === members.length;
  const deliveries = members.map(({ name, delivery }) =>
    isOneEach ? delivery : { ...delivery, bundle: pathOf({ namespace: set.metadata.namespace, name }) },
  );
  const unready = members.filter(({ delivery }) => delivery.health !== "ready");
  const causes = grouped(
    isOneEach ? "cluster" : "Application",
    unready.map(({ name, delivery: { cluster, clusterLabels, ...standing } }) => ({
      ...standing,
      subject: isOneEach ? cluster : name,
      displayName: isOneEach ? name : cluster,
    })),
  );
  const counts = {
    ...tally("applications", deliveries),
    ...tally(
      "clusters",
      [...clusters.values()].map((own) => ({ health: worstOf(own.map(({ delivery }) => delivery)) })),
    ),
  };
  const isDeleted = Boolean(set.metadata.deletionTimestamp);
  const [worst] = isDeleted ? ownCauses : worstFirst([...ownCauses, ...causes]);
  const tallied = `${members.length - unready.length} of ${counted(members.length, "Application")} ready`;
  const revisions = new Set(deliveries.map(({ revision }) => revision));
  return {
    health: worst?.health ?? "ready",
    state: worst?.state ?? "Healthy",
    message: [members.length > 0 && tallied, ownCauses[0]?.message].filter(Boolean).join("; "),
    since: earliest(
      [...ownCauses, ...causes].filter(({ health }) => health === worst?.health).map(({ since }) => since),
    ),
    revision: revisions.size === 1 ? deliveries[0]?.revision : undefined,
    final: isDeleted || undefined,
    causes: worstFirst([...ownCauses, ...causes]),
    counts,
    deliveries,
    ownCauses,
  };
}
