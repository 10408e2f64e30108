// Reads what -f names.
import { UserError } from "../../core/errors.ts";
import { groupKindOf, type Kind, type KubeObject } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { sortBy } from "../../core/values.ts";
import { someOf } from "../../core/words.ts";
import { cannotRead } from "./bytes.ts";
import { newestCopies } from "./copies.ts";
import { sourcesOf } from "./discover.ts";
import type { Contents } from "./envelope.ts";
import { type FileResult, type Loss, readFile } from "./file.ts";
import { missingChildren, misspeltKinds } from "./gaps.ts";
import { type FurtherKinds, KnownKinds } from "./kinds.ts";
import { expansionMeter, OverLimit } from "./limits.ts";
import { namedSource } from "./sources.ts";

const SHOWN = 5;

export interface ReadOptions {
  /** Their declarations say which kinds are read. */
  readonly systems: readonly System[];
  readonly further?: FurtherKinds | undefined;
  /** Keep the objects of other kinds too, except in archives, which hold all of a cluster and its Secrets. */
  readonly keepForeign?: boolean;
  /** In place of the limit on the text of the objects that are kept. */
  readonly maxKeptLength?: number;
  onFile?(name: string): void;
}

export interface Dump {
  /** Each comes once, with its apiVersion, kind and name checked. */
  readonly objects: KubeObject[];
  readonly warnings: string[];
  /** False if a file that may hold objects of ours could not be read. The warnings name it. */
  readonly complete: boolean;
  /** Whether there is neither an object of this kind nor an empty list of it. */
  lacks(kind: Kind): boolean;
  /** Of an incomplete dump: whether objects of this kind may be among what was not read. */
  readonly mayLack?: (kind: Kind) => boolean;
}

type Result = FileResult & { readonly name: string };

async function readAll(
  paths: readonly string[],
  known: KnownKinds,
  { keepForeign = false, maxKeptLength, onFile }: ReadOptions,
): Promise<Result[]> {
  const results: Result[][] = [];
  let keptBefore = 0;
  for (const path of new Set(paths)) {
    const { name } = namedSource(path);
    const own: Result[] = [];
    try {
      for await (const source of sourcesOf(path, known, expansionMeter(name))) {
        onFile?.(source.name);
        const keepsForeign = keepForeign && source.foundIn !== "archive";
        const result = await readFile(source, { known, keepsForeign, keptBefore, maxKeptLength });
        if (result.outcome === "read") keptBefore += result.keptLength;
        own.push({ ...result, name: source.name });
      }
    } catch (error) {
      if (own.length === 0 || error instanceof OverLimit) throw cannotRead(name, error);
      // An archive that breaks off still gives its earlier files.
      own.push({ name, outcome: "unreadable", error: cannotRead(name, error), mayBeOurs: true });
    }
    if (own.length === 0) throw new UserError(`${name} has no .yaml, .json or other file of objects. Check the path.`);
    // An archive's files come in any order. This is the order of a walk through the unpacked folder.
    results.push(sortBy(own, (result) => result.name.replaceAll("/", "\0")));
  }
  return results.flat();
}

/** The lists of ours that have a next page, and whose last page is in no file. */
function unfinishedLists(read: readonly { name: string; contents: Contents }[], known: KnownKinds): Loss[] {
  const pages = read.flatMap(({ name, contents }) =>
    contents.pages.map((page) => ({ ...page, name, list: `${page.kindKey} ${page.version}` })),
  );
  const finished = new Set(pages.filter(({ isLast }) => isLast).map(({ list }) => list));
  return pages
    .filter(({ list, kindKey }) => !finished.has(list) && (!kindKey || known.has(kindKey)))
    .map(({ name, kindKey }) => ({
      message: `${name} is only one page of a longer list.`,
      kind: known.all.find((kind) => groupKindOf(kind) === kindKey),
    }));
}

function firstOf(lines: readonly string[], more: string): string[] {
  return lines.length > SHOWN ? [...lines.slice(0, SHOWN), `${lines.length - SHOWN} more ${more}`] : [...lines];
}

function listed(what: string, names: readonly string[]): string[] {
  return names.length > 0 ? [`${what}: ${someOf(names, SHOWN)}`] : [];
}

/**
 * Reads files, folders, archives, or `-` for standard input.
 * @throws UserError, naming the file and the cause.
 */
export async function readDump(paths: readonly string[], options: ReadOptions): Promise<Dump> {
  const known = new KnownKinds(options.systems, options.further);
  const results = await readAll(paths, known, options);
  const read = results.filter((result) => result.outcome === "read");
  const unreadable = results.filter((result) => result.outcome === "unreadable");
  const lost = results.flatMap((result): readonly Loss[] =>
    result.outcome === "unreadable" && result.mayBeOurs ? [{ message: result.error.message }] : (result.losses ?? []),
  );
  lost.push(...unfinishedLists(read, known));
  if (read.length === 0) {
    const nothing = `No file in ${paths.join(", ")} holds Kubernetes objects. Check the path.`;
    throw new UserError(lost[0]?.message ?? unreadable[0]?.error.message ?? nothing);
  }
  const kinds = new Set(read.flatMap(({ contents }) => [...contents.kinds]));
  const lacks = (kind: Kind): boolean => !kinds.has(groupKindOf(kind));
  const { objects, strangers, doubts } = newestCopies(read.map(({ name, contents }) => [name, contents.objects]));
  const warnings = [
    ...lost.map(({ message }) => `${message} Objects are missing from the result.`),
    ...firstOf(
      unreadable.flatMap(({ error, mayBeOurs }) =>
        mayBeOurs ? [] : `Skipped a file that names no kind that Rollcall reads: ${error.message}`,
      ),
      "unrelated files cannot be read.",
    ),
    ...listed(
      "Skipped files without Kubernetes objects",
      results.flatMap(({ name, outcome, losses }) => (outcome === "no objects" && !losses?.length ? name : [])),
    ),
    ...firstOf(strangers, "objects have namesakes with other uids."),
    ...firstOf(doubts, "objects have copies that differ."),
    ...misspeltKinds(kinds, known),
    ...missingChildren(objects, options.systems, lacks),
  ];
  if (lost.length === 0) return { objects, warnings, complete: true, lacks };
  // A verdict also reads kinds of its group that are not its children, as a GitRepo's reads Clusters.
  const mayLack = (kind: Kind): boolean => lost.some((loss) => !loss.kind || loss.kind.group === kind.group);
  return { objects, warnings, complete: false, lacks, mayLack };
}
