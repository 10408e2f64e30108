import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Rule } from "../core/rules.ts";

/** The rules that were packaged with the function. Without any, CEL is never loaded. */
export async function deployedRules(): Promise<Rule[] | undefined> {
  const file = process.env.ROLLCALL_RULES;
  if (!file) return undefined;
  const { parseRules } = await import("../adapters/rules/index.ts");
  return parseRules(readFileSync(file, "utf8"), basename(file));
}
