// Installs the development dependencies, unless those of this very lockfile are there.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

export function install(folder) {
  const stamp = `${folder}/node_modules/.rollcall-lockfile`;
  const wanted = createHash("sha256")
    .update(readFileSync(`${folder}/package-lock.json`))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  // An outer `npm install --global` or `npm pack --dry-run` hands its flags down through the environment.
  const command = "npm ci --include=dev --ignore-scripts --no-global --no-dry-run --loglevel=error --prefix .";
  execSync(command, { cwd: folder, stdio: ["ignore", 2, 2] });
  writeFileSync(stamp, wanted);
}

install(".");
