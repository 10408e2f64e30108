// Narrows a hub to what a view asks for. Each word of a search must be found on one path through an object's causes.
import { HEALTHS } from "../../../core/health.ts";
import type { Cause, Standing } from "../../../core/verdict.ts";
import type {
  Card,
  Cell,
  Change,
  Deck,
  Hub,
  IncidentCard,
  Judged,
  Matrix,
  Moment,
  Row,
  Section,
  Trouble,
} from "../data.ts";
import type { Scene } from "./scene.ts";
import type { View } from "./view.ts";
import { outcomeOf, revisionOf, STALE, timeOf } from "./words.ts";

export type Terms = readonly string[];

/** With `timelineTerms`, it was found only by the entries of its timeline that have those. */
export type Matched<T extends Judged> = T & { readonly timelineTerms?: Terms };

/** A section with only what matches. Its rank is that of its best name, by `rankOf`. */
type Narrowed<T> = T & { readonly rank: number };

/** `shown` are the indexes of the columns that have a matching cell. */
export type NarrowedMatrix = Narrowed<Matrix> & { readonly shown: readonly number[] };

export interface Found {
  readonly incidents: readonly IncidentCard[];
  readonly troubles: readonly Trouble[];
  readonly matrices: readonly NarrowedMatrix[];
  readonly decks: readonly Narrowed<Deck>[];
}

function wordsOf({ health, state, message, revision }: Standing): string {
  const words = [health === "failed" ? "failed errors" : health, state, message];
  return [...words, revision, revision && revisionOf(revision)].join(" ");
}

function allWordsOf(standing: Standing): string {
  const inner = (standing.causes ?? []).map((cause) => `${cause.subject} ${allWordsOf(cause)}`);
  return [wordsOf(standing), ...inner].join(" ");
}

function extraWordsOf({ id, stale }: Judged): string {
  return stale ? `${id} ${STALE} ${stale.fields.join(" ")}` : id;
}

/** In lower case. Its health is left out, so that `failed` finds what is failed, and not all that ever was. */
export function changeWords({ time, standing: { state, message, revision } }: Change): string {
  return [timeOf(time), state, message, revision, revision && revisionOf(revision)].join(" ").toLowerCase();
}

function foundInTimeline<T extends Judged>(item: T, terms: Terms): Matched<T> | undefined {
  const isFound = item.changes?.some((change) => lacking(terms, changeWords(change)).length === 0);
  return isFound ? { ...item, timelineTerms: terms } : undefined;
}

/** The terms that are not in the text. */
function lacking(terms: Terms, text: string): Terms {
  const lower = text.toLowerCase();
  return terms.filter((term) => !lower.includes(term));
}

/** 2 if a term is one of the names, with or without its namespace; 1 if it is part of one. */
function rankOf(terms: Terms, ...names: string[]): number {
  const lower = names.map((name) => name.toLowerCase());
  const query = [...terms, terms.join(" ")];
  if (lower.some((name) => query.some((term) => name === term || name.endsWith(`/${term}`)))) return 2;
  return Number(lower.some((name) => terms.some((term) => name.includes(term))));
}

function textOf({ message, causes }: Pick<Standing, "message" | "causes">): Pick<Standing, "message" | "causes"> {
  return { message, causes };
}

/** A grouped cause with only these members, and without the facts that may be those of the others. */
function narrowed<T extends Cause>(cause: T, members: readonly string[]): T {
  if (!cause.members?.length) return cause;
  if (members.length === cause.members.length) return { ...cause, members };
  const kept = new Set(members);
  const variants = cause.variants
    ?.map((one) => ({ ...one, members: one.members.filter((id) => kept.has(id)), since: undefined }))
    .filter((one) => one.members.length > 0);
  return {
    ...cause,
    ...textOf(variants?.[0] ?? cause),
    subject: cause.subject.replace(/^(?:\d+ of )?(\d+ )/, `${members.length} of $1`),
    members,
    variants: variants && variants.length > 1 ? variants : undefined,
    since: cause.latestSince ? undefined : cause.since,
    latestSince: undefined,
    revision: cause.revision?.includes(", ") ? undefined : cause.revision,
    ...("bundles" in cause && (cause.bundles as unknown[]).length > 1 && { bundles: [] }),
  };
}

class Search {
  readonly #terms: Terms;
  readonly #healths: readonly string[];

  constructor(
    private readonly scene: Scene,
    { q, only }: View,
  ) {
    const terms = q.toLowerCase().split(/\s+/).filter(Boolean);
    // As text, "ready" alone would find "not ready" and "0 of 2 ready".
    const wantsReady = terms.join(" ") === "ready";
    this.#terms = wantsReady ? [] : terms;
    this.#healths = HEALTHS.filter((health) => (health === "ready" ? !only : !wantsReady));
  }

  troubles(): Trouble[] {
    return this.scene.hub.troubles.flatMap((whole) => {
      const trouble = this.#inNamedPlaces(whole);
      const { bundles, objects, labels } = trouble;
      const open = lacking(this.#terms, [...bundles, ...objects, ...labels].join(" "));
      return (this.#isWanted(trouble) && this.#cause(trouble, open)) || [];
    });
  }

  incidents(): IncidentCard[] {
    return (this.scene.hub.incidents ?? []).filter(({ id, isOpen, severity, summary, cause, members, timeline }) => {
      if (!this.#isWanted(isOpen ? cause : { health: "ready" })) return false;
      const names = members.flatMap((member) => [member, this.scene.clusterNames.get(member)]);
      const state = isOpen ? `open ${severity} ${wordsOf(cause)}` : `resolved ${cause.state} ${cause.message}`;
      const open = lacking(this.#terms, ["incidents", id, summary, state, ...names].join(" "));
      const has = ({ subject, state, message }: Moment): boolean =>
        lacking(open, [subject, state, message].join(" ")).length === 0;
      return open.length === 0 || timeline.some(has);
    });
  }

  deck(deck: Deck): Narrowed<Deck> {
    const cards = deck.cards.flatMap((card) => this.#card(card, lacking(this.#terms, deck.title)) ?? []);
    const { items, rank } = this.#ranked(cards, ({ id }) => [id]);
    return { ...deck, cards: items, rank };
  }

  /** A term may be found in a cell's cluster, in its column or in the cell itself. */
  matrix(matrix: Matrix): NarrowedMatrix {
    const columnLacks = matrix.columns.map(({ id }) => lacking(this.#terms, `${matrix.noun} ${id}`));
    // Equal cells are one object, so each is searched once.
    const cellLacks = new Map<Standing, Terms>();
    const shown = new Set<number>();
    const matched = (row: Row): Row | undefined => {
      const { displayName = "", labels, standing, cells } = row;
      const open = lacking(this.#terms, [matrix.title, extraWordsOf(row), displayName, ...labels].join(" "));
      const matching = cells.filter((cell) => {
        if (!cellLacks.has(cell)) cellLacks.set(cell, lacking(columnLacks[cell.column] ?? [], allWordsOf(cell)));
        return this.#isWanted(cell) && !open.some((term) => cellLacks.get(cell)?.includes(term));
      });
      if (!this.#isWanted(standing)) return undefined;
      for (const { column } of matching) shown.add(column);
      return matching.length > 0 || lacking(open, allWordsOf(standing)).length === 0 ? row : foundInTimeline(row, open);
    };
    const { items, rank } = this.#ranked(
      matrix.rows.flatMap((row) => matched(row) ?? []),
      ({ id, displayName = id }) => [id, displayName],
    );
    return { ...matrix, rows: items, rank, shown: [...shown].sort((a, b) => a - b) };
  }

  /** A cause of several bundles or objects, with only those that the search names, and counted anew. */
  #inNamedPlaces(trouble: Trouble): Trouble {
    const open = lacking(this.#terms, allWordsOf(trouble));
    const named = (all: readonly string[]): readonly string[] => {
      const ranks = all.map((name) => rankOf(open, name));
      const best = ranks.reduce((most, rank) => Math.max(most, rank), 0);
      return all.filter((_, index) => ranks[index] === best);
    };
    const [bundles, objects] = [named(trouble.bundles), named(trouble.objects)];
    const { members = [] } = trouble;
    if (bundles.length === trouble.bundles.length && objects.length === trouble.objects.length) return trouble;
    const paths = new Set([...bundles, ...objects.map((name) => name.slice(name.indexOf(" ") + 1))]);
    const having = this.scene.hub.matrices.flatMap(({ rows, columns }) => {
      const has = (cell: Cell): boolean => cell.state === trouble.state && paths.has(columns[cell.column]?.id ?? "");
      return rows.filter(({ cells }) => cells.some(has)).map(({ id }) => id);
    });
    const ids = new Set(having);
    const left = members.filter((id) => ids.has(id));
    return { ...(left.length > 0 ? narrowed(trouble, left) : trouble), bundles, objects };
  }

  #isWanted({ health }: Pick<Standing, "health">): boolean {
    return this.#healths.includes(health);
  }

  #ranked<T>(items: readonly T[], namesOf: (item: T) => string[]): { items: readonly T[]; rank: number } {
    if (this.#terms.length === 0) return { items, rank: 0 };
    const ranked = items.map((item) => ({ item, rank: rankOf(this.#terms, ...namesOf(item)) }));
    ranked.sort((a, b) => b.rank - a.rank);
    return { items: ranked.map(({ item }) => item), rank: ranked[0]?.rank ?? 0 };
  }

  #card(card: Card, terms: Terms): Card | undefined {
    const { standing, versions = [], stages } = card;
    if (!this.#isWanted(standing)) return undefined;
    const history = versions.map((entry, index) => `${entry.version} ${outcomeOf(entry, index)}`);
    const open = lacking(terms, [extraWordsOf(card), wordsOf(standing), ...history].join(" "));
    if (open.length === 0) return card;
    const causes = this.#causes(standing.causes, open);
    const isInStage = this.#causes(stages, open).length > 0;
    return causes.length > 0 || isInStage
      ? { ...card, standing: { ...standing, causes } }
      : foundInTimeline(card, open);
  }

  #causes(causes: readonly Cause[] = [], terms: Terms): Cause[] {
    return causes.flatMap((cause) => this.#cause(cause, terms) ?? []);
  }

  /** The cause with only the members, or else the inner causes, that have the terms which it lacks itself. */
  #cause<T extends Cause>(cause: T, terms: Terms): T | undefined {
    const open = lacking(terms, `${cause.subject} ${wordsOf(cause)}`);
    if (open.length === 0) return cause;
    const namesOf = (id: string): string[] => [id, this.scene.clusterNames.get(id) ?? id];
    const having = (ids: readonly string[], words: string): string[] => {
      const stillOpen = lacking(open, words);
      return ids.filter((id) => lacking(stillOpen, namesOf(id).join(" ")).length === 0);
    };
    if (cause.variants) {
      const members = cause.variants.flatMap((one) => having(one.members, allWordsOf({ ...cause, ...textOf(one) })));
      return members.length > 0 ? narrowed(cause, this.#ranked([...new Set(members)], namesOf).items) : undefined;
    }
    const causes = this.#causes(cause.causes, open);
    if (causes.length > 0) return { ...cause, causes };
    const members = having(cause.members ?? [], allWordsOf(cause));
    return members.length > 0 ? narrowed(cause, this.#ranked(members, namesOf).items) : undefined;
  }
}

/** Each heat map goes ahead of the cards of its own API group. */
export function inOrder<M extends Matrix, D extends Deck>({
  matrices,
  decks,
}: {
  matrices: readonly M[];
  decks: readonly D[];
}): (M | D)[] {
  const placeOf = ({ group }: Section): number => decks.findIndex((deck) => deck.group === group);
  return [...matrices, ...decks].sort((a, b) => placeOf(a) - placeOf(b));
}

/** Each section with its rows or cards. */
export function itemsOf(hub: Pick<Hub, "matrices" | "decks">): [Section, readonly Judged[]][] {
  return inOrder(hub).map((section) => [section, "rows" in section ? section.rows : section.cards]);
}

export function search(scene: Scene, view: View): Found {
  const narrow = new Search(scene, view);
  return {
    incidents: narrow.incidents(),
    troubles: narrow.troubles(),
    matrices: scene.hub.matrices.map((matrix) => narrow.matrix(matrix)),
    decks: scene.hub.decks.map((deck) => narrow.deck(deck)),
  };
}
