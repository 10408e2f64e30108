// Finds the top-level values of a JSON text, and the items of a list, without parsing it.
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, JsonScanner, OPEN_ARRAY } from "../../core/json-scanner.ts";
import { MAX_DEPTH, tooDeep } from "./limits.ts";

export const STARTS_AS_JSON = /^[\s[]*\{\s*"/;
/** What precedes the items of a Kubernetes list or a Rancher collection. */
const ITEMS_KEY = /"(items|data)"\s*:\s*$/;

const HASH = 0x23;
const APOSTROPHE = 0x27;

export interface Outline {
  /** Where each complete top-level value ends. */
  readonly ends: readonly number[];
  /** The text ends inside a value. */
  readonly isOpen: boolean;
  /** Of that value, if it is a list: where its first item starts, and the comma after its last complete one. */
  readonly items: { readonly start: number; readonly lastComma: number } | undefined;
}

/** Undefined if the text has something that only YAML allows. */
export function outlineJson(text: string, name: string): Outline | undefined {
  const ends: number[] = [];
  let items: Outline["items"];
  let [listDepth, start] = [0, 0];
  const scanner = new JsonScanner();
  const isJson = scanner.scan(text, (char, at, depth) => {
    if (depth > MAX_DEPTH) throw tooDeep(name);
    if (char === OPEN_ARRAY && depth <= 2 && listDepth === 0) {
      if (depth === 1 || ITEMS_KEY.test(text.slice(Math.max(0, at - 32), at))) [listDepth, start] = [depth, at + 1];
    } else if (char === COMMA && depth === listDepth) items = { start, lastComma: at };
    else if (char === CLOSE_OBJECT || char === CLOSE_ARRAY) {
      if (depth === listDepth) listDepth = 0;
      if (depth === 1) {
        ends.push(at + 1);
        items = undefined;
      }
    }
    return depth > 0 && char !== HASH && char !== APOSTROPHE;
  });
  return isJson ? { ends, isOpen: scanner.depth > 0, items } : undefined;
}
