import { GLYPHS, type Health } from "../../../core/health.ts";
import type { Standing } from "../../../core/verdict.ts";
import type { Tally } from "../data.ts";
import { hrefOf, type View } from "./view.ts";
import { figure } from "./words.ts";

export type Child = Node | string | false | undefined;

/** The only way that the page makes elements. Strings become text nodes, never markup. */
export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: string | Record<string, string>,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  const pairs = Object.entries(typeof attributes === "string" ? { class: attributes } : attributes);
  for (const [name, value] of pairs) if (value) element.setAttribute(name, value);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  const element = el("button", { type: "button" }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** A link to the present view with this change. */
export function link(className: string, change: Partial<View>, ...children: Child[]): HTMLAnchorElement {
  const element = el("a", { class: className, href: hrefOf(change) }, ...children);
  // The view may have changed since, as by opening a card.
  for (const type of ["pointerenter", "focus"]) {
    element.addEventListener(type, () => element.setAttribute("href", hrefOf(change)));
  }
  return element;
}

/** Names an element among its siblings, so that it is known again when a live page is drawn anew. */
export function keyed(key: string, element: HTMLElement): HTMLElement {
  element.dataset.key = key;
  return element;
}

export function bar(shares: Tally["shares"]): HTMLElement {
  const parts = shares.map(([health, count]) => {
    const part = el("span", { class: health, title: `${figure(count)} ${health}` });
    part.style.flexGrow = `${count}`;
    return part;
  });
  return el("div", "bar", ...parts);
}

export function mark(health: Health): HTMLElement {
  return el("span", { class: `mark ${health}`, role: "img", "aria-label": health }, GLYPHS[health]);
}

export function badge({ health, state }: Standing): Child {
  return state && el("span", `badge ${health}`, state);
}

/** Builds only the first items, and more on request. */
export function paged<T>(
  items: readonly T[],
  first: number,
  render: (item: T) => HTMLElement,
  className = "list",
): HTMLElement {
  const list = el("div", className, ...items.slice(0, first).map((item) => render(item)));
  let shown = first;
  const label = (): string => `${figure(items.length - shown)} more`;
  const extend = (count: number): HTMLElement | undefined => {
    const added = items.slice(shown, count).map((item) => render(item));
    shown += added.length;
    list.dataset.shown = `${count}`;
    more.before(...added);
    more.textContent = label();
    if (shown >= items.length) more.remove();
    return added[0];
  };
  const more = button(label(), () => {
    const added = extend(shown + 100);
    if (more.isConnected) return;
    added?.setAttribute("tabindex", "-1");
    added?.focus();
  });
  list.addEventListener("extend", (event) => extend((event as CustomEvent<number>).detail));
  if (items.length > first) list.append(more);
  return list;
}

/** A disclosure whose body is built when it first opens. */
export function fold(className: string, summary: Child[], body: () => Child[], open = false): HTMLDetailsElement {
  const details = el("details", className, el("summary", "", ...summary));
  const fill = (): void => {
    if (details.childElementCount === 1) details.append(el("div", "body", ...body()));
  };
  details.addEventListener("toggle", fill);
  details.open = open;
  if (open) fill();
  return details;
}
