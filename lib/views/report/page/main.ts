import { GLYPHS } from "../../../core/health.ts";
import type { Challenge } from "../data.ts";
import { unpack } from "../packing.ts";
import { type Child, el } from "./dom.ts";
import { createHeader } from "./header.ts";
import { follow, takeToken } from "./live.ts";
import { chosenScene, deadLink, foundElsewhere, missingIn, noSuchHub } from "./notices.ts";
import { keepPlace } from "./place.ts";
import { healthOf, isSameHub, type Scene, sceneOf, type World, worstScenesFirst } from "./scene.ts";
import { search } from "./search.ts";
import { sections } from "./sections.ts";
import { challengeView, signInForm } from "./sign-in.ts";
import { hubTabs, introduction, tiles } from "./summary.ts";
import { amendView, currentView, recordView, UNFILTERED, type View } from "./view.ts";
import { wallView } from "./wall.ts";
import { timeOf } from "./words.ts";

/** Ages move on, so a live page is drawn this often even if nothing changes. */
const REDRAW_MS = 30_000;
/** A click is lost if its target is replaced while the button is down. */
const CLICK_MS = 500;

const header = createHeader(choose);
const main = el("main", "");
let world: World | undefined;
let challenge: Challenge | undefined;
let [drawnAt, pressedAt] = [0, 0];
/** The view points at something that has not come yet, such as the incident of an alert that was quicker. */
let isAwaited = true;
let form: { readonly hub: string; readonly element: HTMLElement } | undefined;

function hubView(world: World, scenes: readonly Scene[], scene: Scene | undefined, view: View): Child[] {
  const results = scenes.map((one) => [one, search(one, view)] as const);
  const tabs = hubTabs(results, world.unread, scene, view);
  const found = results.find(([one]) => one === scene)?.[1];
  if (!scene || !found) {
    const locked = world.unread.find(({ name, needsSignIn }) => needsSignIn && isSameHub(name, view.hub));
    // The form outlives news of other hubs, and so does what is typed into it.
    if (locked && form?.hub !== locked.name) form = { hub: locked.name, element: signInForm([locked.name]) };
    return [tabs, locked ? form?.element : view.hub && !world.disconnected && noSuchHub(world, view.hub)];
  }
  const others = results.filter(([one]) => one !== scene);
  return [
    el("div", "", tabs, ...introduction(scene, world.isLive)),
    el(
      "div",
      scene.lost ? "results outdated" : "results",
      deadLink(scene, scenes, view),
      view.q && foundElsewhere(others, world),
      tiles(found, view),
      ...sections(found, scene, view),
    ),
  ];
}

function render(): void {
  const scenes = worstScenesFirst(world?.scenes ?? []);
  const scene = chosenScene(scenes, currentView());
  isAwaited = !scene || Boolean(missingIn(scene, currentView()));
  const hasSeveral = scenes.length + (world?.unread.length ?? 0) > 1;
  // Which hub is the worst changes, and neither the reader nor a link should go with it.
  if (scene && hasSeveral && !isAwaited && !currentView().wall) amendView({ hub: scene.hub.name });
  const view = currentView();
  const sign = scene && world?.isLive ? `${scene.lost ? "Out of date:" : GLYPHS[healthOf(scene)]} ` : "";
  document.title = scene ? `${sign}Rollcall: ${scene.hub.name}` : "Rollcall";
  document.body.className = world && view.wall ? "on-wall" : "";
  header.update(world, scene, view);
  if (!world) main.replaceChildren(challenge ? challengeView(challenge) : el("p", "hint", "Connecting…"));
  else main.replaceChildren(view.wall ? wallView(world) : el("div", "", ...hubView(world, scenes, scene, view)));
  drawnAt = Date.now();
}

/** Brings the answer into view: what is picked, what a filter has left, or the top of the page. */
function reveal(): void {
  const { q, section } = currentView();
  // On a phone the tiles are a strip, which each rendering puts back to its start.
  for (const tile of main.querySelectorAll('[aria-current="true"]')) tile.scrollIntoView({ block: "nearest" });
  const picked = main.querySelector(".heatmap.picked")?.closest("section") ?? main.querySelector(".picked");
  const results = main.querySelector<HTMLElement>(".results");
  if (picked && !isAwaited) picked.scrollIntoView();
  else if ((q || section) && results && results.offsetTop > innerHeight / 4) results.scrollIntoView();
  else scrollTo(0, 0);
}

function show(): void {
  render();
  // A heat map fills itself in a microtask.
  queueMicrotask(reveal);
}

function choose(change: Partial<View>, gesture?: string): void {
  recordView(change, gesture);
  show();
}

function redraw(): void {
  if (Date.now() - pressedAt < CLICK_MS) return void setTimeout(redraw, 50);
  const [wasAwaited, putBack] = [isAwaited, keepPlace(main, header.element.offsetHeight)];
  render();
  queueMicrotask(wasAwaited && !isAwaited ? reveal : putBack);
}

function onWorld(next: World, isNews: boolean): void {
  [world, challenge] = [next, undefined];
  if (isNews || Date.now() - drawnAt > REDRAW_MS) return void redraw();
  const view = currentView();
  const shown = view.wall ? next.scenes : [chosenScene(worstScenesFirst(next.scenes), view) ?? []].flat();
  const [oldest = ""] = shown.map(({ hub }) => hub.time).sort();
  for (const time of main.querySelectorAll(".as-of")) time.textContent = timeOf(oldest);
}

function onChallenge(next: Challenge): void {
  [world, challenge, form] = [undefined, next, undefined];
  render();
  main.querySelector("input")?.focus();
}

// Following a link within the page fires this too.
addEventListener("popstate", () => {
  if (!saved) takeToken();
  show();
});
for (const type of ["pointerdown", "click"]) {
  addEventListener(type, () => {
    pressedAt = type === "click" ? 0 : Date.now();
  });
}
document.addEventListener("keydown", (event) => {
  if (!world || (event.target as Element).closest?.("form")) return;
  if (event.key === "Escape") choose(currentView().wall ? { wall: "" } : UNFILTERED);
  else if (event.key === "/" && event.target !== header.searchBox) {
    header.searchBox.focus();
    header.searchBox.select();
  } else return;
  event.preventDefault();
});

const saved = document.getElementById("data")?.textContent;
document.body.append(header.element, main);
if (saved) {
  const { hubs, failures } = unpack(saved);
  world = { scenes: hubs.map(sceneOf), unread: failures, isLive: false };
} else {
  takeToken();
  void follow({ onWorld, onChallenge });
}
show();
