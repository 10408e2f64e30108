// Finds conditions, phases and errors in a status of any shape. What has another shape than expected is passed over.
import type { Fields } from "../objects.ts";
import type { Condition } from "../schema.ts";
import { isFields } from "../values.ts";
import { wordsOf } from "./wording.ts";

export interface Field {
  /** Below `status`. */
  readonly path: string;
  readonly value: string;
}

export interface Phase extends Field {
  /** It speaks of the whole object, where others speak of one step or component. */
  readonly isOverall: boolean;
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** Some controllers write a generation as a string, and some keep a hash there. */
export function wholeNumberOf(value: unknown): number | undefined {
  const number = typeof value === "string" && /^\d{1,9}$/.test(value) ? Number(value) : value;
  return Number.isInteger(number) ? (number as number) : undefined;
}

function truthOf(value: unknown): string | undefined {
  const text = typeof value === "boolean" ? String(value) : textOf(value);
  return (
    { true: "True", false: "False", unknown: "Unknown" }[
      text?.match(/^(?:true|false|unknown)$/i)?.[0].toLowerCase() ?? ""
    ] ?? text
  );
}

function conditionOf(item: unknown, key?: string): Condition[] {
  const { type = key, status, reason, message, severity, observedGeneration, lastTransitionTime } = fieldsOf(item);
  if (typeof type !== "string" || !isFields(item)) return [];
  const time = textOf(lastTransitionTime);
  return [
    {
      type,
      status: truthOf(status),
      reason: textOf(reason),
      message: textOf(message),
      severity,
      observedGeneration: wholeNumberOf(observedGeneration),
      lastTransitionTime: time && !Number.isNaN(Date.parse(time)) ? time : undefined,
    },
  ];
}

/** From a list, or from a map by type. */
export function conditionsIn(holder: unknown): Condition[] {
  const { conditions } = fieldsOf(holder);
  if (Array.isArray(conditions)) return conditions.flatMap((item) => conditionOf(item));
  return Object.entries(fieldsOf(conditions)).flatMap(([key, item]) => conditionOf(item, key));
}

/** The conditions that tell of the present. A library may keep them in a struct of its own, named after them. */
export function currentConditions(status: Fields): Condition[] {
  const holder =
    "conditions" in status ? status : status[Object.keys(status).find((key) => /^condition/i.test(key)) ?? ""];
  const all = conditionsIn(holder);
  // Where a type comes again and all were true, the list is a log of states, and only its end still holds.
  const isLog = new Set(all.map(({ type }) => type)).size < all.length && all.every(({ status }) => status === "True");
  const last = all.at(-1);
  return isLog && last && all.slice(0, -1).some(({ type }) => type === last.type) && all.at(-2)?.type !== last.type
    ? [last]
    : all;
}

const PHASE_KEY = /\b(?:phase|state|status|health|result|compliant)$/;
const OVERALL_KEY = /^(?:(?:current|overall|printable|display|lifecycle|(?:[a-z]+ )?cluster|app|application) )?[a-z]+$/;
/** What is wanted or was, and not what is. */
const NOT_NOW = /^(?:desired|target|requested|previous|prev|next|expected)\b/;

/** Fields such as `phase`, `printableStatus` or `health.status`, with those of the whole object first. */
export function phasesIn(status: Fields, kind: string): Phase[] {
  const phases: Phase[] = [];
  for (const [key, value] of Object.entries(status)) {
    const words = wordsOf(key);
    if (NOT_NOW.test(words)) continue;
    const isPhase = PHASE_KEY.test(words);
    const isOverall = isPhase && (OVERALL_KEY.test(words) || key.toLowerCase().startsWith(kind.toLowerCase()));
    if (isPhase && typeof value === "string" && value) phases.push({ path: key, value, isOverall });
    if (!isFields(value) || /^last\b/.test(words)) continue;
    for (const inner of isPhase ? ["phase", "state", "status", "health"] : ["health"]) {
      const text = textOf(value[inner]);
      if (text) phases.push({ path: `${key}.${inner}`, value: text, isOverall });
    }
  }
  return phases.sort((a, b) => Number(b.isOverall) - Number(a.isOverall));
}

/** Lists and structs that tell of the past. */
const PAST =
  /\b(?:history|histories|last|previous|events?|transitions?|timestamps|records?|logs?|attempts|conditions)\b/;
const MAX_DEPTH = 5;

/** The phases of an object's components, however deep in its status they are listed. */
export function componentPhasesIn(status: Fields): Field[] {
  const found: Field[] = [];
  const visit = (value: unknown, path: string, depth: number): void => {
    if (depth > MAX_DEPTH) return;
    for (const [index, item] of Array.isArray(value) ? value.entries() : []) {
      if (isFields(item)) visit(item, `${path}[${index}]`, depth);
    }
    for (const [key, inner] of Object.entries(fieldsOf(value))) {
      const at = path ? `${path}.${key}` : key;
      if (typeof inner === "object" && !PAST.test(wordsOf(key))) visit(inner, at, depth + 1);
      else if (depth > 0 && typeof inner === "string" && /^(?:phase|state|status|health)$/.test(key)) {
        found.push({ path: at, value: inner });
      }
    }
  };
  visit(status, "", 0);
  return found;
}

/** A field such as `ready: true`. */
export function readyFlagIn(status: Fields): Field | undefined {
  const path = ["ready", "readyToUse", "healthy", "available"].find((key) =>
    /^(?:True|False)$/.test(truthOf(status[key]) ?? ""),
  );
  return path === undefined ? undefined : { path, value: String(status[path]).toLowerCase() };
}

const ERROR_KEY = /^(?:[a-z]+ )?(?:errors?|failure)(?: (?:message|msg|reason|description|details?))?$/;

/** A field such as `failureMessage` or `error.message` that is not empty. */
export function errorsIn(status: Fields): Field[] {
  return Object.entries(status).flatMap(([path, found]) => {
    if (!ERROR_KEY.test(wordsOf(path))) return [];
    const first: unknown = Array.isArray(found) ? found[0] : found;
    const value = textOf(first) ?? textOf(fieldsOf(first).message);
    return value && !/^(?:none|nil|null|<nil>|no errors?)$/i.test(value) ? [{ path, value }] : [];
  });
}

/** The words that an operator puts beside its phase. */
export function remarkIn({ message, reason, phaseReason, description }: Fields): string | undefined {
  return [message, phaseReason, reason, description].map(textOf).find(Boolean);
}
