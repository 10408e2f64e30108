// Yield, don't fight: two controllers that disagree about a field would otherwise rewrite it for ever.
import { describe, type KubeObject, keyOf, type ManagedFieldsEntry, refOf } from "../../core/objects.ts";
import type { Update } from "../../core/plan.ts";
import { isFields, sortBy } from "../../core/values.ts";
import { digestOf } from "../digest.ts";
import type { LastWrite, TargetState } from "../state/state.ts";
import { FIELD_MANAGER, ownedValues } from "./owned.ts";

const MAX_CONTESTS = 3;
const CONTEST_WINDOW_MS = 10 * 60_000;
const YIELD_MS = 60 * 60_000;
/** A run writes thousands of bindings; the contested ones stay among the latest. */
const REMEMBERED_WRITES = 20;

export type Yielded = NonNullable<LastWrite["yielded"]>;

/** One that ends in more than two hours was made by a wrong clock. */
export function isInForce(yielded: Yielded | undefined, nowMs: number): yielded is Yielded {
  return yielded !== undefined && yielded.until > nowMs && yielded.until <= nowMs + 2 * YIELD_MS;
}

function writeKey(update: Update): string {
  const names = Object.keys({ ...update.fields, ...update.conditions });
  // A part may own different fields of one section in different passes; only like can be compared with like.
  return `${update.part} ${keyOf(refOf(update.object))} ${digestOf(`${update.section} ${names}`).slice(0, 6)}`;
}

function ownedDigest(object: KubeObject, update: Update): string {
  return digestOf(JSON.stringify(ownedValues(object, update)));
}

/** The server's time of our last change to the object. */
export function ourStamp(object: KubeObject): string {
  const ours = (object.metadata.managedFields ?? []).filter((entry) => entry.manager === FIELD_MANAGER);
  return sortBy(ours, (entry) => entry.time ?? "").at(-1)?.time ?? "";
}

/** The latest other manager of the section, preferring one that holds a field of ours. Removing a field leaves no trace. */
function rivalOf(object: KubeObject, update: Update): string {
  const fieldsOf = ({ fieldsV1 }: ManagedFieldsEntry): unknown =>
    update.section === "root" ? fieldsV1 : fieldsV1?.[`f:${update.section}`];
  const names = [...Object.keys(update.fields ?? {}), ...(update.conditions ? ["conditions"] : [])];
  const holdsOurs = (fields: unknown): boolean => isFields(fields) && names.some((name) => `f:${name}` in fields);
  const others = (object.metadata.managedFields ?? []).filter(
    (entry) => entry.manager !== FIELD_MANAGER && fieldsOf(entry),
  );
  const ranked = sortBy(
    others,
    (entry) => String(holdsOurs(fieldsOf(entry))),
    (entry) => entry.time ?? "",
  );
  return ranked.at(-1)?.manager ?? "an unnamed writer";
}

function remember(state: TargetState, key: string, write: LastWrite): void {
  const others = Object.entries(state.wrote ?? {}).filter(([other]) => other !== key);
  state.wrote = Object.fromEntries([...others.slice(1 - REMEMBERED_WRITES), [key, write]]);
}

/**
 * Call before writing `update` to `object`. Counts it if what we last wrote there has been replaced,
 * and says whether to leave the object alone.
 */
export function contest(state: TargetState, object: KubeObject, update: Update, nowMs: number): Yielded | undefined {
  const key = writeKey(update);
  const last = state.wrote?.[key];
  if (!last || last.uid !== (object.metadata.uid ?? "")) return undefined;
  if (isInForce(last.yielded, nowMs)) return last.yielded;

  // A later stamp than we remember is a write of our own whose record was lost.
  const replaced =
    last.digest !== undefined && ourStamp(object) <= last.stamp && last.digest !== ownedDigest(object, update);
  const contests = [
    ...last.contests.filter((at) => Math.abs(nowMs - at) < CONTEST_WINDOW_MS),
    ...(replaced ? [nowMs] : []),
  ];
  const yielded =
    contests.length >= MAX_CONTESTS
      ? {
          until: nowMs + YIELD_MS,
          manager: rivalOf(object, update),
          part: update.part,
          object: describe(refOf(object)),
        }
      : undefined;
  // Without a digest this replacement is not counted twice, and a write whose answer is lost is not counted at all.
  remember(state, key, { uid: last.uid, stamp: last.stamp, contests, yielded });
  return yielded;
}

/** Ends a yield, and forgets the contests that led to it. */
export function forgetContests(state: TargetState, update: Update): void {
  delete state.wrote?.[writeKey(update)];
}

export function recordWrite(state: TargetState, response: KubeObject, update: Update): void {
  if (update.uncontested) return;
  const key = writeKey(update);
  const uid = response.metadata.uid ?? "";
  const last = state.wrote?.[key];
  const contests = last?.uid === uid ? last.contests : [];
  remember(state, key, { uid, digest: ownedDigest(response, update), stamp: ourStamp(response), contests });
}
