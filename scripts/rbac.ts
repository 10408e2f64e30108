// Rewrites infra/rbac.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { rbacFiles } from "../infra/stack/rbac.ts";
import { createSystems } from "../lib/systems/index.ts";

const folder = "infra/rbac";
rmSync(folder, { recursive: true, force: true });
for (const [path, text] of rbacFiles(createSystems().flatMap((system) => system.parts))) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}
