// How names, times, commits and messages are written for people.
import prettyMs from "pretty-ms";
import { groupKindOf, groupOf, pathOf } from "../../core/objects.ts";
import { groupBy } from "../../core/values.ts";
import type { Cause } from "../../core/verdict.ts";
import { revisionWords, someOf } from "../../core/words.ts";
import type { Assessment } from "../../views/status/assessment.ts";
import { cut, style } from "./output.ts";

/** Unless the output is wide, a group names so many members, and a message has so many characters. */
const NAMED_MEMBERS = 20;
const MESSAGE_LENGTH = 400;

export interface Layout {
  readonly nowMs: number;
  readonly isWide: boolean;
  /** Several hubs are shown, so each entry names its own. */
  readonly namesHubs: boolean;
  /** What is shown for a cluster's ID. */
  clusterName(hub: string, id: string): string;
  /** What is shown for an object's kind: with its group, if another kind has the same name. */
  kindName(item: Assessment): string;
}

export function layoutFor(
  items: readonly Assessment[],
  choice: Pick<Layout, "nowMs" | "isWide" | "namesHubs">,
): Layout {
  const displayNames = new Map<string, string>();
  for (const item of items) {
    if (item.isCluster && item.displayName) displayNames.set(`${item.hub} ${pathOf(item)}`, item.displayName);
    for (const { cluster, displayName } of item.deliveries ?? []) {
      if (displayName) displayNames.set(`${item.hub} ${cluster}`, displayName);
    }
  }
  const fullKindOf = ({ apiVersion, kind }: Assessment): string => groupKindOf({ group: groupOf(apiVersion), kind });
  const namesakes = groupBy(new Map(items.map((item) => [fullKindOf(item), item.kind])).values(), String);
  return {
    ...choice,
    clusterName(hub, id) {
      const displayName = displayNames.get(`${hub} ${id}`);
      return displayName ? `${id} (${displayName})` : id;
    },
    kindName: (item) => ((namesakes.get(item.kind)?.length ?? 0) > 1 ? fullKindOf(item) : item.kind),
  };
}

/** `22m`, `3h 5m` or `21d`. Undefined if either time is none. */
export function span(from: string | null | undefined, toMs: number): string | undefined {
  const ms = Math.max(0, toMs - Date.parse(from ?? ""));
  if (Number.isNaN(ms)) return undefined;
  return ms < 1_000 ? "0s" : prettyMs(ms, { unitCount: ms < 3_600_000 ? 1 : 2, secondsDecimalDigits: 0 });
}

/** `22m`, or `10m to 14d` for a group whose members' ages differ. */
export function ageText(
  { since, latestSince }: Pick<Cause, "since" | "latestSince">,
  { nowMs }: Layout,
): string | undefined {
  const [youngest, oldest] = [span(latestSince, nowMs), span(since, nowMs)];
  return youngest && youngest !== oldest ? `${youngest} to ${oldest}` : oldest;
}

export function revisionText(revisions: readonly string[], { isWide }: Layout): string | undefined {
  return revisions.length > 0 ? revisionWords(revisions, { whole: isWide }) : undefined;
}

export function messageText(message: string, { isWide }: Layout): string {
  return style.plain(isWide ? message : cut(message, MESSAGE_LENGTH));
}

export function namesText(names: readonly string[], { isWide }: Layout): string {
  return someOf(names, isWide ? Infinity : NAMED_MEMBERS);
}
