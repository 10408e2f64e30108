// Rewrites infra/rbac. Given `PLURAL.GROUP,...`, it prints the role for those further kinds instead.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { resourceName } from "../infra/stack/further.ts";
import { furtherRole, rbacFiles } from "../infra/stack/rbac.ts";
import { firstIssue } from "../lib/core/schema.ts";
import { commaList } from "../lib/lambda/environment.ts";
import { createSystems } from "../lib/systems/index.ts";

const FOLDER = "infra/rbac";

function rewrite(): void {
  rmSync(FOLDER, { recursive: true, force: true });
  for (const [path, text] of rbacFiles(createSystems().flatMap((system) => system.parts))) {
    mkdirSync(dirname(join(FOLDER, path)), { recursive: true });
    writeFileSync(join(FOLDER, path), text);
  }
}

const { data: resources, error } = commaList.pipe(resourceName.array()).safeParse(process.argv.slice(2).join());
if (error) {
  console.error(`Bad kind: ${firstIssue(error)}.`);
  process.exitCode = 2;
} else if (resources.length > 0) process.stdout.write(furtherRole(resources));
else rewrite();
