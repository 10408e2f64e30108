// The top of the page: which hub this is, what its time means, and a tile for each kind.
import { HEALTHS, type Health, worstOf } from "../../../core/health.ts";
import { counted } from "../../../core/words.ts";
import type { Hub } from "../data.ts";
import { bar, type Child, el, keyed, link, mark, paged } from "./dom.ts";
import { healthOf, inAFewWords, type Scene, type Unread } from "./scene.ts";
import { type Found, itemsOf } from "./search.ts";
import { UNFILTERED, UNPICKED, type View } from "./view.ts";
import { figure, timeOf } from "./words.ts";

const TIME_MEANS: Readonly<Record<Hub["timeFrom"], string>> = {
  clock: "when this report was made",
  files: "the newest time in the files",
  flag: "the time given with --now",
};

/** While a search is on, each hub says how much of it matches. */
export function hubTabs(
  hubs: readonly (readonly [Scene, Found])[],
  unread: readonly Unread[],
  shown: Scene | undefined,
  view: View,
): Child {
  const tabs = hubs.map(([scene, found]) => {
    const { name } = scene.hub;
    const matches = itemsOf(found).reduce((sum, [, items]) => sum + items.length, 0);
    const tab = link(
      "card tile",
      { hub: name, section: "", ...UNPICKED },
      el("div", "line", mark(healthOf(scene)), el("b", "", name)),
      el("div", "hint", view.q ? `${counted(matches, "object")} found` : inAFewWords(scene)),
    );
    tab.ariaCurrent = `${scene === shown}`;
    return keyed(name, tab);
  });
  const failed = unread.map(({ name, error, needsSignIn }) =>
    link(
      "card tile",
      { hub: name, ...UNFILTERED },
      el("div", "line", mark("unknown"), el("b", "", name)),
      el("div", "hint", needsSignIn ? "Sign in to see it" : `Not read: ${error}`),
    ),
  );
  return tabs.length + failed.length > 1 && el("nav", { class: "hubs", "aria-label": "Hubs" }, ...tabs, ...failed);
}

export function introduction(scene: Scene, isLive: boolean): Child[] {
  const { name, isDump, time, timeFrom, complete, warnings } = scene.hub;
  const saved = `, ${TIME_MEANS[timeFrom]}. Ages count up to then, and the page does not update.`;
  return [
    el(
      "div",
      "introduction",
      el("h1", "", el("span", "hint", isDump ? "Dump " : "Hub "), name),
      el(
        "p",
        "hint",
        `${inAFewWords(scene)}. As of `,
        el("time", "as-of", timeOf(time)),
        !isLive || isDump ? saved : scene.lost ? "." : ", and kept current.",
      ),
    ),
    !complete &&
      el("p", "warning", el("b", "", "Incomplete: "), "some objects could not be read, so there may be more trouble."),
    paged(warnings, 2, (warning) => el("p", "warning", warning)),
  ];
}

export function tileContent(title: string, standings: readonly { readonly health: Health }[]): HTMLElement[] {
  const countOf = (health: Health): number => standings.filter((one) => one.health === health).length;
  return [
    el("div", "line", mark(worstOf(standings)), el("span", "", title)),
    el("div", "", el("strong", "", figure(countOf("ready"))), ` of ${figure(standings.length)} ready`),
    bar(HEALTHS.filter(countOf).map((health) => [health, countOf(health)])),
  ];
}

/** Each counts what the search has left, and shows only its own section when it is clicked. */
export function tiles(found: Found, view: View): HTMLElement {
  const views = itemsOf(found).map(([{ key, title }, items]) => {
    const isChosen = view.section === key;
    const standings = items.map(({ standing }) => standing);
    const tile = link("card tile", { section: isChosen ? "" : key, ...UNPICKED }, ...tileContent(title, standings));
    tile.ariaCurrent = `${isChosen}`;
    return items.length > 0 && keyed(key, tile);
  });
  return el("nav", { class: "tiles", "aria-label": "Kinds" }, ...views);
}
