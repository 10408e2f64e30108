// An object's past from the journal: a bar, and under it each outage with its length and its entries.
import { GLYPHS } from "../../../core/health.ts";
import { counted } from "../../../core/words.ts";
import type { Change } from "../data.ts";
import { badge, type Child, el, fold, mark, paged } from "./dom.ts";
import type { Scene } from "./scene.ts";
import { changeWords, type Terms } from "./search.ts";
import { lasted, revisionOf, timeOf } from "./words.ts";

const UNRECORDED = "not recorded";

interface Span extends Change {
  readonly end: string;
}

/** A stretch of entries that are all ready, or all not, whatever commits came in between. */
type Stretch = readonly [Span, ...Span[]];

function isOutage([first]: Stretch): boolean {
  return first.standing.health !== "ready";
}

function stretchesOf(spans: readonly Span[]): Stretch[] {
  const stretches: [Span, ...Span[]][] = [];
  for (const span of spans) {
    const last = stretches.at(-1);
    if (last && isOutage(last) === isOutage([span]) && !last.at(-1)?.isGap) last.push(span);
    else stretches.push([span]);
  }
  return stretches;
}

function outageWords(stretch: Stretch, now: string): string {
  const [first, last] = [stretch[0], stretch.at(-1) as Span];
  const began = first.notReadySince ?? first.time;
  if (last.isGap) return `from ${timeOf(began)}; its end is ${UNRECORDED}`;
  const length = lasted(began, last.end);
  if (last.end === now) return `${length && `${length} so far, `}since ${timeOf(began)}`;
  return `${length} in all, from ${timeOf(began)} to ${timeOf(last.end)}`;
}

function barOf(spans: readonly Span[]): HTMLElement {
  const parts = spans.flatMap(({ time, end, standing: { health, state }, isGap }) => {
    const known = el("span", { class: health, title: `${state} from ${timeOf(time)}` }, GLYPHS[health]);
    const gap = isGap && el("span", { class: "gap", title: UNRECORDED }, UNRECORDED);
    (gap || known).style.flexGrow = `${Math.max(1, Date.parse(end) - Date.parse(time))}`;
    return gap ? [known, gap] : known;
  });
  const label = spans.flatMap(({ standing, isGap }) => (isGap ? [standing.state, UNRECORDED] : standing.state));
  return el("div", { class: "bar", role: "img", "aria-label": label.join(", then ") }, ...parts);
}

function spanView({ time, end, standing, isGap, skipped }: Span): HTMLElement {
  const { health, message, revision } = standing;
  const length = lasted(time, end);
  const facts = [
    isGap ? `what followed is ${UNRECORDED}` : length && `for ${length}`,
    revision && revisionOf(revision),
    skipped && `${counted(skipped, "change")} before it ${UNRECORDED}`,
  ];
  return el(
    "div",
    "cause",
    el(
      "div",
      "line",
      mark(health),
      el("b", "", timeOf(time)),
      badge(standing),
      el("span", "message", message),
      ...facts.map((fact): Child => (fact ? el("span", "fact", fact) : undefined)),
    ),
  );
}

/** With `terms`, it is open and lists only the entries that have them. */
export function timeline(changes: readonly Change[], { hub }: Scene, terms?: Terms): HTMLElement {
  const spans = changes.map((change, index) => ({ ...change, end: changes[index + 1]?.time ?? hub.time }));
  const stretches = stretchesOf(spans).reverse();
  const isWanted = (span: Span): boolean => !terms || terms.every((term) => changeWords(span).includes(term));
  const stretchView = (stretch: Stretch): HTMLElement =>
    el(
      "div",
      isOutage(stretch) ? "outage" : "",
      isOutage(stretch) && el("p", "", el("b", "", "Not ready: "), outageWords(stretch, hub.time)),
      ...stretch.filter(isWanted).map(spanView).reverse(),
    );
  const outage = stretches.find(isOutage);
  const summary = [
    `${counted(changes.length, "state")} in the journal since ${timeOf(changes[0]?.time ?? "")}`,
    outage && `Last outage: ${outageWords(outage, hub.time)}`,
  ];
  const shown = stretches.filter((stretch) => stretch.some(isWanted));
  const entries = fold("hint", [summary.filter(Boolean).join(". ")], () => [paged(shown, 10, stretchView)], !!terms);
  return el("div", "timeline", barOf(spans), entries);
}
