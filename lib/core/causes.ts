// One cause, told once.
import { worstFirst } from "./health.ts";
import { groupBy, upsert } from "./values.ts";
import type { Cause, Standing, Variant } from "./verdict.ts";
import { counted } from "./words.ts";

const MASK = "#";
/** Kubernetes makes the random ends of names from these, which leave out vowels and look-alikes. */
const RANDOM = "[bcdfghjklmnpqrstvwxz2456789]";
const NUMBER = String.raw`\d+(?:\.\d+)?`;

/**
 * In this order. So that the time is linear in the text's length, each pattern is bounded, or cannot begin inside a
 * stretch that it has failed on.
 */
const VARYING: readonly RegExp[] = [
  // A time, in RFC 3339 or as Go prints it, and the names of days and months before one.
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d(?: [A-Z]{3,5}\b)?)?/g,
  /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b(?=,? {1,2}(?:\d|[A-Z][a-z]{2} {1,2}\d))/g,
  // A uid.
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi,
  // An IPv4 address, an IPv6 address in brackets, then a bare one or a MAC address.
  /\b\d{1,3}(?:\.\d{1,3}){3}\b/g,
  /\[[\da-f]{0,4}:[\da-f:]{1,38}\]/gi,
  /(?<![\w:])(?=[\da-f:]{0,34}::|(?:[\da-f]{1,4}:){5})(?:[\da-f]{0,4}:){2,7}[\da-f]{0,4}(?!\w)/gi,
  // The end of a generated name, such as a pod's.
  new RegExp(`(?<=[a-z\\d]-)(?:${RANDOM}{6,10}-)?${RANDOM}{5,10}(?![a-z\\d])`, "g"),
  // A hash: a word of hexadecimal digits. A short one must hold a figure, or it could be a word such as "defaced".
  /(?<![a-z\d])(?:0x[\da-f]+|[\da-f]{8,}|(?=[a-f]{0,6}\d)[\da-f]{7})(?![a-z\d])/gi,
];

/** A duration such as 1m30s, or any other number. */
const QUANTITY = new RegExp(`(?:${NUMBER}(?:[nµum]?s|[mhd])(?![a-z]))+|${NUMBER}`, "g");

const HTTP_REASON =
  "Bad|Unauthori[sz]ed|Payment|Forbidden|Not |Method|Proxy|Request|Conflict|Gone|Precondition|Payload|Unsupported|Unprocessable|Too |Internal|Service|Gateway|Moved|Found|Temporary|Permanent";
/** Numbers that tell one fault from another. */
const TELLING = new RegExp(
  [
    // A status code or an exit code, by the words before it, by those after it, or as a clause of its own.
    String.raw`(?:code|status|http(?:/[\d.]{1,3})?|error|errno|signal|response|returned|responded with|got|exit(?:ed)?(?: with)?)[\\"':=( ]{1,6}-?\d{1,4}(?![\w/]|\.\d)`,
    String.raw`\b[1-5]\d\d[ :(]{1,2}(?:${HTTP_REASON})`,
    String.raw`(?:: |\()[45]\d\d(?=$|[,;:)])`,
    // A resource's name, in quotes, after a common kind, or as in `deployment.apps shop/api-v2`.
    String.raw`(?<=\b(?:deployment|statefulset|daemonset|service|configmap|secret|ingress)(?:\.apps)? )[a-z][\w.#-]{0,252}(?![\w.#/-])`,
    String.raw`(?<=[a-z] \\?")[a-z][\w.#/-]{0,316}(?=\\?")`,
    String.raw`(?<=[a-z\d] )[a-z][a-z\d#-]{0,62}/[a-z][\w.#-]{0,252}(?![\w.#/-]|:\w)`,
  ].join("|"),
  "gi",
);

function withoutQuantities(text: string): string {
  let result = "";
  let copied = 0;
  for (const { 0: kept, index } of text.matchAll(TELLING)) {
    result += text.slice(copied, index).replace(QUANTITY, MASK) + kept;
    copied = index + kept.length;
  }
  return result + text.slice(copied).replace(QUANTITY, MASK);
}

const WORD_CHARACTER = /[a-z\d]/i;

/** Only where it stands as a whole: a cluster named `web` is not in `webhook`. */
function withoutName(text: string, name: string): string {
  if (!name) return text;
  const isInWord = (at: number): boolean => WORD_CHARACTER.test(text[at] ?? "");
  return text.replaceAll(name, (_, at: number) => (isInWord(at - 1) || isInWord(at + name.length) ? name : MASK));
}

/** What is left of a resource's name. Its digits stay: `api-v1` is not `api-v2`. */
function maskedName(text: string, ownNames: readonly string[]): string {
  // The longest first, since one name may hold another.
  const nameless = ownNames.toSorted((a, b) => b.length - a.length).reduce(withoutName, text);
  return VARYING.reduce((rest, pattern) => rest.replace(pattern, MASK), nameless);
}

/** The text without what differs from one occurrence of a fault to the next. Status codes and exit codes stay. */
export function masked(text: string, ...ownNames: readonly string[]): string {
  return text && withoutQuantities(maskedName(text, ownNames));
}

/** Equal for standings that are one cause. `ownNames` are those of the cluster, or whatever else they differ by. */
export function causeKey(
  { health, state, message = "", fault, causes = [] }: Standing,
  ...ownNames: readonly string[]
): string {
  // The subject of a group, such as `3 pods`, holds a count and no name.
  const subjectOf = ({ subject, members = [] }: Cause): string =>
    members.length > 1 ? masked(subject) : maskedName(subject, ownNames);
  const inner = causes.map((cause) => `${subjectOf(cause)}\n${causeKey(cause, ...ownNames)}`);
  const words = fault ? [maskedName(fault, ownNames)] : [state, masked(message, ...ownNames)];
  return [health, ...words, ...[...new Set(inner)].sort(), ""].join("\n");
}

/**
 * The standings that are one cause, in the order given. Those with the same words stay together even where the words
 * hold the name of one of them, as a fault of the cluster `web` and of others may all speak of the bundle `web`.
 */
export function groupAlike<T extends Standing>(standings: readonly T[], ownNamesOf: (standing: T) => string[]): T[][] {
  const keys = new Map<string, string>();
  const keyOf = (standing: T): string =>
    upsert(keys, causeKey(standing), () => causeKey(standing, ...ownNamesOf(standing)));
  return [...groupBy(standings, keyOf).values()];
}

/** The name in `namespace/name`. */
export function lastName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function earliest(times: Iterable<string | undefined>): string | undefined {
  let first: string | undefined;
  for (const time of times)
    if (time && time !== first && (!first || Date.parse(time) < Date.parse(first))) first = time;
  return first;
}

/** The latest of these times, if it is not also the earliest. */
export function latestIfLater(times: readonly (string | undefined)[]): string | undefined {
  const first = earliest(times);
  const last = [...new Set(times)].reduce((a, b) => (Date.parse(b ?? "") > Date.parse(a ?? "") ? b : a), first);
  return last === first ? undefined : last;
}

function exactWords({ message = "", causes = [] }: Standing): string {
  return [message, ...causes.map((cause) => `${cause.subject}\n${exactWords(cause)}`).sort()].join("\n");
}

/** The standings of one cause, by their very words. Undefined if all have the same. */
export function byVariant<T extends Standing>(same: readonly T[]): T[][] | undefined {
  const byWords = groupBy(same, exactWords);
  return byWords.size > 1 ? [...byWords.values()] : undefined;
}

/** Each text among standings that are one cause, with those that have it. Undefined if all have the same. */
export function variantsOf<T extends Standing>(
  same: readonly T[],
  memberOf: (standing: T) => string,
): Variant[] | undefined {
  return byVariant(same)?.map((own) => {
    const { message, causes } = own[0] as T;
    return {
      message,
      causes,
      members: [...new Set(own.map(memberOf))],
      since: earliest(own.map(({ since }) => since)),
    };
  });
}

/** A group is a symptom, or deliberate, only if each of its members is. */
export function sharedFlags(same: readonly Standing[]): Pick<Standing, "symptom" | "deliberate"> {
  return {
    ...(same.every(({ symptom }) => symptom) && { symptom: true }),
    ...(same.every(({ deliberate }) => deliberate) && { deliberate: true }),
  };
}

/** Makes one cause, such as `412 clusters`, of those that are the same but for their subject. */
export function grouped(
  noun: string,
  causes: readonly (Cause & { readonly displayName?: string | undefined })[],
): Cause[] {
  const alike = groupAlike(causes, ({ subject, displayName = "" }) => [lastName(subject), displayName]);
  return worstFirst(
    alike.map((same): Cause => {
      const members = same.map(({ subject }) => subject);
      const subject = members.length > 1 ? counted(members.length, noun) : `${noun} ${members[0]}`;
      const revisions = [...new Set(same.flatMap(({ revision }) => revision ?? []))];
      const times = same.map(({ since }) => since);
      const { health, state, message, fault, causes } = same[0] as Cause;
      return {
        health,
        state,
        message,
        fault,
        causes,
        subject,
        members,
        since: earliest(times),
        latestSince: latestIfLater(times),
        revision: revisions.join(", ") || undefined,
        variants: variantsOf(same, ({ subject }) => subject),
        ...sharedFlags(same),
      };
    }),
  );
}
