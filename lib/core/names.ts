// Names as people type them.
import didYouMean from "didyoumean2";
import { UserError } from "./errors.ts";
import { type Kind, resourceOf } from "./objects.ts";
import { someOf } from "./words.ts";

const MOST_OFFERED = 50;

/** An error for a word that is none of `known`, with the nearest one if it looks like a typo. */
export function unknownWord(what: string, word: string, known: readonly string[]): UserError {
  const nearest = didYouMean(word, [...known], { threshold: 0.6 });
  const remedy = nearest ? `Did you mean ${nearest}?` : `Use one of: ${someOf(known, MOST_OFFERED)}.`;
  return new UserError(`Unknown ${what} "${word}". ${remedy}`);
}

/** The kinds that one of kubectl's spellings can mean: `deploy`, `Deployment`, `deployments.apps`, `deployments.v1.apps`. */
export function kindsSpelled(spelling: string, kinds: readonly Kind[]): Kind[] {
  const [word = "", ...rest] = spelling.toLowerCase().split(".");
  const group = rest.join(".").replace(/^v\d+((alpha|beta)\d+)?(\.|$)/, "");
  const found = kinds.filter(
    (kind) =>
      [kind.kind.toLowerCase(), kind.plural, ...(kind.shortNames ?? [])].includes(word) && kind.group.startsWith(group),
  );
  const exact = found.filter((kind) => rest.length > 0 && kind.group === group);
  return [...new Map((exact.length > 0 ? exact : found).map((kind) => [resourceOf(kind), kind])).values()];
}

/** As in kubectl, a kind's own name outranks another's short name, and the core group, which has no name to add, the rest. */
function likeliest(spelling: string, found: readonly Kind[]): readonly Kind[] {
  const word = spelling.toLowerCase().split(".")[0];
  const byName = found.filter(({ kind, plural }) => word === kind.toLowerCase() || word === plural);
  const rivals = byName.length > 0 ? byName : found;
  return rivals.some(({ group }) => !group) ? rivals.filter(({ group }) => !group) : rivals;
}

export function parseKind(spelling: string, kinds: readonly Kind[]): Kind {
  const found = likeliest(spelling, kindsSpelled(spelling, kinds));
  if (found.length > 1) {
    throw new UserError(`The kind "${spelling}" is ambiguous. Use one of: ${found.map(resourceOf).join(", ")}.`);
  }
  if (found[0]) return found[0];
  throw unknownWord("kind", spelling, [...new Set(kinds.map(({ kind }) => kind.toLowerCase()))]);
}

/** The two halves of `KIND/NAME`. */
export function splitKindName(text: string): [kind: string, name: string] {
  const [kind, name, ...rest] = text.split("/");
  if (!kind || !name || rest.length > 0) {
    throw new UserError(`"${text}" is not of the form KIND/NAME. Give the namespace with -n.`);
  }
  return [kind, name];
}

export function parseKindName(text: string, kinds: readonly Kind[]): { kind: Kind; name: string } {
  const [kind, name] = splitKindName(text);
  return { kind: parseKind(kind, kinds), name };
}
