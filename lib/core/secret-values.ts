// Errors and drift reports quote Secrets with their values. People are shown the keys, and no more.
import { isFields } from "./values.ts";

export const HIDDEN = "(hidden)";
const MAX_KEYS_OF_CUT_PATCH = 20;

/**
 * What decides whose text follows: Fleet's `KIND NAME modified `, another mention of a Secret, as in Helm's errors,
 * or the start of JSON (plain or escaped) or of a map as Go prints it.
 */
const LANDMARK =
  /(?<![\w.-])(?<drifted>[a-z][\w.-]{0,320}) \S{1,520} modified |(?<mention>\bSecret\b|\bsecrets? \\{0,15}")|\[?\{\s{0,99}\\{0,15}"|\bmap\[/g;
const PUNCTUATION = /\\+"?|["{}[\]]/g;

/** How many backslashes stand before each quote of the JSON at `start`: 0, or 1, 3, 7 inside one, two, three strings. */
export function escapesAt(text: string, start: number): number {
  return /\\*(?=")/.exec(text.slice(start, start + 120))?.[0].length ?? 0;
}

/** Where the JSON that begins at `start` ends. Undefined if it has been cut. */
export function endOfJson(text: string, start: number, escapes: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (const { 0: token, index } of text.slice(start).matchAll(PUNCTUATION)) {
    if (token.endsWith('"')) inString = inString !== ((token.length - 1) % (2 * escapes + 2) === escapes);
    else if (inString) continue;
    else if (token === "{" || token === "[") depth++;
    else if ((token === "}" || token === "]") && --depth === 0) return start + index + 1;
  }
  return undefined;
}

/** A null removes a key, and the steps of a JSON Patch name theirs in `path`, so those stay. */
function withoutValues(value: unknown, isStep = false): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutValues(item));
  if (!isFields(value)) return value === null ? null : HIDDEN;
  const isKept = (key: string): boolean => isStep && (key === "op" || key === "path");
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, isKept(key) ? item : withoutValues(item)]),
  );
}

/** Undefined if the text is not whole JSON. */
function keysOfWhole(json: string, escapes: number): string | undefined {
  try {
    let text = json;
    for (let left = escapes; left > 0; left >>= 1) text = JSON.parse(`"${text}"`);
    const patch: unknown = JSON.parse(text);
    return JSON.stringify(Array.isArray(patch) ? patch.map((step) => withoutValues(step, true)) : withoutValues(patch));
  } catch {
    return undefined;
  }
}

/** Nothing tells where a cut patch ends, so only what is surely a key is kept of the rest of the text. */
function keysOfCut(text: string, escapes: number): string {
  const quote = `${"\\\\".repeat(escapes)}"`;
  const keys = [...text.matchAll(new RegExp(`[{,]${quote}([\\w./-]{1,253})${quote}:`, "g"))].map(([, key]) => key);
  return keys.length > 0 ? `${HIDDEN} keys: ${[...new Set(keys)].slice(0, MAX_KEYS_OF_CUT_PATCH).join(", ")}` : HIDDEN;
}

/** The patch that begins at `start` without its values, and where it ended. */
function hideFrom(text: string, start: number): { shown: string; end: number } {
  const escapes = escapesAt(text, start);
  const end = /^"?[{[]/.test(text.slice(start, start + 2)) ? endOfJson(text, start, escapes) : undefined;
  const shown = end === undefined ? undefined : keysOfWhole(text.slice(start, end), escapes);
  return end && shown ? { shown, end } : { shown: keysOfCut(text.slice(start), escapes), end: text.length };
}

/** The message without the values in any Secret or patch of one that it quotes. */
export function hideInMessage(message: string): string {
  if (!/secret/i.test(message)) return message;
  const landmarks = new RegExp(LANDMARK);
  // Helm may quote an object before it says what kind that is.
  let isOfSecret = /\bSecret\b/.test(message);
  let shown = "";
  let copied = 0;
  for (let found = landmarks.exec(message); found; found = landmarks.exec(message)) {
    const { drifted, mention } = found.groups ?? {};
    const start = drifted ? landmarks.lastIndex : found.index;
    const isPatch = drifted !== undefined && /^secret(\.|$)/.test(drifted);
    // Fleet writes the group after the kind. Without one, these may be words of a sentence.
    if (isPatch || drifted?.includes(".") || mention) isOfSecret = isPatch || mention !== undefined;
    if (drifted && !isPatch) landmarks.lastIndex = found.index + drifted.length;
    const hasNoValues = start === message.length || message[start] === ";" || message.startsWith(HIDDEN, start);
    if (!isOfSecret || mention || (drifted && !isPatch) || hasNoValues) continue;
    const patch = hideFrom(message, start);
    shown += message.slice(copied, start) + patch.shown;
    copied = landmarks.lastIndex = patch.end;
  }
  return shown + message.slice(copied);
}

/** A patch that is known to be a Secret's, without its values. */
export function hidePatch(patch: string): string {
  return !patch || patch.startsWith(HIDDEN) ? patch : hideFrom(patch.trimStart(), 0).shown;
}
