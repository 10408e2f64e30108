// The body of the page: causes first, then heat maps and cards. A section with a name that is searched for goes ahead.
import { counted } from "../../../core/words.ts";
import type { Card, Deck } from "../data.ts";
import { cardView } from "./cards.ts";
import { troubleView } from "./causes.ts";
import { el, link, paged } from "./dom.ts";
import { heatMap } from "./heatmap.ts";
import { incidentList } from "./incidents.ts";
import type { Scene } from "./scene.ts";
import { type Found, inOrder } from "./search.ts";
import { UNFILTERED, type View } from "./view.ts";
import { figure } from "./words.ts";

const FIRST = { causes: 5, cards: 8, openCards: 3 };

interface Part {
  readonly key: string;
  readonly title: string;
  /** Empty for a section with nothing in it. */
  readonly size: string;
  readonly rank: number;
  content(): HTMLElement;
}

function deckView({ key, cards }: Deck, scene: Scene, { q, section, card: linked }: View): HTMLElement {
  const picked = cards.find(({ id }) => `${key}/${id}` === linked);
  const first = section ? 100 : FIRST.cards;
  // A card that is linked to comes right after the first ones, not after hundreds.
  const at = picked ? cards.indexOf(picked) : -1;
  const ordered = picked && at > first ? cards.toSpliced(at, 1).toSpliced(first, 0, picked) : cards;
  // A card whose causes another one tells is closed, unless it is asked for.
  const open = new Set<Card>(cards.slice(0, FIRST.openCards).filter(({ isTold }) => !isTold || q || section));
  return paged(ordered, at >= first ? first + 1 : first, (card) => {
    const view = cardView(card, scene, `${key}/${card.id}`, card === picked || open.has(card));
    view.classList.toggle("picked", card === picked);
    return view;
  });
}

function partsOf(found: Found, scene: Scene, view: View): Part[] {
  const { troubles, incidents } = found;
  const open = incidents.filter(({ isOpen }) => isOpen).length;
  const incidentsPart: Part = {
    key: "incidents",
    title: "Incidents",
    size: incidents.length > 0 ? `${open} open, ${incidents.length - open} resolved` : "",
    rank: 0,
    content: () => incidentList(incidents, scene, view),
  };
  const sized = (items: readonly unknown[], text = figure(items.length)): string => (items.length > 0 ? text : "");
  return [
    ...(open > 0 ? [incidentsPart] : []),
    {
      key: "causes",
      title: "Causes",
      size: sized(troubles),
      rank: 0,
      content: () => paged(troubles, FIRST.causes, (trouble) => troubleView(trouble, scene), "card troubles"),
    },
    ...(open > 0 ? [] : [incidentsPart]),
    ...inOrder(found).map((section): Part => {
      if ("cards" in section)
        return { ...section, size: sized(section.cards), content: () => deckView(section, scene, view) };
      const { rows, shown, noun } = section;
      const size = sized(rows, `${counted(rows.length, "cluster")} × ${counted(shown.length, noun)}`);
      return { ...section, size, content: () => heatMap(section, scene, view) };
    }),
  ];
}

export function sections(found: Found, scene: Scene, view: View): HTMLElement[] {
  const shown = partsOf(found, scene, view)
    .filter(({ key, size }) => size && (!view.section || view.section === key))
    .sort((a, b) => b.rank - a.rank)
    .map(({ key, title, size, content }) =>
      el("section", { "aria-label": title, "data-key": key }, el("h2", "", title, el("span", "hint", size)), content()),
    );
  const isFiltered = view.q || view.only || view.section;
  const everything = link("", UNFILTERED, "Show everything");
  if (shown.length > 0) return isFiltered ? [...shown, el("p", "", everything)] : shown;
  const nothing = isFiltered ? [`Nothing matches in ${scene.hub.name}. `, everything] : ["There is nothing to show."];
  return [el("p", { class: "card", role: "status" }, ...nothing)];
}
