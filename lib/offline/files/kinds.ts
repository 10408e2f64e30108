// Which kinds Rollcall reads, as the systems declare them, and how to tell that a broken file is about one of them.

import { guessKind } from "../../core/catalog.ts";
import { CRD } from "../../core/crd.ts";
import { descendantsOf } from "../../core/links.ts";
import { kindsSpelled } from "../../core/names.ts";
import { isAmongAll } from "../../core/naming.ts";
import { groupKindOf, type Kind, resourceOf } from "../../core/objects.ts";
import { declarationsOf, type System } from "../../core/system.ts";
import { upsert } from "../../core/values.ts";

/** The key `kind` and its value. The first group is the indentation, if the key starts its line. */
const KIND_KEY = /(?:^([ -]*"?)|\b)kind"?: *["']?([A-Za-z]+)/gm;
/** How `fleet dump` names a file: `RESOURCE_NAMESPACE_NAME`. */
const ONE_OBJECT_FILE = /^([a-z]+)_[-a-z0-9]*_[-.a-z0-9]+$/;

/** The kinds that are asked about besides those that the systems declare. */
export interface FurtherKinds {
  /** As they were typed. */
  readonly spellings: readonly string[];
  readonly all?: boolean | undefined;
}

export class KnownKinds {
  readonly all: readonly Kind[];
  readonly #keys: ReadonlySet<string>;
  readonly #asked = new Map<string, boolean>();

  /** An opt-in read, which is that of Secrets, serves a registry. None is asked about files. */
  constructor(
    systems: readonly System[],
    private readonly further: FurtherKinds = { spellings: [] },
  ) {
    const declarations = systems.flatMap(({ parts, kinds }) => [
      ...parts.flatMap(({ reads = [], writes = [] }) => [...reads.filter(({ optIn }) => !optIn), ...writes]),
      ...[...kinds, ...declarationsOf(parts)].flatMap((declaration) => [declaration, ...descendantsOf(declaration)]),
    ]);
    const byKey = new Map(declarations.map(({ kind }) => [groupKindOf(kind), kind]));
    this.all = [...byKey.values()];
    this.#keys = new Set(byKey.keys());
  }

  /** By `groupKindOf`. */
  has(key: string): boolean {
    return this.#keys.has(key);
  }

  /** Whether a kind, by `groupKindOf`, may be one of the further ones. */
  mayBeAsked(key: string): boolean {
    return upsert(this.#asked, key, () => {
      const [kind = "", ...group] = key.split(".");
      const guess = guessKind(group.join("."), kind);
      if (this.further.all && isAmongAll(guess)) return true;
      const { spellings } = this.further;
      if (spellings.some((spelling) => kindsSpelled(spelling, [guess]).length > 0)) return true;
      // Only its CRD tells a custom kind's short names, and that may come in a later file.
      const isCustom = guess.group.includes(".") && (key === groupKindOf(CRD) || isAmongAll(guess));
      return isCustom && spellings.some((spelling) => kindsSpelled(spelling, this.all).length === 0);
    });
  }

  /** Whether a file is named as one custom object of ours. Other tools keep tables under names like `pods_all_wide`. */
  isObjectFile(baseName: string): boolean {
    const resource = ONE_OBJECT_FILE.exec(baseName)?.[1];
    return this.all.some(({ plural, group }) => plural === resource && group.includes("."));
  }

  /** Whether a file or its folder is named after one of them: `pods.yaml`, `bundles.fleet.cattle.io/default.json`. */
  isNamedByPath(path: string): boolean {
    const [folder, file = ""] = ["", ...path.split(/[/\\]/)].slice(-2);
    return this.all.some(
      (kind) => [folder, file.split(/[._]/)[0]].includes(kind.plural) || folder === resourceOf(kind),
    );
  }

  /** The kind of the resource that the API server refuses in this message, if it is one of them. */
  refusedIn(message: string): Kind | undefined {
    const resource = /: ([\w.-]+) (?:"[^"]*" )?(?:is forbidden|not found)/.exec(message)?.[1];
    return this.all.find((kind) => resourceOf(kind) === resource);
  }

  /** Whether a text that cannot be parsed names one of them. Undefined if it names no kind at all. */
  isNamedByText(text: string): boolean | undefined {
    const named = text.split(/^---/m).flatMap(ownKinds);
    if (named.length === 0) return undefined;
    const words = this.further.spellings.map((spelling) => spelling.split(".")[0] ?? "");
    const guesses = named.map((kind) => guessKind("", kind.replace(/List$/, "")));
    if (this.further.all || words.some((word) => kindsSpelled(word, guesses).length > 0)) return true;
    return this.all.some(({ kind }) => named.includes(kind) || named.includes(`${kind}List`));
  }
}

/** The kinds in a document, without those that its objects only refer to, as an Event does to its Pod. */
function ownKinds(document: string): string[] {
  const keys = [...document.matchAll(KIND_KEY)].map(([, indent, kind = ""]) => ({ depth: indent?.length, kind }));
  // The items of a plain List lie deeper than its own kind, and may be of any kind.
  const isMixed = keys.some(({ kind }) => kind === "List");
  const top = keys.reduce((least, { depth = Infinity }) => Math.min(least, depth), Infinity);
  return keys.filter(({ depth = top }) => isMixed || depth === top).map(({ kind }) => kind);
}
