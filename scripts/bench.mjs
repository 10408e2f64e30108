// `npm run bench [NAME] [-- ARGUMENTS]` builds the program and runs bench/NAME.ts, by default the Fleet benchmark.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const words = process.argv.slice(2);
const name = /^[a-z]/.test(words[0] ?? "") ? words.shift() : "fleet";
const file = `bench/${name}.ts`;
if (!existsSync(file)) {
  console.error(`There is no benchmark "${name}". The files of bench/ give the names.`);
  process.exit(2);
}
await import("./setup.mjs");
process.exitCode = spawnSync(process.execPath, ["--import", "tsx", file, ...words], { stdio: "inherit" }).status ?? 1;
