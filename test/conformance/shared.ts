// The conformance cases, their matcher and the load driver, which are kept outside this repository.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Json, Target } from "../support/sandbox.ts";

const folder = process.env.ROLLCALL_SHARED;
if (!folder || !process.env.ROLLCALL_UPSTREAM_CRDS) {
  throw new Error("Set ROLLCALL_SHARED and ROLLCALL_UPSTREAM_CRDS as .ci/run does");
}
const runner = await import(pathToFileURL(join(folder, "conformance", "run.mjs")).href);

export type Releases = Record<string, { version: string; image: string }>;
export type Expectation = Target & { equals?: Json; contains?: Json; absent?: boolean };

export interface Step {
  now: string;
  apply?: Json[];
  patch?: (Target & { merge: Json })[];
  delete?: Target[];
  releases?: Releases;
  expect?: Expectation[];
}

export interface Case {
  name: string;
  steps: Step[];
}

export const loadDriver = join(folder, "bench", "fleet-load.mjs");
export const readCases = (system: string): Case[] => runner.readCases(join(folder, "conformance", `${system}.jsonl`));
export const unmet: (expectations: Expectation[], objects: Json[]) => string[] = runner.unmet;
