// Users of a sandbox who may do what infra/rbac grants to some parts, and nothing else.
import { existsSync, readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import type { TestSandbox } from "./sandbox.ts";

const ACCESS = ["read", "write"];

/** For a sandbox's `users`. */
export function groupsOf(...parts: string[]): string[] {
  return parts.flatMap((part) => ACCESS.map((access) => `rollcall:${access}:${part}`));
}

export async function installRoles(sandbox: TestSandbox, ...parts: string[]) {
  const files = parts.flatMap((part) => ACCESS.map((access) => `../../infra/rbac/${access}/${part}.yaml`));
  // A part that only judges has no role for writing.
  const urls = files
    .map((file) => new URL(file, import.meta.url))
    .filter((url) => existsSync(url) || url.pathname.includes("/read/"));
  await sandbox.applyAll(urls.flatMap((url) => loadAll(readFileSync(url, "utf8"))));
}
