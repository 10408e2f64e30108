// From deployments to a verdict: what every Fleet kind's judge has in common.
import { earliest, grouped } from "../../../core/causes.ts";
import { HEALTHS, type Health, worstFirst, worstOf } from "../../../core/health.ts";
import { clockDoubt, type Viewpoint } from "../../../core/judge.ts";
import type { Kind, KubeObject } from "../../../core/objects.ts";
import { sortBy } from "../../../core/values.ts";
import type { Cause, Delivery, Standing } from "../../../core/verdict.ts";
import { counted } from "../../../core/words.ts";
import { isAhead, isSilent } from "../check-ins.ts";
import { STATES } from "../deployment.ts";
import type { ClusterEntry, Reported } from "../entries.ts";
import { DISPLAY_NAME } from "../kinds.ts";
import { storedCounts } from "../schemas.ts";

const READY: Standing = { health: "ready", state: "Ready" };

export const DELETION: Cause = {
  health: "waiting",
  subject: "deletion",
  state: "Deleting",
  message: "it is being deleted",
};

/** Whether the stored status counts any deployments or members. */
export function showsChildren({ status }: KubeObject): boolean {
  const counts = storedCounts.safeParse(status).data;
  return counts !== undefined && counts.summary.desiredReady + counts.clusterCount > 0;
}

export function notInFiles({ kind }: Kind, consequence: string): Cause {
  return {
    health: "unknown",
    subject: "files",
    state: "Unknown",
    message: `the files hold no ${kind}, so ${consequence}`,
  };
}

function offline(lastSeen: string, viewpoint: Viewpoint): Standing {
  const standing = { health: "unknown", state: "Offline" } as const;
  return isAhead(lastSeen, viewpoint)
    ? { ...standing, message: `its agent's last check-in is dated ${lastSeen}, in the future. Check its clock` }
    : { ...standing, message: `its agent was last seen at ${lastSeen}`, since: lastSeen };
}

function displayNameOf(cluster: ClusterEntry | undefined): string | undefined {
  const name = cluster?.labels[DISPLAY_NAME];
  return name && name !== cluster?.name ? name : undefined;
}

/** A downstream cluster, as far as it is known. */
export interface Site extends Pick<Delivery, "cluster" | "displayName" | "clusterLabels"> {
  /** What stands in for all its deployments' reports, if its agent has gone silent. */
  readonly silence: Standing | undefined;
}

export function siteOf(
  id: string,
  lastSeen: string | undefined,
  cluster: ClusterEntry | undefined,
  viewpoint: Viewpoint,
): Site {
  const doubt = lastSeen && clockDoubt(lastSeen, viewpoint);
  const unsure: Standing | undefined = doubt ? { health: "unknown", state: "Unknown", message: doubt } : undefined;
  const silence = isSilent(lastSeen, viewpoint) ? offline(lastSeen, viewpoint) : unsure;
  return { cluster: id, displayName: displayNameOf(cluster), clusterLabels: cluster?.labels, silence };
}

/** No commit or version brings these about, so they are not stamped with one. */
const NOT_OF_A_REVISION = new Set(["Offline", "Unmonitored", "Terminating", "Unknown"]);

export function deliveryOf(site: Site, standing: Standing, bundle?: string, deployment?: Reported): Delivery {
  const { health, state, message, causes, symptom, deliberate } = standing;
  const isReported = standing === (deployment?.trouble ?? READY);
  return {
    health,
    state,
    message,
    since: (isReported ? deployment?.since : standing.since) || undefined,
    revision: NOT_OF_A_REVISION.has(state) ? undefined : deployment?.revision || undefined,
    causes,
    symptom: deployment && standing === site.silence ? true : symptom,
    deliberate,
    reported: (isReported && deployment?.reported) || undefined,
    cluster: site.cluster,
    displayName: site.displayName,
    clusterLabels: site.clusterLabels,
    bundle,
    resources: site.silence ? undefined : deployment?.counts,
  };
}

export function standingOf(site: Site, { trouble }: Reported): Standing {
  return site.silence ?? trouble ?? READY;
}

export function unready<T extends Standing>(standings: readonly T[]): T[] {
  return standings.filter(({ health }) => health !== "ready");
}

export function readyOf(standings: readonly Pick<Standing, "health">[], noun: string): string {
  const ready = standings.filter(({ health }) => health === "ready").length;
  return `${ready} of ${counted(standings.length, noun)} ready`;
}

export function worseOf(a: Health | undefined, b: Health): Health {
  return a && HEALTHS.indexOf(a) < HEALTHS.indexOf(b) ? a : b;
}

/** Fleet's ranking decides among the least healthy. Alone it would put a crashing pod behind a pending update. */
function worstStateOf(standings: readonly Standing[]): string {
  const present = new Set(standings.map(({ state }) => state));
  return STATES.find((state) => present.has(state)) ?? [...present].sort()[0] ?? "Ready";
}

/** Symptoms give way to what may have caused them. */
function rootsOf<T extends Standing>(standings: T[]): T[] {
  const roots = standings.filter(({ symptom }) => !symptom);
  return roots.length > 0 ? roots : standings;
}

/** When the last of them became ready, if each tells. */
function readySince(standings: readonly Standing[]): string | undefined {
  let last: string | undefined;
  for (const { since } of standings) {
    if (!since) return undefined;
    if (since !== last && (!last || Date.parse(since) > Date.parse(last))) last = since;
  }
  return last;
}

/** Sums up an object. Its own trouble gives the state, unless a child is less healthy. */
export function overall(
  own: readonly Cause[],
  children: readonly Standing[],
  counts: string,
): Standing & { message: string } {
  const health = worseOf(worstOf(own), worstOf(children));
  const leading = own.find((cause) => cause === DELETION) ?? own.find((cause) => cause.health === health);
  const [told = leading] = leading ? [] : worstFirst(own);
  const message = told ? `${told.message || `${told.subject} is ${told.state}`}; ${counts}` : counts;
  if (leading) return { health, state: leading.state, message, since: leading.since };
  const worst = rootsOf(children.filter((child) => child.health === health));
  const state = worstStateOf(worst);
  const times = worst.filter((child) => child.state === state).map(({ since }) => since);
  return { health, state, message, since: health === "ready" ? readySince(worst) : earliest(times) };
}

/** The unready ones as causes, equal ones told once. A brief viewpoint gets only the worst. */
export function causesOf<T extends Standing & Pick<Delivery, "displayName">>(
  noun: string,
  standings: readonly T[],
  subjectOf: (standing: T) => string,
  { brief }: Viewpoint,
): Cause[] {
  const health = worstOf(standings);
  const all = brief ? rootsOf(unready(standings).filter((one) => one.health === health)) : unready(standings);
  const state = brief && worstStateOf(all);
  const first = (): T[] => {
    const worst = all.filter((standing) => standing.state === state);
    return worst.length > 0 ? [worst.reduce((a, b) => (subjectOf(b) < subjectOf(a) ? b : a))] : [];
  };
  const causes = (brief ? first() : sortBy(all, subjectOf)).map((standing) => {
    const { health, state, message, since, revision, causes, symptom, deliberate, displayName } = standing;
    const subject = subjectOf(standing);
    return { health, state, message, since, revision, causes, symptom, deliberate, displayName, subject };
  });
  const displayNames = new Map(causes.map(({ subject, displayName }) => [subject, displayName]));
  return grouped(noun, causes).map((cause) => {
    const displayName = noun === "cluster" && cause.members?.length === 1 && displayNames.get(cause.members[0] ?? "");
    return displayName ? { ...cause, subject: `${cause.subject} (${displayName})` } : cause;
  });
}
