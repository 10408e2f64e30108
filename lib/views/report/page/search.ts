// Narrows a hub to what a view asks for. Each word of a search must be found on one path through an object's causes.
import { HEALTHS } from "../../../core/health.ts";
import type { Cause, Standing } from "../../../core/verdict.ts";
import type { Card, Deck, Judged, Matrix, Row, Section, Trouble } from "../data.ts";
import type { Scene } from "./scene.ts";
import type { View } from "./view.ts";
import { outcomeOf, revisionOf, STALE } from "./words.ts";

type Terms = readonly string[];

/** A section with only what matches. Its rank is that of its best name, by `rankOf`. */
type Narrowed<T> = T & { readonly rank: number };

/** `shown` are the indexes of the columns that have a matching cell. */
export type NarrowedMatrix = Narrowed<Matrix> & { readonly shown: readonly number[] };

export interface Found {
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
    subject: cause.subject.replace(/^\d+ /, `${members.length} of $&`),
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
    return this.scene.hub.troubles.flatMap((trouble) => {
      const { bundles, objects, labels } = trouble;
      const open = lacking(this.#terms, [...bundles, ...objects, ...labels].join(" "));
      return (this.#isWanted(trouble) && this.#cause(trouble, open)) || [];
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
    const matches = (row: Row): boolean => {
      const { displayName = "", labels, standing, cells } = row;
      const open = lacking(this.#terms, [matrix.title, extraWordsOf(row), displayName, ...labels].join(" "));
      const matching = cells.filter((cell) => {
        if (!cellLacks.has(cell)) cellLacks.set(cell, lacking(columnLacks[cell.column] ?? [], allWordsOf(cell)));
        return this.#isWanted(cell) && !open.some((term) => cellLacks.get(cell)?.includes(term));
      });
      if (!this.#isWanted(standing)) return false;
      for (const { column } of matching) shown.add(column);
      return matching.length > 0 || lacking(open, allWordsOf(standing)).length === 0;
    };
    const { items, rank } = this.#ranked(matrix.rows.filter(matches), ({ id, displayName = id }) => [id, displayName]);
    return { ...matrix, rows: items, rank, shown: [...shown].sort((a, b) => a - b) };
  }

  #isWanted({ health }: Standing): boolean {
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
    return causes.length > 0 || isInStage ? { ...card, standing: { ...standing, causes } } : undefined;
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

export function search(scene: Scene, view: View): Found {
  const narrow = new Search(scene, view);
  return {
    troubles: narrow.troubles(),
    matrices: scene.hub.matrices.map((matrix) => narrow.matrix(matrix)),
    decks: scene.hub.decks.map((deck) => narrow.deck(deck)),
  };
}
