// Earlier releases, each built once from this repository's history into the user's cache.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import envPaths from "env-paths";
import { type CliOptions, spawnCli } from "../support/cli.ts";

const exec = promisify(execFile);

async function build(commit: string): Promise<string> {
  const { cache } = envPaths("rollcall", { suffix: "" });
  const home = join(cache, `release-${commit}`);
  if (existsSync(home)) return home;
  mkdirSync(cache, { recursive: true });
  const cwd = mkdtempSync(join(cache, "building-"));
  try {
    await exec("git", ["archive", "--output", join(cwd, "source.tar"), commit]).catch((cause) => {
      throw new Error(`This clone lacks commit ${commit}. Run: git fetch --unshallow`, { cause });
    });
    await exec("tar", ["-xf", "source.tar"], { cwd });
    await exec(process.execPath, ["scripts/prepare.mjs"], { cwd });
    if (!existsSync(home)) renameSync(cwd, home);
    return home;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** `home` is its checkout, installed and built. */
export async function earlierRelease(commit: string) {
  const home = await build(commit);
  const spawn = (args: string[], options: CliOptions = {}) =>
    spawnCli(args, { ...options, program: join(home, "dist/rollcall.js") });
  return { home, spawn, run: (args: string[], options?: CliOptions) => spawn(args, options).exited };
}

/** The last commit that wrote each format of the state folder before this release. */
export const FORMAT_1 = "eb02780";
export const FORMAT_2 = "39023af";
