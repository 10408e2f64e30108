// One hub's part of the page. Its sections come from the judges, so a further system needs no change here.
import { lastName } from "../../core/causes.ts";
import { HEALTHS } from "../../core/health.ts";
import { groupKindOf, groupOf, type Kind, pathOf } from "../../core/objects.ts";
import { judgesOf } from "../../core/system.ts";
import { groupBy, timestamp } from "../../core/values.ts";
import { type Counts, countKey } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";
import { type Assessment, lagOf, poolsOf } from "../status/assessment.ts";
import { type CauseGroup, groupByCause } from "../status/by-cause.ts";
import type { Survey } from "../status/survey.ts";
import type { Question } from "../truth/question.ts";
import type { Card, Deck, Hub, Matrix, Tally, Trouble } from "./data.ts";
import { readExtras } from "./extras.ts";
import { asPairs, buildMatrix, type Extras } from "./matrix.ts";

export interface HubFindings
  extends Survey,
    Pick<Question, "systems" | "store" | "nowMs" | "inMemory">,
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
  const { clusters, bundles, objects, labels, latestSince, variants } = group;
  const [count, noun] = clusters.length > 0 ? [clusters.length, "cluster"] : [objects.length, "object"];
  const isOfClusters = new Set(clusters.map(lastName));
  return {
    health,
    state,
    message,
    since,
    latestSince,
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

export async function hubPage(findings: HubFindings): Promise<Hub> {
  const warnings = new Set(findings.warnings);
  const known = warnings.size;
  const extras = await readExtras(findings, findings.store, warnings);
  return {
    name: findings.title,
    isDump: findings.inMemory ?? false,
    time: timestamp(findings.nowMs),
    timeFrom: findings.timeFrom,
    complete: findings.complete && warnings.size === known,
    warnings: [...warnings],
    troubles: groupByCause(findings.assessments).map(troubleOf),
    matrices: matricesOf(findings, extras),
    decks: decksOf(findings, extras),
  };
}
