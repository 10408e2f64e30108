// Takes credentials out of text that comes from a cluster. The rest of the text stays, since it is the cause.
// So that the time is linear in the text's length, each pattern is bounded or consumes what it has looked at.
import { withoutNamedValues } from "./named-values.ts";
import { HIDDEN, hideInMessage } from "./secret-values.ts";

/** What follows "bearer" in a sentence or in a WWW-Authenticate header. */
const NO_TOKEN = String.raw`(?:tokens?|realm|error|auth[a-z]*|scheme|header|credentials?|prefix|is|was|or|and|not)(?![\w~+/-])`;

/** Each is replaced by its first group and the mark. */
const CREDENTIALS: readonly RegExp[] = [
  // A URL's password. One with an unescaped slash differs from a port and a path only in not being a number.
  /(:\/\/[^\s/:"[]{0,256}:)[^\s/"]{1,4096}(?=@(?!sha256:))/g,
  /(:\/\/[^\s/:"[@]{0,256}:)(?!\d{1,5}[/?#,])[^\s"@]{1,256}(?=@(?!sha256:))/g,
  // A token in the place of a URL's user, and the password in a MySQL address.
  /(:\/\/)[\w-]{20,512}(?=@|:\(hidden\)@)/g,
  /(\w:)[^\s:"]{1,256}(?=@tcp\()/g,
  /(\bauthorization[\\"':=[ ]{1,24}(?:basic|bearer|token) {1,8})[\w.~+/=-]+/gi,
  new RegExp(
    String.raw`(\bbearer(?: token)?:? {1,8}[\\"']{0,8})(?!${NO_TOKEN})(?<!token:? (?=[a-z]{1,15}(?![\w~+/=-])))[\w.~+/=-]+`,
    "gi",
  ),
  // A JSON Web Token, and a private key.
  /(^|[^\w.-])eyJ[\w-]{8,}\.[\w.-]{8,}/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[\w\s+/=]|\\+n)+/g,
];

const QUERY = /(?<=[\w/])[?#](?=[\w.%[\]-]{1,100}[=&])[^\s"'<>]+/g;
const PARAMETER_VALUE = /=(?:(?!\\u0026)[^&])+/g;

function withoutQueryValues(query: string): string {
  // Punctuation at its end belongs to the sentence.
  let end = query.length;
  while (/[\\,.:;)\]]/.test(query[end - 1] ?? "") && !query.endsWith(HIDDEN, end)) end--;
  return query.slice(0, end).replace(PARAMETER_VALUE, `=${HIDDEN}`) + query.slice(end);
}

/**
 * The text without a URL's password and query values, bearer tokens, a Secret's values, and the value of any key or
 * variable that is named as a password, token, secret or key. Cleaning it again changes nothing.
 */
export function withoutCredentials(text: string): string {
  const rest = CREDENTIALS.reduce((left, pattern) => left.replace(pattern, `$1${HIDDEN}`), hideInMessage(text));
  return withoutNamedValues(rest.replace(QUERY, withoutQueryValues));
}

/** The fields of a verdict that hold free text, or lead to some. */
const TEXT_FIELDS = ["message", "causes", "ownCauses", "deliveries", "stages", "variants"];

/** A verdict, or a part of one, with every message cleaned. What holds no credential is not copied. */
export function cleanVerdict<T extends object>(verdict: T): T {
  // Thousands of deliveries share a few messages and lists of resources.
  const done = new Map<unknown, unknown>();
  const clean = (value: unknown): unknown => {
    if (typeof value === "string" || Array.isArray(value)) {
      if (!done.has(value)) done.set(value, typeof value === "string" ? withoutCredentials(value) : cleanList(value));
      return done.get(value);
    }
    let fields = value as Record<string, unknown>;
    for (const key of TEXT_FIELDS) {
      const cleaned = fields[key] && clean(fields[key]);
      if (cleaned !== fields[key]) fields = { ...fields, [key]: cleaned };
    }
    return fields;
  };
  const cleanList = (list: readonly unknown[]): readonly unknown[] => {
    const cleaned = list.map(clean);
    return cleaned.every((item, index) => item === list[index]) ? list : cleaned;
  };
  return clean(verdict) as T;
}
