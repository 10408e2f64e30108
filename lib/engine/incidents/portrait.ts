// What an incident says of its cause as it stands now: how grave, where, and with which revision. Pure.
import { sortBy } from "../../core/values.ts";
import { cutText } from "../../core/words.ts";
import { MAX_TEXT_LENGTH, type Subject, subjectKey } from "../journal/entry.ts";
import type { Incident, Severity } from "./incident.ts";
import { BLINDNESS, isCluster, isUrgent, type Outbreak, type Share, type Survey } from "./outbreaks.ts";
import { commandFor, headlineOf, oneLine } from "./wording.ts";

/** An incident with its lists must fit in one item of the store, and in one message to SNS. */
const MAX_CLUSTER_CHARACTERS = 64_000;
const MAX_OBJECTS = 50;
const MAX_REVISIONS = 10;
const MAX_LABELS = 10;

type Labels = Readonly<Record<string, string>>;

export interface Portrait
  extends Pick<
    Incident,
    | "severity"
    | "command"
    | "cause"
    | "clusters"
    | "clusterCount"
    | "objects"
    | "sources"
    | "labels"
    | "revisions"
    | "lastGoodRevision"
  > {
  /** `40 of 60 clusters cannot apply apps/web` */
  readonly headline: string;
}

/** How many clusters each of its objects reaches. A cluster's own cause is measured against all clusters. */
function reachesOf({ shares }: Outbreak, { clusters }: Survey): number[] {
  return [...new Set(shares.map(({ object }) => (isCluster(object) ? clusters.size : (object.facts.reach ?? 0))))];
}

function severityOf(outbreak: Outbreak, survey: Survey): Severity {
  if (!isUrgent(outbreak)) return "warning";
  const { key, shares, clusters } = outbreak;
  const isOwn = shares.some((share) => share.clusters.length === 0);
  const isWide = clusters.length >= 2 && reachesOf(outbreak, survey).some((reach) => clusters.length * 10 >= reach);
  return key === BLINDNESS || isOwn || isWide ? "critical" : "warning";
}

function common([first = {}, ...others]: readonly Labels[]): [string, string][] {
  return Object.entries(first).filter(([key, value]) => others.every((labels) => labels[key] === value));
}

/** Only labels that set its clusters apart: no cluster that is well has them. One cluster is told by its name. */
function sharedLabels({ clusters, shares }: Outbreak, survey: Survey): Labels {
  if (clusters.length < 2) return {};
  const labelsOf = (ids: readonly string[]): Labels[] =>
    ids.map((id) => survey.clusters.get(id)?.facts.clusterLabels).filter((labels) => labels !== undefined);
  const known = labelsOf(clusters);
  if (known.length < clusters.length) return Object.fromEntries(common(shares.map(({ fault }) => fault.labels ?? {})));
  const well = labelsOf([...survey.clusters.keys()].filter((id) => !survey.unwell.has(id)));
  const telling = common(known).filter(([key, value]) => !well.some((labels) => labels[key] === value));
  return Object.fromEntries(sortBy(telling, ([key]) => key).slice(0, MAX_LABELS));
}

/** A commit that was good for one bundle is no way back if it never ran for the rest of the repo. */
function lastGoodOf({ fault: { lastGood }, parents: [parent] }: Share): string | undefined {
  const release = parent?.facts.release;
  return lastGood && release?.unproven === lastGood ? release.lastGood : lastGood;
}

function revisionsOf({ shares }: Outbreak): Pick<Portrait, "revisions" | "lastGoodRevision"> {
  const revisions = shares.flatMap(({ fault }) => fault.revision ?? []);
  const lastGood = new Set(shares.flatMap((share) => lastGoodOf(share) ?? []));
  return {
    revisions: [...new Set(revisions)].sort().slice(0, MAX_REVISIONS),
    // Of several sources, no one revision is the way back.
    lastGoodRevision: lastGood.size === 1 ? [...lastGood][0] : undefined,
  };
}

/** Each once, in the order given. */
export function someObjects(objects: readonly Subject[]): Subject[] {
  return [...new Map(objects.map((object) => [subjectKey(object), object])).values()].slice(0, MAX_OBJECTS);
}

function someClusters(clusters: readonly string[]): string[] {
  let characters = 0;
  return clusters
    .map((id) => cutText(id, MAX_TEXT_LENGTH))
    .filter((id) => {
      characters += id.length + 3;
      return characters <= MAX_CLUSTER_CHARACTERS;
    });
}

function describeOutbreak(outbreak: Outbreak, survey: Survey): Portrait {
  const { key, health, state, message, shares, clusters } = outbreak;
  const isExample = shares.some(({ fault }) => fault.varies || fault.message !== message);
  return {
    severity: severityOf(outbreak, survey),
    headline: headlineOf(outbreak, Math.max(clusters.length, ...reachesOf(outbreak, survey))),
    command: commandFor(outbreak),
    cause: { key, health, state, message: cutText(oneLine(message), MAX_TEXT_LENGTH), ...(isExample && { isExample }) },
    clusters: someClusters(clusters),
    clusterCount: clusters.length,
    objects: someObjects(shares.map(({ object }) => object.subject)),
    sources: someObjects(shares.flatMap(({ parents }) => parents.map(({ subject }) => subject))),
    labels: sharedLabels(outbreak, survey),
    ...revisionsOf(outbreak),
  };
}

/** An outbreak is looked at every second, and replaced only when something has changed. */
const portraits = new WeakMap<Outbreak, Portrait>();

export function portraitOf(outbreak: Outbreak, survey: Survey): Portrait {
  const portrait = portraits.get(outbreak) ?? describeOutbreak(outbreak, survey);
  portraits.set(outbreak, portrait);
  return portrait;
}
