// What the reader must know before trusting the page: that it is out of date, that a link leads nowhere, or that the
// answer is in another hub.
import { worstOf } from "../../../core/health.ts";
import { counted } from "../../../core/words.ts";
import { type Child, el, link, mark } from "./dom.ts";
import { isSameHub, type Scene, type World } from "./scene.ts";
import { type Found, itemsOf } from "./search.ts";
import { UNFILTERED, UNPICKED, type View } from "./view.ts";
import { timeOf } from "./words.ts";

/** What the view points at and this hub lacks, in words. */
export function missingIn({ hub, clusterNames }: Scene, { cluster, card, incident }: View): string | undefined {
  if (cluster && !clusterNames.has(cluster)) return `cluster ${cluster}`;
  const hasCard = (): boolean => hub.decks.some(({ key, cards }) => cards.some(({ id }) => `${key}/${id}` === card));
  if (card && !hasCard()) return card.replace(/(\.[^/]*)?\//, " ");
  return incident && !hub.incidents?.some(({ id }) => id === incident) ? `incident ${incident}` : undefined;
}

/** The hub that the view names. Otherwise the worst of those that have what it points at, or of all. */
export function chosenScene(scenes: readonly Scene[], view: View): Scene | undefined {
  if (view.hub) return scenes.find(({ hub }) => isSameHub(hub.name, view.hub));
  return scenes.find((scene) => !missingIn(scene, view)) ?? scenes[0];
}

function notice(...children: Child[]): HTMLElement {
  return el("p", { class: "warning notice", role: "status" }, ...children);
}

export function noSuchHub({ unread }: World, name: string): HTMLElement {
  const known = unread.find((one) => isSameHub(one.name, name));
  const words = known ? `${known.name} is not read: ${known.error}` : `This page has no hub named ${name}.`;
  return notice(el("b", "", words), " ", link("", { hub: "", ...UNFILTERED }, "Show what there is"));
}

export function deadLink(scene: Scene, scenes: readonly Scene[], view: View): Child {
  const missing = missingIn(scene, view);
  if (!missing) return undefined;
  const elsewhere = scenes.filter((other) => !missingIn(other, view)).map(({ hub: { name } }) => name);
  const hint = scene.hub.incidents
    ? `The page has the open incidents and the latest of 30 days. Try: rollcall incidents ${view.incident}`
    : "Incidents are shown only with --state or --table.";
  return notice(
    el("b", "", `There is no ${missing} in ${scene.hub.name}. `),
    missing.startsWith("incident ") && elsewhere.length === 0 && `${hint} `,
    ...elsewhere.flatMap((hub) => [link("", { hub }, `It is in ${hub}`), ". "]),
    link("", UNPICKED, "Dismiss"),
  );
}

/** A search shows one hub, and the fault may be in another, under the same name. */
export function foundElsewhere(others: readonly (readonly [Scene, Found])[], { unread }: World): Child {
  const pointers = others.flatMap(([{ hub, lost }, found]) => {
    const standings = itemsOf(found).flatMap(([, items]) => items.map(({ standing }) => standing));
    const unready = standings.filter(({ health }) => health !== "ready").length;
    const incidents = found.incidents.length > 0 ? `, ${counted(found.incidents.length, "incident")}` : "";
    if (standings.length === 0 && !incidents) return [];
    const state = lost ? "out of date" : unready > 0 ? `${unready} not ready` : "all ready";
    const words = `${hub.name}: ${counted(standings.length, "object")}, ${state}${incidents}`;
    const health = lost ? "unknown" : worstOf(standings);
    return el("span", "pointer", mark(health), link("", { hub: hub.name, section: "", ...UNPICKED }, words));
  });
  const skipped = unread.map(({ name }) => el("span", "pointer", mark("unknown"), `${name} could not be searched`));
  const all = [...pointers, ...skipped];
  return all.length > 0 && el("p", "card elsewhere", el("b", "", "In other hubs"), ...all);
}

/** One line for each reason why a live page is out of date, with the time of what it shows. */
export function outdatedLines({ scenes, unread, isLive, disconnected }: World): [lead: string, rest: string][] {
  const asOf = (time: string): string => `What you see is as of ${timeOf(time)}.`;
  if (disconnected) {
    const [oldest] = scenes.map(({ hub }) => hub.time).sort();
    return [["Connection lost.", `${oldest ? `${asOf(oldest)} ` : ""}${disconnected}`]];
  }
  const failed = isLive ? unread.filter(({ needsSignIn }) => !needsSignIn) : [];
  return [
    ...scenes.flatMap(({ hub, lost }): [string, string][] =>
      lost ? [[`${hub.name} is out of date.`, `${asOf(hub.time)} ${lost}`]] : [],
    ),
    ...failed.map(({ name, error }): [string, string] => [`${name} is not read.`, error]),
  ];
}
