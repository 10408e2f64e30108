// What one run of a program costs.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { tempFile } from "../test/support/cli.ts";

const REPORT_USAGE = 'process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

/** Runs node. The CPU time is that of the whole process, with its garbage collector's threads. `output` is a file. */
export function usageOf(args: string[]): { seconds: number; mebibytes: number; output: string } {
  const output = tempFile("output", "");
  const descriptor = openSync(output, "w");
  const preload = `--import=data:text/javascript,${encodeURIComponent(REPORT_USAGE)}`;
  const { status, stderr } = spawnSync(process.execPath, [preload, ...args], { stdio: ["ignore", descriptor, "pipe"] });
  closeSync(descriptor);
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(String(stderr).trim().split("\n").at(-1));
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024, output };
}

/** A script for `node -e`, which is given a JSON file. */
export const FLOOR = 'process.stdout.write(JSON.stringify(JSON.parse(fs.readFileSync(process.argv[1],"utf8"))))';

/** The usage of a command whose output is checked. */
export function measure(args: string[], isRight: (output: string) => boolean) {
  const { output, ...usage } = usageOf(args);
  if (!isRight(readFileSync(output, "utf8"))) throw new Error(`${args.join(" ")} gave a wrong answer`);
  return usage;
}
