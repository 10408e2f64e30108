// The words of an incident, for someone who has just been woken: what is broken and how widely, why, and what to run.
import prettyMs from "pretty-ms";
import { lastName } from "../../core/causes.ts";
import { describe, groupKindOf } from "../../core/objects.ts";
import { counted, cutText, revisionWords, shellWord, shortRevision, someOf } from "../../core/words.ts";
import type { Subject } from "../journal/entry.ts";
import type { Incident, Notice } from "./incident.ts";
import { BLINDNESS, isCluster, type Outbreak, type Share } from "./outbreaks.ts";

const MAX_HEADLINE_LENGTH = 300;
const MAX_SUMMARY_LENGTH = 700;

/** Without line breaks, control characters, half characters, and the marks that reverse the direction of text. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}]+/gu, " ").trim();
}

/** `apps/web` for the Bundle `apps-web` of the GitRepo `apps`. */
function deliveredName({ object: { subject }, parents: [parent] }: Share): string {
  const source = parent?.subject.name;
  if (!source || source === subject.name) return subject.name;
  return `${source}/${subject.name.startsWith(`${source}-`) ? subject.name.slice(source.length + 1) : subject.name}`;
}

/** For one, and for several. */
type Verb = readonly [string, string];

function deliveryVerb({ health, state }: Outbreak): Verb {
  if (health === "failed")
    return /appl(y|ied)/i.test(state) ? ["cannot apply", "cannot apply"] : ["fails to run", "fail to run"];
  if (health === "drifted") return ["has drifted from", "have drifted from"];
  return health === "waiting"
    ? ["is stuck waiting for", "are stuck waiting for"]
    : ["is not reporting on", "are not reporting on"];
}

function ownVerb({ health, state }: Outbreak): Verb {
  if (state === "Offline") return ["has been silent", "have been silent"];
  if (health === "failed") return ["has been failing", "have been failing"];
  if (health === "drifted") return ["has had drift", "have had drift"];
  return health === "waiting"
    ? ["has been stuck", "have been stuck"]
    : ["has been in an unknown state", "have been in an unknown state"];
}

/** `reach` is the number of clusters that could have had it. */
export function headlineOf(outbreak: Outbreak, reach: number): string {
  const { key, shares, clusters } = outbreak;
  if (key === BLINDNESS) return "Rollcall has been unable to see the hub";
  const delivered = shares.filter((share) => share.clusters.length > 0 && !isCluster(share.object));
  const names = (list: string[]): string => someOf([...new Set(list)], 2);
  const subjects = clusters.length > 0 ? clusters : [...new Set(shares.map(({ object }) => describe(object.subject)))];
  const [only] = subjects.length === 1 ? subjects : [];
  const spread = only
    ? `Cluster ${lastName(only)}${reach > 1 ? ` (1 of ${reach})` : ""}`
    : `${clusters.length} of ${reach} clusters`;
  const who = clusters.length > 0 ? spread : names([...subjects]);
  const verb = (delivered.length > 0 ? deliveryVerb : ownVerb)(outbreak)[only ? 0 : 1];
  return cutText(oneLine(`${who} ${verb} ${names(delivered.map(deliveredName))}`), MAX_HEADLINE_LENGTH);
}

/** The narrowest `status` that shows all of the cause. A kind has its group, since a hub may have two of one name. */
export function commandFor({ key, shares }: Outbreak): string {
  if (key === BLINDNESS) return "rollcall doctor";
  const only = (objects: readonly (Share["object"] | undefined)[]): Subject | undefined =>
    new Set(objects).size === 1 ? objects[0]?.subject : undefined;
  const subject = only(shares.map(({ object }) => object)) ?? only(shares.map(({ parents }) => parents[0]));
  if (!subject) return "rollcall status -A --by cause";
  const namespace = subject.namespace ? ` -n ${shellWord(subject.namespace)}` : "";
  return oneLine(`rollcall status ${shellWord(`${groupKindOf(subject).toLowerCase()}/${subject.name}`)}${namespace}`);
}

/** `03:12 UTC`, with its date if that is not the reader's. */
function clockTime(time: string, toldAt: string): string {
  const date = time.slice(0, 10);
  return `${date === toldAt.slice(0, 10) ? "" : `${date} `}${time.slice(11, 16)} UTC`;
}

type Circumstances = Pick<Incident, "began" | "labels" | "revisions" | "lastGoodRevision">;

function originWords({ revisions, lastGoodRevision }: Circumstances): string | undefined {
  if (revisions.length === 0) return undefined;
  const good = lastGoodRevision ? ` (last good ${shortRevision(lastGoodRevision)})` : "";
  return `on ${revisionWords(revisions)}${good}`;
}

/** `40 of 60 clusters cannot apply apps/web since 03:12 UTC, all env=prod, on commit 4be2a1d (last good 9f31c07)` */
export function summaryOf(headline: string, incident: Circumstances, toldAt: string): string {
  const pairs = Object.entries(incident.labels).map(([key, value]) => `${key}=${value}`);
  const parts = [
    `${headline} since ${clockTime(incident.began, toldAt)}`,
    pairs.length > 0 && `all ${pairs.slice(0, 3).join(" ")}`,
    originWords(incident),
  ];
  return cutText(oneLine(parts.filter(Boolean).join(", ")), MAX_SUMMARY_LENGTH);
}

export function durationWords(ms: number): string {
  return ms < 1_000 ? "0s" : prettyMs(ms, { unitCount: 2, secondsDecimalDigits: 0 });
}

/** From the cause's beginning to its end, or to `nowMs` while the incident is open. */
export function durationMsOf({ began, ended }: Pick<Incident, "began" | "ended">, nowMs: number): number {
  return Math.max(0, (ended ? Date.parse(ended) : nowMs) - Date.parse(began));
}

/** `peakSummary` is what was said of the incident at its widest. */
export function resolutionOf(peakSummary: string, incident: Incident): string {
  const peak = incident.peakClusters > 0 ? `, at its peak ${counted(incident.peakClusters, "cluster")}` : "";
  const outcome = incident.silenced ? "Silenced, not mended," : "Resolved";
  return `${outcome} after ${durationWords(durationMsOf(incident, 0))}${peak}. It was: ${peakSummary}`;
}

export function timelineCommand(id: string): string {
  return `rollcall incidents ${id}`;
}

/** `ErrApplied: the webhook denied the request` */
export function errorOf({ cause: { state, message, isExample } }: Pick<Incident, "cause">): string {
  return message ? `${state}${isExample ? ", for example" : ""}: ${message}` : state;
}

export function messageOf(incident: Pick<Incident, "summary" | "cause" | "command">): string {
  return [incident.summary, errorOf(incident), `Next: ${incident.command}`].join("\n");
}

/** The word that a message starts with. */
export function labelOf({ event, incident: { severity, silenced } }: Notice): string {
  if (event === "resolved") return silenced ? "Silenced" : "Resolved";
  const grade = severity === "critical" ? "Critical" : "Warning";
  return event === "updated" ? `${grade}, growing` : grade;
}

/** The summary, led by its label. A resolution's has one already. */
export function leadOf(notice: Notice): string {
  const { summary } = notice.incident;
  return notice.event === "resolved" ? summary : `${labelOf(notice)}: ${summary}`;
}

/** `prod-1, prod-2 and 38 more`. Empty if the summary has named the only one. */
export function clusterWords({ clusters, clusterCount }: Incident): string {
  if (clusterCount < 2) return "";
  const named = clusters
    .map(lastName)
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .slice(0, 5)
    .join(", ");
  return oneLine(clusterCount > 5 ? `${named} and ${clusterCount - 5} more` : named);
}

/** The incident on the page that `rollcall serve` shows at `base`. */
export function linkTo(base: string, id: string): string {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/?$/, "/");
  url.hash = `incident=${id}`;
  return url.href;
}
