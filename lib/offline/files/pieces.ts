// Cuts a long text between its documents, and a long list between its items, so that each piece is parsed alone.
// Streaming parsers would do without the cuts, at ten times the CPU of JSON.parse.
import { outlineJson, STARTS_AS_JSON } from "./json.ts";
import { checkDensity, checkPiece, PIECE_LENGTH } from "./limits.ts";
import type { Excerpt } from "./parse.ts";

export interface Piece extends Excerpt {
  readonly text: string;
  /** It is an array of items, taken out of a list whose remainder is the first document of a later piece. */
  readonly isItems: boolean;
}

/** The stretch of a text that can be taken out of it. */
interface Cut extends Piece {
  readonly start: number;
  readonly end: number;
}

function documentsCut(text: string, end: number): Cut {
  return { start: 0, end, text: text.slice(0, end), isItems: false };
}

function cutJson(text: string, name: string): Cut | undefined {
  const outline = STARTS_AS_JSON.test(text) ? outlineJson(text, name) : undefined;
  const end = outline?.ends.at(-1);
  if (end) return { ...documentsCut(text, end), jsonEnds: outline?.ends };
  if (!outline?.items) return undefined;
  const { start, lastComma } = outline.items;
  const array = `[${text.slice(start, lastComma)}]`;
  return { start, end: lastComma + 1, text: array, jsonEnds: [array.length], isItems: true };
}

function cutYaml(text: string): Cut | undefined {
  const separator = [...text.matchAll(/\n---\s/g)].at(-1);
  if (separator) return documentsCut(text, separator.index + 1);
  const list = /(^(?:---\s+)?|(?:^|\n)items:\s*\n)( *)- /.exec(text);
  // An alias needs its anchor in the same piece.
  if (!list || /[:-] &\S/.test(text)) return undefined;
  const [, opening = "", indent = ""] = list;
  const start = list.index + opening.length;
  const nextKey = text.slice(start).search(/\n[^\s#-]/);
  const end = text.lastIndexOf(`\n${indent}- `, nextKey < 0 ? undefined : start + nextKey) + 1;
  return end > start ? { start, end, text: text.slice(start, end), isItems: true } : undefined;
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Holds the text that has come and is not yet parsed. A short file is a single piece. */
export class Cutter {
  pending = "";
  #linesTaken = 0;
  #nextTry = PIECE_LENGTH;

  constructor(private readonly name: string) {}

  add(block: string): Piece | undefined {
    checkPiece(this.pending.length + block.length, this.name);
    this.pending += block;
    const { pending } = this;
    if (pending.length < this.#nextTry) return undefined;
    const cut = cutJson(pending, this.name) ?? cutYaml(pending);
    this.pending = cut ? pending.slice(0, cut.start) + pending.slice(cut.end) : pending;
    // Doubling keeps the work linear where no cut is found.
    this.#nextTry = Math.max(PIECE_LENGTH, 2 * this.pending.length);
    if (!cut) {
      checkDensity(pending, this.name);
      return undefined;
    }
    const linesBefore = this.#linesTaken + countLines(pending.slice(0, cut.start));
    this.#linesTaken += countLines(cut.text);
    return { ...cut, linesBefore };
  }

  end(): Piece {
    const text = this.pending;
    this.pending = "";
    return { text, linesBefore: this.#linesTaken, isItems: false };
  }
}
