// One card for each object, made of whatever its verdict has: counts, versions, stages and causes.
import type { Stage, Version } from "../../../core/verdict.ts";
import type { Card, Tally } from "../data.ts";
import { causeList, facts, messageView } from "./causes.ts";
import { badge, bar, type Child, el, fold, mark } from "./dom.ts";
import { extrasOf } from "./extras.ts";
import type { Scene } from "./scene.ts";
import { linkWhileOpen } from "./view.ts";
import { figure, outcomeOf, timeOf } from "./words.ts";

function tallyView({ noun, total, shares }: Tally): HTMLElement {
  const ready = shares.find(([health]) => health === "ready")?.[1] ?? 0;
  return el("div", "tally", `${figure(ready)}/${figure(total)} ${noun}`, bar(shares));
}

function versionView(entry: Version, index: number): HTMLElement {
  const { state, version, image, startedTime } = entry;
  const health = state === "Completed" ? "ready" : index === 0 ? "waiting" : "drifted";
  return el(
    "li",
    { title: image },
    el("div", "line", mark(health), el("b", "", version)),
    el("div", "", outcomeOf(entry, index)),
    el("div", "hint", timeOf(startedTime ?? "")),
  );
}

function versionTrack(versions: readonly Version[]): HTMLElement {
  const track = el(
    "ol",
    { class: "track", tabindex: "0", "aria-label": "Versions" },
    ...versions.map(versionView).reverse(),
  );
  // The newest stands at the right end.
  requestAnimationFrame(() => track.dataset.kept || track.scrollTo({ left: track.scrollWidth }));
  return track;
}

function stageView(stage: Stage, scene: Scene): HTMLElement {
  const { begun, health, subject, message, causes = [] } = stage;
  return el(
    "li",
    begun ? "" : "ahead",
    el("div", "line", mark(health), el("b", "", subject), badge(stage)),
    el("div", "hint", message),
    causeList(causes, scene),
  );
}

/** `address` names it in the URL. */
export function cardView(card: Card, scene: Scene, address: string, open: boolean): HTMLElement {
  const { id, standing, tallies, versions = [], stages = [], lag, pools = [], stale, changes } = card;
  const { health, message, causes = [] } = standing;
  const headline: Child[] = [
    el("div", "line", mark(health), el("b", "", id), badge(standing), messageView(message), ...facts(standing, scene)),
    el("div", "tallies", ...tallies.map(tallyView), lag && el("div", "tally", lag)),
  ];
  const body = (): Child[] => [
    versions.length > 0 && versionTrack(versions),
    stages.length > 0 &&
      el("ol", { class: "track stages", tabindex: "0" }, ...stages.map((stage) => stageView(stage, scene))),
    causeList([...causes, ...pools], scene),
  ];
  const hasBody = versions.length + stages.length + causes.length + pools.length > 0;
  const details = hasBody && fold("", headline, body, open);
  if (details) linkWhileOpen(details, "card", address);
  return el(
    "article",
    { class: "card", "data-key": id },
    details || el("div", "headline", ...headline),
    (stale || changes) && el("div", "extras", ...extrasOf(card, scene)),
  );
}
