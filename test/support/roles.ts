// Users of a sandbox who may do what infra/rbac grants to some parts, and nothing else.
import { readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import type { TestSandbox } from "./sandbox.ts";

const ACCESS = ["read", "write"];

/** For a sandbox's `users`. */
export function groupsOf(...parts: string[]): string[] {
  return parts.flatMap((part) => ACCESS.map((access) => `rollcall:${access}:${part}`));
}

export async function installRoles(sandbox: TestSandbox, ...parts: string[]) {
  const files = parts.flatMap((part) => ACCESS.map((access) => `../../infra/rbac/${access}/${part}.yaml`));
  await sandbox.applyAll(files.flatMap((file) => loadAll(readFileSync(new URL(file, import.meta.url), "utf8"))));
}
