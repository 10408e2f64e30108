// The page's wording of times, names and revisions. Search uses it too, so that what is shown can be found.
import prettyMs from "pretty-ms";
import type { Version } from "../../../core/verdict.ts";
import { revisionWords } from "../../../core/words.ts";

export const STALE = "stored status disagrees";
const HOUR_MS = 3_600_000;

export function figure(count: number): string {
  return count.toLocaleString("en-US");
}

export function timeOf(timestamp: string): string {
  return timestamp.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC");
}

/** `22m` or `3h 5m`. Empty if either is no time, or they are the wrong way round. */
export function between(from: string | null | undefined, to: string | null | undefined): string {
  const ms = Date.parse(to ?? "") - Date.parse(from ?? "");
  if (!(ms >= 0)) return "";
  return ms < 60_000 ? "under a minute" : prettyMs(ms, { unitCount: ms < HOUR_MS ? 1 : 2 });
}

/** As `between`, but to the second, for what has a known end. */
export function lasted(from: string, to: string): string {
  const seconds = Math.round((Date.parse(to) - Date.parse(from)) / 1000);
  return seconds >= 0 ? (seconds === 0 ? "under a second" : prettyMs(seconds * 1000, { unitCount: 3 })) : "";
}

/** `commit 4f2a9c1` or `revision 4.21.0`, from one or several joined by commas. */
export function revisionOf(revision: string): string {
  return revisionWords(revision.split(", "));
}

/** Of the entry at `index` in a history, newest first. A superseded one has a completion time too, and stays Partial. */
export function outcomeOf({ state, startedTime, completionTime }: Version, index: number): string {
  if (state !== "Completed") return index === 0 ? "Rolling out" : "Partial, superseded";
  const took = between(startedTime, completionTime);
  return took ? `Completed in ${took}` : "Completed";
}

/** Takes off a namespace that all the paths share, where it is noise. */
export function shortener(paths: readonly string[]): (path: string) => string {
  const [shared = "", ...others] = new Set(paths.map((path) => path.slice(0, path.indexOf("/") + 1)));
  return (path) => (others.length === 0 && path.startsWith(shared) ? path.slice(shared.length) : path);
}
