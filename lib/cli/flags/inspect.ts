// The flags that say what is judged, and as of when. `wait` has them too.
import { existsSync } from "node:fs";
import { Option } from "commander";
import { DEFAULT_SILENT_AFTER_MS } from "../../core/judge.ts";
import { kindsSpelled } from "../../core/names.ts";
import type { Kind } from "../../core/objects.ts";
import { type ClusterFlags, duration, nowOption } from "./options.ts";

export interface SourceFlags extends ClusterFlags {
  readonly filename?: string[];
  readonly now?: number;
  readonly silentAfter?: number;
}

export function timeOption(): Option {
  const option = nowOption();
  option.description = "the time to judge at (default: the present, or with -f the newest time in the files)";
  return option;
}

export function silentAfterOption(): Option {
  return new Option("--silent-after <duration>", "when a downstream cluster that has not checked in counts as offline")
    .argParser(duration)
    .default(DEFAULT_SILENT_AFTER_MS, `${DEFAULT_SILENT_AFTER_MS / 60_000}m`);
}

/** `-f` takes any number of paths, so in `-f dump.yaml bundle/web` it has swallowed the object's name. */
export function splitTargets(words: readonly string[], kinds: readonly Kind[]): { paths: string[]; targets: string[] } {
  const isTarget = (word: string): boolean => {
    const kind = /^([\w.-]+)(\/[^/]+)?$/.exec(word)?.[1];
    if (!kind || /\.(json|ya?ml|t?gz|tar|zip)$/i.test(word) || existsSync(word)) return false;
    // Which other kinds there are, only the files can tell.
    return kindsSpelled(kind, kinds).length > 0 || !existsSync(kind);
  };
  const count = Math.max(1, words.findLastIndex((word) => !isTarget(word)) + 1);
  return { paths: words.slice(0, count), targets: words.slice(count) };
}
