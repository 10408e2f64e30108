// What the reader has chosen to see. It lives in the URL's fragment, so reloading, going back and sending a link keep it.
const KEYS = ["hub", "q", "only", "section", "cluster", "column", "card", "incident", "wall", "theme"] as const;

/**
 * `q` is the search, `only` is set for "only not ready", and `cluster` and `column` pick a cell. `card` is the card that
 * was opened last, as `SECTION/ID`.
 */
export type View = Readonly<Record<(typeof KEYS)[number], string>>;

export const UNPICKED: Partial<View> = { cluster: "", column: "", card: "", incident: "" };
export const UNFILTERED: Partial<View> = { q: "", only: "", section: "", ...UNPICKED };

export function currentView(): View {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])) as View;
}

export function hrefOf(change: Partial<View>): string {
  const chosen = Object.entries({ ...currentView(), ...change }).filter(([, value]) => value);
  return `#${String(new URLSearchParams(chosen)).replaceAll("%2F", "/")}`;
}

/** Changes in a row of one `gesture`, such as typing, are a single step for the back button. */
export function recordView(change: Partial<View>, gesture?: string): void {
  const href = hrefOf(change);
  if (href === hrefOf({})) return;
  history[gesture && history.state === gesture ? "replaceState" : "pushState"](gesture, "", href);
}

/** A change that is no step for the back button. It also drops whatever else the fragment holds. */
export function amendView(change: Partial<View>): void {
  history.replaceState(history.state, "", hrefOf(change));
}

/** Makes the URL name a card while the reader has it open. */
export function linkWhileOpen(details: HTMLDetailsElement, key: "card" | "incident", value: string): void {
  // A click comes before the toggle, and unlike that it is always the reader's doing.
  details.firstElementChild?.addEventListener("click", () => {
    if (!details.open) amendView({ ...UNPICKED, [key]: value });
    else if (currentView()[key] === value) amendView({ [key]: "" });
  });
}
