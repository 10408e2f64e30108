// Reads a JSON object whose lists may be longer than memory, such as an export of history.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { UserError } from "../../core/errors.ts";
import { CLOSE_ARRAY, COMMA, JsonScanner, OPEN_ARRAY } from "../../core/json-scanner.ts";
import { isFields } from "../../core/values.ts";
import { cannotRead, causeOf, fileBytes } from "./bytes.ts";
import { onlyDocument } from "./document.ts";
import { checkPiece, MAX_DEPTH, PIECE_LENGTH, tooDeep } from "./limits.ts";
import { namedSource, type Source, textBlocks } from "./sources.ts";

/** Consecutive items of a top-level list, or what is left of the document once its lists have been emptied. */
type Part = { readonly list: string; readonly items: readonly unknown[] } | { readonly rest: unknown };

const STARTS_AS_OBJECT = /^\s*\{\s*"/;
const LAST_KEY = /"([^"]*)"\s*:\s*\[$/;
/** Of the text that is not in a list, and of one item. */
const MAX_UNCUT_LENGTH = 4 * PIECE_LENGTH;

class ListCutter {
  /** The document, with its lists empty. */
  rest = "";
  readonly #scanner = new JsonScanner();
  #list: string | undefined;
  /** The text of the open list that has not been handed out. */
  #items = "";

  constructor(private readonly name: string) {}

  add(block: string): Part[] {
    const parts: Part[] = [];
    let [start, lastComma] = [0, -1];
    this.#scanner.scan(block, (char, at, depth) => {
      if (depth > MAX_DEPTH) throw tooDeep(this.name);
      if (depth !== 2) return true;
      if (char === OPEN_ARRAY) {
        this.rest += block.slice(start, at + 1);
        this.#list = LAST_KEY.exec(this.rest.slice(-256))?.[1] ?? "";
        start = at + 1;
      } else if (char === COMMA && this.#list !== undefined) lastComma = at;
      else if (char === CLOSE_ARRAY) {
        parts.push(this.#take(block.slice(start, at)));
        [start, lastComma, this.#list] = [at, -1, undefined];
      }
      return true;
    });
    if (lastComma >= 0) {
      parts.push(this.#take(block.slice(start, lastComma)));
      start = lastComma + 1;
    }
    if (this.#list === undefined) this.rest += block.slice(start);
    else this.#items += block.slice(start);
    if (this.rest.length + this.#items.length <= MAX_UNCUT_LENGTH) return parts;
    throw new UserError(`${this.name} holds a single value of over 16 MiB, which is the limit. Check the file.`);
  }

  #take(end: string): Part {
    const text = `[${this.#items}${end}]`;
    const list = this.#list ?? "";
    this.#items = "";
    try {
      return { list, items: JSON.parse(text) };
    } catch {
      // JSON.parse quotes its input, which may hold a secret.
      throw new UserError(`${this.name} is not valid JSON in its list "${list}". Save or copy it again.`);
    }
  }
}

function* partsOfWhole(document: unknown): Iterable<Part> {
  if (!isFields(document)) return yield { rest: document };
  const lists = Object.entries(document).filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
  for (const [list, items] of lists) yield { list, items };
  yield { rest: { ...document, ...Object.fromEntries(lists.map(([list]) => [list, []])) } };
}

/**
 * The rest comes last. A short document, and one in YAML, is parsed whole.
 * @throws UserError, naming the file and the cause.
 */
export async function* partsOf(source: Source): AsyncIterable<Part> {
  const { name } = source;
  let text = "";
  let cutter: ListCutter | undefined;
  for await (const block of textBlocks(source)) {
    checkPiece(text.length + block.length, name);
    const isLong = text.length <= PIECE_LENGTH && text.length + block.length > PIECE_LENGTH;
    text += block;
    if (isLong && STARTS_AS_OBJECT.test(text)) cutter ??= new ListCutter(name);
    if (!cutter) continue;
    yield* cutter.add(text);
    text = "";
  }
  yield* partsOfWhole(onlyDocument(cutter?.rest ?? text, name));
}

/** Gives `use` a source that can be opened again and again. A pipe is first saved in a private temporary file. */
export async function withRereadable<T>(path: string, use: (source: Source) => Promise<T>): Promise<T> {
  const source = namedSource(path);
  const found = path === "-" ? undefined : await stat(path).catch(() => undefined);
  const isPipe = path === "-" || (found && !found.isFile() && !found.isDirectory());
  if (!isPipe) return use(source);
  const cannotSave = (error: NodeJS.ErrnoException): never => {
    if (error.syscall === "read") throw cannotRead(source.name, error);
    throw new UserError(`Cannot save ${source.name} in ${tmpdir()}: ${causeOf(error)}. Set TMPDIR, or name a file.`);
  };
  const folder = await mkdtemp(join(tmpdir(), "rollcall-")).catch(cannotSave);
  try {
    const copy = join(folder, "input");
    await pipeline(source.open(), createWriteStream(copy, { mode: 0o600 })).catch(cannotSave);
    return await use({ name: source.name, open: () => fileBytes(copy) });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
