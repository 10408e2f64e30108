// Runs soak.ts from a temporary bundle. That is about twice as fast, and lets a safeguard be broken in the copy alone.
import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";
import { unknownWord } from "../../lib/core/names.ts";
import { BREAKAGES } from "./breakages.ts";

const pathTo = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

/** A file of lib/ as this breakage leaves it. */
export function brokenSource(name: string): { path: string; contents: string } {
  const breakage = BREAKAGES[name];
  if (!breakage) throw unknownWord("breakage", name, Object.keys(BREAKAGES));
  const path = pathTo(`../../lib/${breakage.file}`);
  const pieces = readFileSync(path, "utf8").split(breakage.replace);
  if (pieces.length === 2) return { path, contents: pieces.join(breakage.by) };
  throw new Error(`"${name}" no longer fits lib/${breakage.file}. Update test/simulation/breakages.ts.`);
}

function breaking(name: string): Plugin {
  const { path, contents } = brokenSource(name);
  return {
    name,
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.ts$/ }, (file) => (file.path === path ? { contents, loader: "ts" } : undefined)),
  };
}

export async function runBundle(
  args: string[],
  stdout: "inherit" | "pipe",
  breakage?: string,
): Promise<SpawnSyncReturns<string>> {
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
    const command = ["--max-semi-space-size=64", outfile, ...args];
    return spawnSync(process.execPath, command, { stdio: ["ignore", stdout, "inherit"], encoding: "utf8" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
