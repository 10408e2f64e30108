/** Controls that a terminal obeys, and characters that reorder or hide text. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

function escaped(char: string): string {
  return char.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Spells those characters out as `\uXXXX`, but for line feeds. In JSON text the value stays the same. */
export function withControlsEscaped(text: string): string {
  return text.replace(UNSAFE, (char) => (char === "\n" ? char : escaped(char)));
}
