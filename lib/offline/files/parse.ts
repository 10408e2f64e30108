// From text to the documents in it.

import * as yaml from "js-yaml";
import { messageOf, UserError } from "../../core/errors.ts";
import { outlineJson, STARTS_AS_JSON } from "./json.ts";
import { MAX_DEPTH, maxExpansion, tooDeep } from "./limits.ts";

/** The default schema would turn timestamps into Dates. */
const SCHEMA = yaml.CORE_SCHEMA.extend({
  implicit: [(yaml as unknown as { types: { merge: yaml.Type } }).types.merge],
});

const TABLE_HEADER = /^(NAMESPACE|NAME)( {2,}|\t)[A-Z]/m;

/** What pasting leaves behind. The parser stumbles only some lines later, and its reason does not name them. */
const LEFTOVERS: readonly (readonly [RegExp, string])[] = [
  [/^```/m, "a Markdown code fence"],
  [/^ *\/\//m, "a // comment"],
  [/^[ -]*(\w+:)?\u00a0/m, "a no-break space in place of a space"],
];

/** A prompt, or another program's words, and then the first line of kubectl's output. */
const TEXT_ABOVE_OBJECTS = /^(\s*)(?![\s#{["]|---|-\s|[\w.-]+:\s).+\r?\n(?:.*\r?\n){0,20}?(?:[{[]|apiVersion: )/;

export function cutOff(name: string, evidence: string): UserError {
  return new UserError(`${name} is cut off: ${evidence}. Save or copy it again.`);
}

export function tableOutput(name: string): UserError {
  return new UserError(`${name} is kubectl's table output, not objects. Save it again with -o yaml or -o json.`);
}

export function notText(name: string): UserError {
  return new UserError(`${name} is not text, or holds control characters. Unpack it, or save it again as UTF-8.`);
}

export function emptyFile(name: string): UserError {
  return new UserError(`${name} is empty. Check the command that wrote it.`);
}

function tooManyAliases(name: string): UserError {
  return new UserError(`${name} has YAML aliases that expand it more than tenfold. Write it without aliases.`);
}

/** Where each top-level value ends. Undefined if the text is not JSON. */
function jsonEndsOf(text: string, name: string): readonly number[] | undefined {
  const outline = STARTS_AS_JSON.test(text) ? outlineJson(text, name) : undefined;
  if (outline?.isOpen) throw cutOff(name, "its JSON ends before every bracket and quote is closed");
  return outline?.ends;
}

function parseJson(text: string, ends: readonly number[] | undefined): unknown[] | undefined {
  try {
    return ends?.map((end, index) => JSON.parse(text.slice(ends[index - 1], end)));
  } catch {
    // It may still be YAML, whose errors also name the line without quoting it.
    return undefined;
  }
}

/** Aliases share structure, so a small text can stand for an endless value. */
function checkExpansion(documents: readonly unknown[], textLength: number, name: string): void {
  let budget = maxExpansion(textLength);
  const visit = (value: unknown, depth: number): void => {
    budget -= typeof value === "string" ? value.length + 1 : 1;
    if (budget < 0) throw tooManyAliases(name);
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_DEPTH) throw tooDeep(name);
    if (Array.isArray(value)) for (const item of value) visit(item, depth + 1);
    else {
      for (const key in value) {
        budget -= key.length;
        visit((value as Record<string, unknown>)[key], depth + 1);
      }
    }
  };
  for (const document of documents) visit(document, 1);
}

/** js-yaml quotes an alias or a tag, which is what it takes a password for if that starts with `*` or `!`. */
function withoutQuotation(reason: string): string {
  return reason.replace(/\s*(["!%]|: ).*/s, "");
}

function textAbove(text: string, name: string): UserError | undefined {
  const blank = TEXT_ABOVE_OBJECTS.exec(text.slice(0, 10_000))?.[1];
  if (blank === undefined) return undefined;
  const line = blank.split("\n").length;
  return new UserError(`${name} has a prompt or other text above its objects, at line ${line}. Delete that line.`);
}

function explain(error: unknown, text: string, name: string, linesBefore: number): UserError {
  if (!(error instanceof yaml.YAMLException)) return new UserError(`${name} is not valid YAML: ${messageOf(error)}.`);
  const { reason, mark } = error;
  const line = `line ${linesBefore + mark.line + 1}`;
  if (reason.includes("maxDepth")) return tooDeep(name);
  if (reason.includes("maxTotalMergeKeys")) return tooManyAliases(name);
  if (reason.includes("null byte") || reason.includes("non-printable")) return notText(name);
  for (const [pattern, what] of LEFTOVERS) {
    const at = text.slice(0, mark.position + 3).search(pattern);
    const lines = at < 0 ? 0 : text.slice(0, at).split(/\r\n?|\n/).length;
    if (lines > 0 && (lines === 1 || lines >= mark.line - 1)) {
      return new UserError(`${name} has ${what} at line ${linesBefore + lines}. Correct that line.`);
    }
  }
  const above = linesBefore === 0 && textAbove(text, name);
  if (above) return above;
  if (reason.includes("duplicated mapping key")) {
    return new UserError(
      `${name} repeats a key at ${line}. If several dumps were joined, put a --- line between them.`,
    );
  }
  if (mark.position >= text.trimEnd().length) return cutOff(name, "its YAML ends in the middle of a value");
  return new UserError(`${name} is not valid YAML or JSON at ${line}: ${withoutQuotation(reason)}. Correct that line.`);
}

function parseYaml(text: string, name: string, linesBefore: number): unknown[] {
  // The exact depth is checked afterwards; js-yaml counts scalars too.
  const options = { schema: SCHEMA, maxDepth: MAX_DEPTH + 2, maxTotalMergeKeys: maxExpansion(text.length) / 10 };
  let documents: unknown[];
  try {
    documents = yaml.loadAll(text, null, options);
  } catch (error) {
    throw explain(error, text, name, linesBefore);
  }
  // To YAML, a prompt and compact JSON are one long string.
  const above = typeof documents[0] === "string" && linesBefore === 0 && textAbove(text, name);
  if (above) throw above;
  checkExpansion(documents, text.length, name);
  return documents;
}

/** What is known of a text that was cut out of a file. */
export interface Excerpt {
  /** How many lines of the file come before it. */
  readonly linesBefore?: number;
  /** Where each top-level value ends, if it has already been outlined as JSON. */
  readonly jsonEnds?: readonly number[] | undefined;
}

/** Every document of a YAML or JSON text but the empty ones. Errors never quote the text, which may hold Secrets. */
export function parseDocuments(text: string, name: string, { linesBefore = 0, jsonEnds }: Excerpt = {}): unknown[] {
  if (TABLE_HEADER.test(text.slice(0, 1000))) throw tableOutput(name);
  const documents = parseJson(text, jsonEnds ?? jsonEndsOf(text, name)) ?? parseYaml(text, name, linesBefore);
  return documents.filter((document) => document !== null && document !== undefined);
}
