// What is always in view: the hub's name, the controls, and whether a live page is out of date.
import { button, el } from "./dom.ts";
import { signOut } from "./live.ts";
import { recall, remember } from "./memory.ts";
import { outdatedLines } from "./notices.ts";
import type { Scene, World } from "./scene.ts";
import { amendView, currentView, UNPICKED, type View } from "./view.ts";

const MOST_LINES = 3;

interface Header {
  readonly element: HTMLElement;
  readonly searchBox: HTMLInputElement;
  /** Without a world there is nothing to control yet. */
  update(world: World | undefined, scene: Scene | undefined, view: View): void;
}

export function createHeader(choose: (change: Partial<View>, gesture?: string) => void): Header {
  const searchBox = el("input", {
    type: "search",
    placeholder: "Search names, states, messages",
    "aria-label": "Search",
  });
  const onlyUnready = el("input", { type: "checkbox" });
  const hubName = el("span", "hub");
  const pulse = el("span", "pulse");
  const leave = button("Sign out", signOut);
  const banner = el("div", { class: "banner", role: "alert" });
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const theme = button("", () => {
    remember("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    amendView({ theme: "" });
    applyTheme();
  });
  const wall = button("Wall", () => choose({ wall: "1" }));
  const filters = el("div", "filters", searchBox, el("label", "", onlyUnready, "Not ready"));
  const controls = el("div", "controls", el("b", "", "Rollcall"), hubName, pulse, filters, wall, theme, leave);
  const element = el("header", "", controls, banner);

  function applyTheme(): void {
    const chosen = currentView().theme || recall("theme");
    const isDark = chosen ? chosen === "dark" : prefersDark.matches;
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    theme.textContent = isDark ? "Light" : "Dark";
    for (const canvas of document.querySelectorAll("canvas")) canvas.dispatchEvent(new Event("repaint"));
  }

  searchBox.addEventListener("input", () => choose({ q: searchBox.value, ...UNPICKED }, "typing"));
  onlyUnready.addEventListener("change", () => choose({ only: onlyUnready.checked ? "unready" : "", ...UNPICKED }));
  prefersDark.addEventListener("change", applyTheme);

  return {
    element,
    searchBox,
    update(world, scene, view) {
      applyTheme();
      if (searchBox.value !== view.q) searchBox.value = view.q;
      onlyUnready.checked = Boolean(view.only);
      hubName.textContent = scene?.hub.name ?? "";
      [filters.hidden, wall.hidden, leave.hidden] = [!world, !world, !world?.isSignedIn];
      pulse.hidden = !world?.isLive || !scene || scene.hub.isDump;
      pulse.className = scene?.lost ? "pulse failed" : "pulse ready";
      pulse.textContent = scene?.lost ? "Not live" : "Live";
      const lines = world ? outdatedLines(world) : [];
      const shown = lines.slice(0, MOST_LINES).map(([lead, rest]) => el("p", "", el("b", "", lead), ` ${rest}`));
      if (lines.length > MOST_LINES) shown.push(el("p", "", `The same goes for ${lines.length - MOST_LINES} more.`));
      // A screen reader announces it each time that it is set.
      if (shown.map((line) => line.textContent).join("") !== banner.textContent) banner.replaceChildren(...shown);
      // What is scrolled to must clear the header.
      document.documentElement.style.scrollPaddingTop = `${element.offsetHeight + 8}px`;
    },
  };
}
