// CEL, as Kubernetes runs it, with a limit on time.
import { createContext, Script } from "node:vm";
import { Environment } from "@marcbachmann/cel-js";
import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import { isFields } from "../../core/values.ts";

export type Variables = ReadonlyMap<string, unknown>;

export interface Expression {
  evaluate(variables: Variables): unknown;
  /** The fields and functions that it names. */
  readonly words: ReadonlySet<string>;
}

const PATTERNS = new LRUCache<string, RE2JS>({ max: 100, memoMethod: (pattern) => RE2JS.compile(pattern) });

function matches(text: string, pattern: string): boolean {
  return PATTERNS.memo(pattern).matcher(text).find();
}

/** The library's `matches` backtracks and cannot be replaced, so calls of it are led to this one. */
const LINEAR_MATCHES = "matchesRE2";
const ENVIRONMENT = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  homogeneousAggregateLiterals: false,
})
  .registerFunction(`string.${LINEAR_MATCHES}(string): bool`, matches)
  .registerFunction(`${LINEAR_MATCHES}(string, string): bool`, matches);

/** Collects the words of a syntax tree, and renames its calls of `matches`. */
function prepare(node: unknown, words: Set<string>): void {
  if (typeof node === "string") words.add(node);
  else if (Array.isArray(node)) for (const item of node) prepare(item, words);
  else if (isFields(node) && "op" in node) {
    const { op, args } = node;
    if ((op === "call" || op === "rcall") && Array.isArray(args) && args[0] === "matches") args[0] = LINEAR_MATCHES;
    prepare(args, words);
  }
}

/** @throws if it does not parse, calls an unknown function, or cannot be of this type. */
export function compile(source: string, type: "bool" | "string"): Expression {
  const parsed = ENVIRONMENT.parse(source);
  const words = new Set<string>();
  prepare(parsed.ast, words);
  const checked = parsed.check();
  if (!checked.valid) throw checked.error;
  if (checked.type !== type && checked.type !== "dyn") throw new Error(`it gives ${checked.type}, not ${type}`);
  return { evaluate: parsed, words };
}

/** CEL tells whole numbers from others. Maps keep a key such as `constructor` from meaning anything. */
function toCel(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toCel);
  if (isFields(value)) return variablesOf(value);
  return Number.isSafeInteger(value) ? BigInt(value as number) : value;
}

export function variablesOf(object: object): Variables {
  return new Map(Object.entries(object).map(([key, value]) => [key, toCel(value)]));
}

const SLOT: { work?: () => unknown } = createContext({});
const CALL = new Script("work()");

/** Nested comprehensions can run for hours, and only V8 itself can stop them. @throws if the time runs out. */
export function within<T>(limitMs: number, work: () => T): T {
  SLOT.work = work;
  try {
    return CALL.runInContext(SLOT, { timeout: limitMs }) as T;
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    // A pattern may have been stopped halfway through a match.
    PATTERNS.clear();
    throw new Error(`it was stopped after ${limitMs} ms`);
  } finally {
    SLOT.work = undefined;
  }
}
