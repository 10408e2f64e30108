import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Runtime } from "./handler.ts";

/** Adds the rules that were packaged with the function. Without any, CEL is never loaded. */
export async function withDeployedRules<R extends Runtime>(runtime: R): Promise<R> {
  const file = process.env.ROLLCALL_RULES;
  if (!file) return runtime;
  const { parseRules } = await import("../adapters/rules/index.ts");
  const rules = parseRules(readFileSync(file, "utf8"), basename(file));
  return { ...runtime, services: { ...runtime.services, rules } };
}
