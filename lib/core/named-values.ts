// Hides the values of keys and variables that are named as credentials: in JSON (also inside a quoted string, and cut
// short), YAML, Go's notation, flags and assignments.
import { endOfJson, escapesAt, HIDDEN } from "./secret-values.ts";

const QUOTE = String.raw`(?:\\{0,15}["'])`;
const NAME = String.raw`[\w./~-]{1,253}`;
/** A name and what joins it to its value. A flag's value may be the next word, or the next item of a list. */
const KEY = new RegExp(
  String.raw`(?<![\w./~-])(?:(?<name>${NAME})(?<close>${QUOTE})?(?<join> ?[:=] {0,8})|(?<flag>--[\w-]{1,80})(?:${QUOTE}, ?(?=${QUOTE}[^-])| (?=[a-z]{0,40}[\d_-])(?!-)))`,
  "g",
);
const BETWEEN = String.raw`${QUOTE}?(?:[\s,]|\\{1,8}n){1,80}${QUOTE}?`;
/** The other half of a variable such as `{"name": "DB_PASSWORD", "value": "x"}`, or of a JSON Patch's step. */
const THEN_VALUE = new RegExp(`${QUOTE}?(${NAME})${BETWEEN}value(${QUOTE})? ?: {0,8}`, "iy");
const THEN_NAME = new RegExp(`${BETWEEN}(?:name|path)${QUOTE}? ?: {0,8}${QUOTE}?(${NAME})`, "iy");
const OPENING_QUOTE = new RegExp(QUOTE, "y");
const QUOTES = /\\+["']?|["']/g;
const WORD = /[^\s\\"',;&}\]]+/y;
/** The rest of a line, and a YAML block's first lines if that is all that it announces. */
const LINE = /[|>][+-]?(?:\n|\\+n)( +)[^\n\\"]*(?:(?:\n|\\+n)\1[^\n\\"]*){0,200}|[^\n\\"]+/y;
/** What tells nothing secret, and how the API server begins its complaint about a field. */
const HARMLESS =
  /(?:null|true|false|<nil>)(?![\w-])|\(hidden\)|(?:Required|Invalid|Unsupported|Duplicate) value|Forbidden:|Not found:|Too long:/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function speaksOfCredential(name: string): boolean {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase();
  // `secretName` and `secretKeyRef` say where a credential is, which is often the very cause.
  if (/[ _-](?:name|namespace|refs?)$/.test(words)) return false;
  return /passw|passphrase|token|secret|credential|(?<![a-z])(?:pass|pwd)(?![a-z])|(?<!mon|tur|hoc)keys?(?![a-z])/.test(
    words,
  );
}

interface Span {
  readonly start: number;
  readonly end: number;
}

/** The inside of the string that opens at `at`. One that has been cut short ends with the text. */
function quotedAt(text: string, at: number): Span | undefined {
  const opening = matchAt(OPENING_QUOTE, text, at)?.[0];
  if (!opening) return undefined;
  const start = at + opening.length;
  for (let found = matchAt(QUOTES, text, start); found; found = QUOTES.exec(text)) {
    const [token] = found;
    const closes = token.at(-1) === opening.at(-1) && token.length % (2 * opening.length) === opening.length;
    if (closes) return { start, end: QUOTES.lastIndex - opening.length };
  }
  return { start, end: text.length };
}

function valueAt(text: string, at: number, bare: RegExp): Span | undefined {
  const quoted = quotedAt(text, at);
  if (quoted || matchAt(HARMLESS, text, at)) return quoted;
  if (text[at] === "{" || text[at] === "[") {
    return { start: at, end: endOfJson(text, at, escapesAt(text, at)) ?? text.length };
  }
  return matchAt(bare, text, at) ? { start: at, end: bare.lastIndex } : undefined;
}

/** Whether what stands at `at` begins a line of a document, which may itself be inside a string. */
function beginsLine(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - 80), at + 1);
  return /(?:(?:\n|\\n)[ -]*.|\\n|:\\*".)$/.test(before);
}

/** In "cannot get token: connection refused" a colon joins two clauses, and what follows it is the cause. */
function isSentence(text: string, name: string, nameAt: number, valueStart: number): boolean {
  if (/[{[]$|[{[][^}\]]*, ?$/.test(text.slice(Math.max(0, nameAt - 200), nameAt))) return false;
  if (/^[a-z]+[A-Z]|_/.test(name) && !name.includes("/")) return false;
  if (!/passw/i.test(name)) return nameAt > 0;
  return /^(?:[a-z]+|\d{3}):? [a-z"]/i.test(text.slice(valueStart, valueStart + 40));
}

/** The value to hide, if the key that was found calls for that. */
function credentialAfter(text: string, found: RegExpExecArray): Span | undefined {
  const { flag, name = flag ?? "", close, join = "" } = found.groups ?? {};
  const at = found.index + found[0].length;
  if (/^(?:name|path)$/i.test(name)) {
    const pair = matchAt(THEN_VALUE, text, at);
    const bare = /\n|\\n/.test(pair?.[0] ?? "") && !close ? LINE : WORD;
    return pair && speaksOfCredential(pair[1] ?? "") ? valueAt(text, at + pair[0].length, bare) : undefined;
  }
  if (name === "value") {
    const value = quotedAt(text, at);
    return value && speaksOfCredential(matchAt(THEN_NAME, text, value.end)?.[1] ?? "") ? value : undefined;
  }
  if (!speaksOfCredential(name)) return undefined;
  if (close) {
    // `secret "db-token": not found` quotes a name, where JSON has a brace or a comma before its key.
    const isQuotedName = /[a-z] \\*["'][\w./~-]*$/i.test(text.slice(Math.max(0, found.index - 20), found.index));
    return isQuotedName && join.endsWith(" ") ? undefined : valueAt(text, at, WORD);
  }
  // In a URL or an image's name, a port or a tag follows the colon.
  if (join === ":" && (name.includes("/") || text[found.index - 1] === "@")) return undefined;
  if (!join.startsWith(": ")) return valueAt(text, at, WORD);
  if (beginsLine(text, found.index)) return valueAt(text, at, LINE);
  return isSentence(text, name, found.index, at) ? undefined : valueAt(text, at, WORD);
}

export function withoutNamedValues(text: string): string {
  if (!/pass|pwd|token|secret|key|credential/i.test(text)) return text;
  let shown = "";
  let copied = 0;
  for (let found = matchAt(KEY, text, 0); found; found = KEY.exec(text)) {
    const value = credentialAfter(text, found);
    if (!value || value.start === value.end) continue;
    shown += text.slice(copied, value.start) + HIDDEN;
    copied = KEY.lastIndex = value.end;
  }
  return shown + text.slice(copied);
}
