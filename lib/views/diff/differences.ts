// What `diff` prints.

import { InvalidObject } from "../../core/errors.ts";
import { type Fields, type KubeObject, keyOf, type Ref, refOf, sameKind } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import type { Quirk } from "../../core/upstream.ts";
import { isFields, sortBy } from "../../core/values.ts";
import { failedWith } from "../../engine/ports.ts";
import type { Subject } from "../truth/truth.ts";
import { compare, type Difference, differs } from "./compare.ts";

export interface MarkedDifference extends Difference {
  /** The known habit of the upstream controller that explains it. */
  readonly quirk?: Quirk | undefined;
}

export interface Disagreement extends Ref {
  readonly apiVersion: string;
  readonly differences: readonly MarkedDifference[];
}

const HIDDEN = "(holds the value of a Secret)";

/** When something was noticed depends on who was looking, so these never differ. */
const CLOCK_FIELDS = new Set([
  "lastTransitionTime",
  "lastUpdateTime",
  "startedTime",
  "completionTime",
  "startTime",
  "endTime",
]);
const CLOCK_AND_MESSAGE_FIELDS = new Set([...CLOCK_FIELDS, "message"]);

function ignoredBy({ upstream }: System): ReadonlySet<string> {
  return upstream?.freeMessages ? CLOCK_AND_MESSAGE_FIELDS : CLOCK_FIELDS;
}

function differencesBetween(stored: Fields, actual: Fields, system: System): Difference[] {
  return [...compare(stored, actual, "status", ignoredBy(system))];
}

/** The true status, but for what the inputs cannot tell. */
async function knowableStatus({ system, stored, actual, reader, storedReader }: Subject): Promise<Fields> {
  const status = statusOf(actual);
  const knowable = system.upstream?.knowable?.({ actual, reader, storedReader, stored: statusOf(stored), status });
  return (await knowable?.catch(ignoreUnreadable)) ?? status;
}

/** Whether a difference is more than the stock controller's own wording of the truth. */
export function isStale({ quirk }: MarkedDifference): boolean {
  return !quirk || quirk.isStale === true;
}

/** The fields right below `status` whose stored value is not the true one, nor the stock controller's wording of it. */
export async function staleFieldsOf(subject: Subject, countsQuirks = false): Promise<string[]> {
  const { system, stored, actual } = subject;
  if (stored.status === actual.status) return [];
  const [was, is] = [statusOf(stored), await knowableStatus(subject)];
  const fields = [...Object.keys(is), ...Object.keys(was).filter((field) => !Object.hasOwn(is, field))];
  const differing = fields.filter((field) => differs(was[field], is[field], field, ignoredBy(system)));
  if (countsQuirks || !system.upstream?.quirks || differing.length === 0) return differing;
  const stale = (await markQuirks(subject, is, differencesBetween(was, is, system))).filter(isStale);
  const isAtOrBelow = overlapping(stale);
  return differing.filter((field) => isAtOrBelow(`status.${field}`));
}

function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/[.[]/g)].map(({ index }) => path.slice(0, index));
}

/** Tells whether any of the differences lies at, below or above a path. */
function overlapping(differences: readonly Difference[]): (path: string) => boolean {
  const atOrBelow = new Set(differences.flatMap(({ path }) => [path, ...ancestorsOf(path)]));
  const replaced = new Set(differences.filter(({ reordered }) => !reordered).map(({ path }) => path));
  return (path) => atOrBelow.has(path) || ancestorsOf(path).some((ancestor) => replaced.has(ancestor));
}

function statusOf({ status }: KubeObject): Fields {
  return isFields(status) ? status : {};
}

/** What a malformed or forbidden child keeps from being worked out explains nothing. */
function ignoreUnreadable(error: unknown): undefined {
  if (!(error instanceof InvalidObject || failedWith(error, "Forbidden"))) throw error;
}

/** Imitates one quirk after another on the true status. A difference that goes away is that quirk's doing. */
async function markQuirks(
  subject: Subject,
  truth: Fields,
  differences: readonly Difference[],
): Promise<MarkedDifference[]> {
  const { system, kind, actual, reader, storedReader } = subject;
  const stored = statusOf(subject.stored);
  let marked: MarkedDifference[] = [...differences];
  let status = truth;
  for (const { quirk, kinds, imitate } of system.upstream?.quirks ?? []) {
    if (marked.every((item) => item.quirk)) break;
    if (!kinds.some((other) => sameKind(other, kind))) continue;
    const fields = await imitate({ actual, reader, storedReader, stored, status }).catch(ignoreUnreadable);
    if (!fields) continue;
    const imitated = { ...status, ...fields };
    const remains = overlapping(differencesBetween(stored, imitated, system));
    if (marked.every((item) => item.quirk || remains(item.path))) continue;
    status = imitated;
    marked = marked.map((item) => (item.quirk || remains(item.path) ? item : { ...item, quirk }));
  }
  return marked;
}

/** Takes the values from the redacted statuses. Where these agree, only secret values differ, and none is shown. */
function redacted(
  differences: readonly MarkedDifference[],
  stored: Fields,
  truth: Fields,
  system: System,
): MarkedDifference[] {
  const redact = system.upstream?.redact;
  if (!redact) return [...differences];
  const safe = new Map(differencesBetween(redact(stored), redact(truth), system).map((item) => [item.path, item]));
  return differences.map(({ path, quirk }) => ({
    ...(safe.get(path) ?? { path, stored: HIDDEN, actual: HIDDEN }),
    quirk,
  }));
}

/** Where an object's stored status is not the true one. No value of a Secret is in the result. */
export async function differencesOf(subject: Subject): Promise<MarkedDifference[]> {
  const { system, actual } = subject;
  if (subject.stored.status === actual.status) return [];
  const [stored, truth] = [statusOf(subject.stored), await knowableStatus(subject)];
  const differences = differencesBetween(stored, truth, system);
  return differences.length > 0 ? redacted(await markQuirks(subject, truth, differences), stored, truth, system) : [];
}

export async function findDisagreements(subjects: readonly Subject[]): Promise<Disagreement[]> {
  const found: Disagreement[] = [];
  for (const subject of subjects) {
    const differences = await differencesOf(subject);
    if (differences.length > 0)
      found.push({ ...refOf(subject.stored), apiVersion: subject.stored.apiVersion, differences });
  }
  return sortBy(found, keyOf);
}
