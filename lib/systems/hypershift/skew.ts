// Whether a NodePool may run beside a control plane that is between versions.
import type { SemVer } from "semver";
import parse from "semver/functions/parse.js";
import type { HistoryEntry } from "./kinds.ts";

const MAX_MINORS_BEHIND = 3;
/** OpenShift 5.0 follows 4.22. */
const MINORS_BEFORE_5 = 23;

export interface Skew {
  /** Undefined if that cannot be told. */
  readonly supported: boolean | undefined;
  readonly message: string;
}

/** Newest first: every version back to the newest Completed one, or all if none is. */
export function mayBeRunning(history: readonly HistoryEntry[]): string[] {
  const completed = history.findIndex(({ state }) => state === "Completed");
  return [...new Set((completed < 0 ? history : history.slice(0, completed + 1)).map(({ version }) => version))];
}

/** The version in 4.y numbering, or why it has none. */
function renumbered(version: string): SemVer | Skew {
  const parsed = parse(version.replace(/^5\.(\d+)/, (_, minor) => `4.${MINORS_BEFORE_5 + Number(minor)}`));
  if (!parsed) return { supported: undefined, message: `${version} is not a semantic version` };
  return parsed.major === 4 ? parsed : { supported: false, message: `${version} is neither OpenShift 4 nor 5` };
}

function skewAgainst(poolVersion: string, planeVersion: string): Skew {
  const pool = renumbered(poolVersion);
  const plane = renumbered(planeVersion);
  if ("supported" in pool) return pool;
  if ("supported" in plane) return plane;
  if (pool.compare(plane) > 0) return { supported: false, message: `newer than ${planeVersion}` };
  const behind = plane.minor - pool.minor;
  if (behind <= MAX_MINORS_BEHIND) return { supported: true, message: "" };
  return { supported: false, message: `${behind} minors behind ${planeVersion}, at most ${MAX_MINORS_BEHIND} allowed` };
}

/** A pool is safe only if it is so beside every version that may be running. */
export function skewOf(pool: string, running: readonly string[]): Skew {
  const skews = running.map((version) => skewAgainst(pool, version));
  const worst = [false, undefined, true].flatMap((level) => skews.filter(({ supported }) => supported === level));
  return worst[0] ?? { supported: undefined, message: "no control-plane version is recorded" };
}
