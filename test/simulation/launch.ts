// Bundles soak.ts, which then runs about twice as fast, and hands it the arguments.
//   --break NAME   with that safeguard broken
//   --break all    with each broken in turn; fails unless every one is caught
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";
import { unknownWord } from "../../lib/core/names.ts";
import { BREAKAGES } from "./safeguards.ts";

const pathTo = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

function breaking(name: string): Plugin {
  const breakage = BREAKAGES[name];
  if (!breakage) throw unknownWord("breakage", name, Object.keys(BREAKAGES));
  const file = pathTo(`../../lib/${breakage.file}`);
  const pieces = readFileSync(file, "utf8").split(breakage.replace);
  if (pieces.length !== 2) throw new Error(`"${name}" no longer fits lib/${breakage.file}. Update safeguards.ts.`);
  const broken = { contents: pieces.join(breakage.by), loader: "ts" } as const;
  return {
    name,
    setup: ({ onLoad }) => onLoad({ filter: /\.ts$/ }, ({ path }) => (path === file ? broken : undefined)),
  };
}

async function soak(args: string[], breakage: string | undefined, stdout: "inherit" | "pipe") {
  const plugins = breakage ? [breaking(breakage)] : [];
  const folder = mkdtempSync(join(tmpdir(), "rollcall-simulation-"));
  const outfile = join(folder, "soak.mjs");
  try {
    const banner = {
      js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
    };
    await build({
      entryPoints: [pathTo("soak.ts")],
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      banner,
      plugins,
    });
    return spawnSync(process.execPath, [outfile, ...args], { stdio: ["ignore", stdout, "inherit"], encoding: "utf8" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function catchesAll(args: string[]): Promise<boolean> {
  let missed = 0;
  for (const name of Object.keys(BREAKAGES)) {
    const caught = /^seed \d+ breaks "[^"]+"/.exec((await soak(["--bail", ...args], name, "pipe")).stdout);
    console.log(`${name}: ${caught?.[0] ?? "NOT CAUGHT"}`);
    if (!caught) missed += 1;
  }
  return missed === 0;
}

const args = process.argv.slice(2);
const [, breakage] = args.includes("--break") ? args.splice(args.indexOf("--break"), 2) : [];
process.exitCode =
  breakage === "all" ? Number(!(await catchesAll(args))) : ((await soak(args, breakage, "inherit")).status ?? 1);
