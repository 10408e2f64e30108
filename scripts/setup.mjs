// Lets `npm start` and `npm test` work in a fresh clone: installs when the lockfile has changed, then builds.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const stamp = "node_modules/.rollcall-lockfile";
const wanted = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
  execSync("npm ci --include=dev --ignore-scripts", { stdio: ["ignore", 2, 2] });
  writeFileSync(stamp, wanted);
}
await import("./build.mjs");
