// What cards and clusters show besides their verdict: how the stored status differs, and the journal's timeline.
import type { Judged, Staleness } from "../data.ts";
import { type Child, el, fold } from "./dom.ts";
import type { Scene } from "./scene.ts";
import type { Matched } from "./search.ts";
import { timeline } from "./timeline.ts";
import { STALE } from "./words.ts";

function staleView({ fields, differences }: Staleness): HTMLElement {
  const line = (tag: "th" | "td", ...cells: Child[]): HTMLElement =>
    el("tr", "", ...cells.map((cell) => el(tag, "", cell)));
  const lines = differences.map(({ path, stored, actual, quirk }) =>
    line("td", el("div", "", path, quirk && el("div", "hint", `A known quirk: ${quirk}`)), stored, actual),
  );
  return fold("stale", [`${STALE} in ${fields.join(", ")}`], () => [
    el(
      "p",
      "hint",
      "The status that kubectl shows for this object is not what its children add up to. This page goes by the children. ",
      el("code", "", "rollcall diff"),
      " lists every difference.",
    ),
    lines.length > 0 && el("table", "", line("th", "Field", "Stored", "True"), ...lines),
  ]);
}

export function extrasOf({ stale, changes, timelineTerms }: Matched<Judged>, scene: Scene): Child[] {
  return [changes && timeline(changes, scene, timelineTerms), stale && staleView(stale)];
}
