// Keeps the reader's place while a live page is drawn anew: what is open, paged, scrolled and focused, and what is at
// the top of the window. An element is known by its path, in which a `data-key` stands in for a position.

interface Kept {
  readonly isOpen: boolean | undefined;
  readonly shown: number;
  readonly scroll: { readonly top: number; readonly left: number };
}

/** Parents come first, so that what opening one builds is visited too. A grid draws its own inside. */
function* walk(parent: Element, path = ""): Generator<[string, HTMLElement]> {
  const seen = new Map<string, number>();
  for (const child of [...parent.children] as HTMLElement[]) {
    const name = child.dataset.key ?? `${child.tagName}.${child.classList[0] ?? ""}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    const own = `${path}>${name}#${seen.get(name)}`;
    yield [own, child];
    if (child.role !== "grid") yield* walk(child, own);
  }
}

/** Returns what puts the reader back, once `root` has its new content. `top` is where the header ends. */
export function keepPlace(root: HTMLElement, top: number): () => void {
  const kept = new Map<string, Kept>();
  /** What is in sight, from the top down, with its distance from the window's top. */
  const anchors: [string, number][] = [];
  let focused: string | undefined;
  for (const [path, element] of walk(root)) {
    const isOpen = element instanceof HTMLDetailsElement ? element.open : undefined;
    const scroll = { top: element.scrollTop, left: element.scrollLeft };
    kept.set(path, { isOpen, shown: Number(element.dataset.shown ?? 0), scroll });
    if (element === document.activeElement) focused = path;
    const box = scrollY > 0 && element.dataset.key ? element.getBoundingClientRect() : undefined;
    const isAnchor = box && box.bottom > top && box.top < innerHeight && !element.closest("aside");
    if (isAnchor) anchors.push([path, box.top]);
  }
  anchors.sort(([, a], [, b]) => Math.abs(a - top) - Math.abs(b - top));
  const scrolled = scrollY;

  return () => {
    const found = new Map<string, HTMLElement>();
    for (const [path, element] of walk(root)) {
      found.set(path, element);
      const { isOpen, shown = 0 } = kept.get(path) ?? {};
      if (element instanceof HTMLDetailsElement && isOpen !== undefined) {
        element.open = isOpen;
        if (isOpen) element.dispatchEvent(new Event("toggle"));
      }
      if (shown > 0) element.dispatchEvent(new CustomEvent("extend", { detail: shown }));
    }
    for (const [path, { scroll }] of kept) {
      const element = found.get(path);
      if (!element?.matches(".grid, .track, aside, nav, .long")) continue;
      element.dataset.kept = "yes";
      element.scrollTo(scroll);
    }
    found.get(focused ?? "")?.focus({ preventScroll: true });
    scrollTo(0, scrolled);
    // A card that has changed its health moves far, and the reader stays with its neighbours.
    const shifts = anchors.flatMap(([path, was]) => {
      const element = found.get(path);
      return element ? Math.round(element.getBoundingClientRect().top - was) : [];
    });
    const votes = (shift: number): number => shifts.filter((other) => other === shift).length;
    scrollBy(0, shifts.toSorted((a, b) => votes(b) - votes(a))[0] ?? 0);
  };
}
