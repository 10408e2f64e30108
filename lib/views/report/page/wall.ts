// The wall view: every hub on one screen, in letters for the far side of a room. What does not fit is counted.
import { HEALTHS, type Health, worstFirst, worstOf } from "../../../core/health.ts";
import { counted } from "../../../core/words.ts";
import type { Trouble } from "../data.ts";
import { type Child, el, link, mark } from "./dom.ts";
import { squares } from "./overview.ts";
import { healthOf, inAFewWords, type Scene, type World } from "./scene.ts";
import { itemsOf } from "./search.ts";
import { tileContent } from "./summary.ts";
import { between, figure, shortener, timeOf } from "./words.ts";

const MOST = { causes: 5, tiles: 5, hubs: 6 };
/** Their canvas beside the causes, and where there are none. */
const SQUARES = { beside: { width: 1400, height: 1100 }, alone: { width: 3600, height: 1100 } };

function headline({ scenes, unread }: World, causes: number): string {
  if (scenes.length > 0 && scenes.every(({ lost }) => lost)) return "Out of date";
  if (causes > 0) return `Not ready: ${counted(causes, "cause")}`;
  const doubtful = scenes.find((scene) => healthOf(scene) !== "ready");
  if (unread.length > 0 || scenes.length === 0) return "Not all could be read";
  return inAFewWords(doubtful ?? (scenes[0] as Scene));
}

function causeView(trouble: Trouble, { hub, clusterNames }: Scene, namesHub: boolean): HTMLElement {
  const { health, state, message, subject, members = [], bundles, objects, since } = trouble;
  const [only = ""] = members;
  const where = members.length > 1 ? subject : (clusterNames.get(only) ?? only);
  const things = bundles.length > 0 ? bundles.map(shortener(bundles)) : objects;
  const what = things.length > 1 ? `${things[0]} +${things.length - 1}` : things[0];
  const title = [what, where].filter(Boolean).join(" on ");
  return el(
    "li",
    "",
    mark(health),
    el("b", "", namesHub ? `${hub.name.split(", ")[0]}: ${title}` : title),
    el("span", "age", between(since, hub.time)),
    el("p", "", el("b", "", state), message && ` ${message}`),
  );
}

function clustersView(scenes: readonly Scene[], isAlone: boolean): Child {
  const healths = scenes.flatMap(({ hub, lost }) =>
    hub.matrices.flatMap(({ rows }) => rows.map(({ standing }): Health => (lost ? "unknown" : standing.health))),
  );
  if (healths.length === 0) return undefined;
  healths.sort((a, b) => HEALTHS.indexOf(a) - HEALTHS.indexOf(b));
  const countOf = (health: Health): number => healths.filter((one) => one === health).length;
  const keys = HEALTHS.filter((health) => health !== "ready" && countOf(health) > 0);
  return el(
    "div",
    "card fleet",
    el("p", "", el("strong", "", figure(countOf("ready"))), ` of ${figure(healths.length)} clusters ready`),
    squares(healths, isAlone ? SQUARES.alone : SQUARES.beside).canvas,
    el("p", "keys", ...keys.map((health) => el("span", "", mark(health), `${figure(countOf(health))} ${health}`))),
  );
}

function strip(className: string, items: readonly HTMLElement[], most: number): HTMLElement {
  const more = items.length - most;
  return el("div", `strip ${className}`, ...items.slice(0, most), more > 0 && el("div", "more", `+${more} more`));
}

function tilesOf(scenes: readonly Scene[]): HTMLElement[] {
  const byTitle = new Map<string, { health: Health }[]>();
  for (const { hub, lost } of scenes) {
    for (const [section, items] of itemsOf({ matrices: [], decks: hub.decks })) {
      const standings = items.map(({ standing }) => (lost ? { health: "unknown" as const } : standing));
      byTitle.set(section.title, [...(byTitle.get(section.title) ?? []), ...standings]);
    }
  }
  const kinds = worstFirst([...byTitle].map(([title, all]) => ({ title, all, health: worstOf(all) })));
  return kinds.map(({ title, all }) => el("div", "card", ...tileContent(title, all)));
}

export function wallView(world: World): HTMLElement {
  const { scenes, unread, isLive } = world;
  const hubs = worstFirst([
    ...scenes.map((scene) => ({ name: scene.hub.name, health: healthOf(scene) })),
    ...unread.map(({ name }) => ({ name, health: "unknown" as const })),
  ]);
  const causes = worstFirst(scenes.flatMap((scene) => scene.hub.troubles.map((trouble) => ({ ...trouble, scene }))));
  const health = hubs.length === 0 || scenes.every(({ lost }) => lost) ? "unknown" : worstOf(hubs);
  const open = scenes.flatMap(({ hub }) => hub.incidents ?? []).filter(({ isOpen }) => isOpen).length;
  const [oldest = ""] = scenes.map(({ hub }) => hub.time).sort();
  const isCurrent = isLive && scenes.every(({ hub, lost }) => !lost && !hub.isDump);
  const views = causes.slice(0, MOST.causes).map((cause) => causeView(cause, cause.scene, hubs.length > 1));
  const more = causes.length - views.length;
  const hubViews = hubs.map(({ name, health }) => el("div", "", mark(health), el("span", "", name)));
  return el(
    "div",
    "wall",
    el(
      "div",
      `verdict ${health}`,
      mark(health),
      el("h1", "", headline(world, causes.length)),
      open > 0 && el("b", "open", counted(open, "open incident")),
      el(
        "div",
        "when",
        el("b", "", hubs.length === 1 ? hubs[0]?.name : counted(hubs.length, "hub")),
        el("span", "", isCurrent ? "Live, " : "As of ", el("time", "as-of", timeOf(oldest))),
        link("", { wall: "" }, "Leave the wall view"),
      ),
    ),
    hubs.length > 1 && strip("names", hubViews, MOST.hubs),
    el(
      "div",
      "middle",
      views.length > 0 &&
        el("ol", "worst", ...views, more > 0 && el("li", "more", `and ${counted(more, "more cause")}`)),
      clustersView(scenes, views.length === 0),
    ),
    strip("kinds", tilesOf(scenes), MOST.tiles),
  );
}
