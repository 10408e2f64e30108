// Causes: the tree under an object, and the list that the page opens on.
import type { Cause, Variant } from "../../../core/verdict.ts";
import type { Trouble } from "../data.ts";
import { inNaturalOrder } from "../order.ts";
import { badge, type Child, el, fold, keyed, link, mark, paged } from "./dom.ts";
import type { Scene } from "./scene.ts";
import { UNFILTERED } from "./view.ts";
import { between, revisionOf, shortener, timeOf } from "./words.ts";

const NAMED_MEMBERS = 5;
/** A longer message gets a block of its own. */
const SHORT_MESSAGE = 140;

export function messageView(message: string | undefined): Child {
  return message && el("span", message.length > SHORT_MESSAGE ? "message long" : "message", message);
}

/** Its age at the hub's time, and its commit or version. */
export function facts(
  { since, latestSince, revision }: Pick<Cause, "since" | "latestSince" | "revision">,
  { hub }: Scene,
): Child[] {
  const [youngest, oldest] = [between(latestSince, hub.time), between(since, hub.time)];
  const age = youngest && youngest !== oldest ? `${youngest} to ${oldest}` : oldest;
  return [
    since && age && el("time", { class: "fact", datetime: since, title: `since ${timeOf(since)}` }, `for ${age}`),
    revision && el("span", { class: "fact", title: revision }, revisionOf(revision)),
  ];
}

function memberView(id: string, { clusterNames }: Scene): HTMLElement {
  const name = clusterNames.get(id);
  return name ? link("chip", { ...UNFILTERED, cluster: id }, name) : el("span", "chip", id);
}

export function memberChips(ids: readonly string[], scene: Scene): HTMLElement {
  const sorted = inNaturalOrder(ids, (id) => scene.clusterNames.get(id) ?? id);
  return paged(sorted, NAMED_MEMBERS, (id) => memberView(id, scene), "chips");
}

/** The verdict's order stands, but for neighbours that differ only in a number. */
function numbersInOrder(causes: readonly Cause[]): Cause[] {
  const likeness = ({ health, state, subject, members }: Cause): string =>
    `${health} ${state} ${members?.length} ${subject.replace(/\d+/g, "")}`;
  const runs: Cause[][] = [];
  for (const cause of causes) {
    const run = runs.at(-1);
    if (run?.[0] && likeness(run[0]) === likeness(cause)) run.push(cause);
    else runs.push([cause]);
  }
  return runs.flatMap((run) => inNaturalOrder(run, ({ subject }) => subject));
}

export function causeList(causes: readonly Cause[], scene: Scene): Child {
  const view = (cause: Cause): HTMLElement =>
    keyed(`${cause.subject.replace(/^\d+ (of \d+ )?/, "")} ${cause.state}`, causeView(cause, scene));
  return causes.length > 0 && paged(numbersInOrder(causes), 10, view);
}

/** Says that a group's text is only an example, and opens on each text with those that have it. */
function variantsView(variants: readonly Variant[] | undefined, scene: Scene): Child {
  if (!variants) return undefined;
  const variantView = (variant: Variant): HTMLElement => {
    const { message, members, causes = [] } = variant;
    return el(
      "div",
      "cause",
      el("div", "line", messageView(message), ...facts(variant, scene)),
      memberChips(members, scene),
      causeList(causes, scene),
    );
  };
  const title = el("span", "hint", `The text is an example. See all ${variants.length} variants`);
  return fold("", [title], () => [paged(variants, 10, variantView)], false);
}

export function causeView(cause: Cause, scene: Scene): HTMLElement {
  const { health, subject, message, members = [], causes = [] } = cause;
  const [only = ""] = members;
  const isNamedBySubject = members.length === 1 && subject.includes(only);
  const isCluster = isNamedBySubject && scene.clusterNames.has(only);
  const title = el("b", "", isCluster ? link("", { ...UNFILTERED, cluster: only }, subject) : subject);
  return el(
    "div",
    "cause",
    el("div", "line", mark(health), title, badge(cause), messageView(message), ...facts(cause, scene)),
    members.length > 0 && !isNamedBySubject && memberChips(members, scene),
    causeList(causes, scene),
    variantsView(cause.variants, scene),
  );
}

export function troubleView(trouble: Trouble, scene: Scene): HTMLElement {
  const { health, subject, message, members = [], bundles, objects, labels, causes = [] } = trouble;
  const searchFor = (q: string, text: string): HTMLElement => link("chip", { ...UNFILTERED, q }, text);
  const titled = (title: string, chips: HTMLElement): HTMLElement =>
    keyed(title, el("div", "titled", el("span", "hint", title), chips));
  const row = (title: string, items: readonly string[], render: (item: string) => HTMLElement): Child =>
    items.length > 0 && titled(title, paged(inNaturalOrder(items, String), NAMED_MEMBERS, render, "chips"));
  const shorten = shortener(bundles);
  // Without words of its own, the message is already that of the first resource.
  const further = causes.filter((cause, index) => index > 0 || !message?.includes(cause.subject));
  return el(
    "article",
    { class: "trouble", "data-key": `${trouble.state} ${bundles[0] ?? objects[0] ?? ""}` },
    el(
      "div",
      "line",
      mark(health),
      badge(trouble),
      messageView(message),
      el("span", "facts", ...facts(trouble, scene)),
    ),
    el(
      "div",
      "reach",
      members.length > 0 && el("b", "", subject),
      row(members.length > 1 ? "all" : "with", labels, (label) => searchFor(label, label)),
      row(bundles.length > 1 ? "bundles" : "bundle", bundles, (id) => searchFor(id, shorten(id))),
      row("in", objects, (name) => searchFor(name, name)),
      members.length > 0 && titled("on", memberChips(members, scene)),
    ),
    objects.length === 0 && causeList(further, scene),
    variantsView(trouble.variants, scene),
  );
}
