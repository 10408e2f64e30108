// Runs osls, the deployment tool, installing it first if need be: `npm run osls -- info`.
import { spawnSync } from "node:child_process";
import { install } from "./install.mjs";

install("scripts/osls");
const program = "scripts/osls/node_modules/osls/bin/serverless.js";
process.exitCode = spawnSync(process.execPath, [program, ...process.argv.slice(2)], { stdio: "inherit" }).status ?? 1;
