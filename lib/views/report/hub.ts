// One hub's part of the page. Its sections come from the judges, so a further system needs no change here.
import { basename } from "node:path";
import { lastName } from "../../core/causes.ts";
import { HEALTHS, worstFirst } from "../../core/health.ts";
import { groupKindOf, groupOf, type Kind, pathOf } from "../../core/objects.ts";
import { judgesOf } from "../../core/system.ts";
import { groupBy, timestamp } from "../../core/values.ts";
import { type Counts, countKey } from "../../core/verdict.ts";
import { counted, inWords, someOf } from "../../core/words.ts";
import type { IncidentWithTimeline } from "../incidents/timeline.ts";
import { type Assessment, lagOf, poolsOf } from "../status/assessment.ts";
import { type CauseGroup, groupByCause } from "../status/by-cause.ts";
import type { Survey } from "../status/survey.ts";
import { together } from "../truth/coverage.ts";
import type { Question } from "../truth/question.ts";
import type { Card, Deck, Hub, Matrix, Tally, Trouble } from "./data.ts";
import { extrasFrom, readDetails } from "./extras.ts";
import { incidentCards } from "./incidents.ts";
import { asPairs, buildMatrix, type Extras } from "./matrix.ts";
import { inNaturalOrder } from "./order.ts";
import { Past } from "./past.ts";

export interface HubFindings
  extends Survey,
    Pick<Question, "systems" | "store" | "nowMs" | "inMemory" | "namespace">,
    Pick<Hub, "timeFrom"> {
  readonly title: string;
}

/** `GitRepos`, `NetworkPolicies` */
function pluralOf({ kind, plural }: Kind): string {
  return [...plural].map((letter, at) => (kind[at]?.toLowerCase() === letter ? kind[at] : letter)).join("");
}

function talliesOf(counts: Counts): Tally[] {
  return Object.entries(counts)
    .filter(([noun, total]) => total > 0 && countKey(noun, "ready") in counts)
    .map(([noun, total]) => ({
      noun,
      total,
      shares: HEALTHS.map((health) => [health, counts[countKey(noun, health)] ?? 0] as const).filter(([, n]) => n > 0),
    }));
}

function cardOf(item: Assessment, extras: Extras): Card {
  const { health, state, message, since, revision, causes, counts, stages, toldBy } = item;
  return {
    id: pathOf(item),
    standing: { health, state, message, since, revision, causes },
    isTold: toldBy && true,
    tallies: talliesOf(counts),
    stages,
    lag: lagOf(item, item.newestVersion),
    pools: item.nodePools && poolsOf(item),
    ...extras(item),
  };
}

function troubleOf({ health, state, message, since, commits, causes, ...group }: CauseGroup): Trouble {
  const { clusters, bundles, objects, subjects, labels, latestSince, variants } = group;
  const [count, noun] = clusters.length > 0 ? [clusters.length, "cluster"] : [objects.length, "object"];
  const things = subjects.length > 0 ? subjects : bundles.map(lastName);
  const isOfClusters = new Set(clusters.map(lastName));
  return {
    health,
    state,
    // A state alone, such as NotApproved, does not say what it is the state of.
    message: message || (things.length > 0 ? `${someOf(things, 2)}: ${inWords(state)}` : inWords(state)),
    since,
    latestSince,
    symptom: group.symptom,
    variants: variants?.map(({ message, causes, since, clusters, objects }) => ({
      message,
      causes,
      since,
      members: clusters.length > 0 ? clusters : objects,
    })),
    revision: commits.join(", ") || undefined,
    causes,
    subject: counted(count, noun),
    members: clusters,
    bundles,
    // A cluster's own cause has that cluster as its object too.
    objects: objects.filter((object) => !isOfClusters.has(lastName(object))),
    labels: asPairs(labels),
  };
}

/** A cluster's ID means something only within one API group. */
function matricesOf({ assessments, systems }: HubFindings, extras: Extras): Matrix[] {
  const byGroup = groupBy(assessments, ({ apiVersion }) => groupOf(apiVersion));
  const judges = systems.flatMap(judgesOf);
  return [...groupBy(judges, ({ kind }) => kind.group)].flatMap(([group, own]) => {
    const matrix = buildMatrix(byGroup.get(group) ?? [], extras);
    const kind = own.find(({ isCluster }) => isCluster)?.kind;
    const title = kind ? pluralOf(kind) : `Clusters of ${matrix.noun}s`;
    return matrix.rows.length > 0 ? { ...matrix, key: `clusters.${group}`, group, title } : [];
  });
}

function decksOf({ assessments, systems }: HubFindings, extras: Extras): Deck[] {
  const byKind = groupBy(assessments, ({ apiVersion, kind }) => groupKindOf({ group: groupOf(apiVersion), kind }));
  return systems.flatMap(judgesOf).flatMap(({ kind, isCluster }) => {
    const key = groupKindOf(kind);
    const cards = isCluster ? undefined : byKind.get(key)?.map((item) => cardOf(item, extras));
    return cards ? { key, group: kind.group, title: pluralOf(kind), cards } : [];
  });
}

/** A page is passed on, and the folders of whoever made it are nobody's business. */
function withoutFolders(title: string): string {
  return title.replace(/[^,]*[^, ]/g, (path) => path.replace(/\S.*/, (name) => basename(name) || name));
}

export function hubOf(findings: HubFindings, extras: Extras, incidents?: readonly IncidentWithTimeline[]): Hub {
  const isDump = findings.inMemory ?? false;
  const sorted = { ...findings, assessments: worstFirst(inNaturalOrder(findings.assessments, pathOf)) };
  return {
    name: isDump ? withoutFolders(findings.title) : findings.title,
    isDump,
    time: timestamp(findings.nowMs),
    timeFrom: findings.timeFrom,
    complete: findings.complete,
    warnings: [...new Set(findings.warnings)],
    troubles: groupByCause(findings.assessments).map(troubleOf),
    matrices: matricesOf(findings, extras),
    decks: decksOf(sorted, extras),
    incidents: incidents && incidentCards(incidents),
  };
}

/** For a page that is made once. */
export async function hubPage(findings: HubFindings): Promise<Hub> {
  const { store, nowMs, namespace } = findings;
  const past = store && new Past(store, namespace);
  await past?.refresh(nowMs);
  const extras = extrasFrom(await readDetails(findings, store), past, nowMs);
  return hubOf({ ...findings, ...together(findings, ...(past ? [past.coverage] : [])) }, extras, past?.incidents);
}
