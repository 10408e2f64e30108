// Follows the structure of JSON text without parsing it, so that a long list can be cut into items for JSON.parse.

const QUOTE = 0x22;
export const COMMA = 0x2c;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const SPACE = 0x20;
const BACKSLASH = 0x5c;

/** `depth` counts the brackets around the character; a bracket counts itself. Returning false ends the scan. */
type Visit = (char: number, at: number, depth: number) => boolean;

/** The text may come in chunks that end anywhere. */
export class JsonScanner {
  /** How many brackets are open. */
  depth = 0;
  #inString = false;
  /** The last chunk ended in a backslash, which escapes the first character of the next. */
  #isEscaped = false;

  /** Visits each character that is neither blank nor in a string, and each opening quote. False if it was ended. */
  scan(text: string, visit: Visit): boolean {
    for (let at = this.#inString ? this.#endOfString(text, 0) + 1 : 0; at < text.length; at++) {
      const char = text.charCodeAt(at);
      if (char <= SPACE) continue;
      if (char === OPEN_OBJECT || char === OPEN_ARRAY) this.depth++;
      if (!visit(char, at, this.depth)) return false;
      if (char === QUOTE) at = this.#endOfString(text, at + 1);
      else if (char === CLOSE_OBJECT || char === CLOSE_ARRAY) this.depth--;
    }
    return true;
  }

  /** The position of the closing quote, or the text's length if the string goes on in the next chunk. */
  #endOfString(text: string, from: number): number {
    const start = this.#isEscaped ? from + 1 : from;
    for (let next = start; next <= text.length; ) {
      const quote = text.indexOf('"', next);
      const end = quote < 0 ? text.length : quote;
      let before = end;
      while (before > start && text.charCodeAt(before - 1) === BACKSLASH) before--;
      this.#isEscaped = (end - before) % 2 === 1;
      this.#inString = quote < 0;
      if (quote < 0 || !this.#isEscaped) return end;
      next = quote + 1;
    }
    return text.length;
  }
}
