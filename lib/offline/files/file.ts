// Reads one file of a dump, piece by piece.
import { basename } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Kind } from "../../core/objects.ts";
import { cannotRead } from "./bytes.ts";
import { type Contents, Unpacker } from "./envelope.ts";
import type { KnownKinds } from "./kinds.ts";
import { type KubectlFailure, withoutKubectlLines } from "./kubectl-lines.ts";
import { checkRoom, OverLimit } from "./limits.ts";
import { emptyFile, notText, parseDocuments } from "./parse.ts";
import { Cutter, type Piece } from "./pieces.ts";
import type { Source } from "./sources.ts";
import { decoded, withoutLogs } from "./text.ts";

/** A file in a folder that has none of these is not parsed. */
const SIGN_OF_OBJECTS = /apiVersion|"collection"/;
/** A table in such a file is a dump that went wrong. In a .txt it is what was meant. */
const OBJECTS_NAME = /\.(ya?ml|json)(\.gz)?$/i;

/** Objects that a file should have held. */
export interface Loss {
  readonly message: string;
  /** Absent if they may be of any kind. */
  readonly kind?: Kind | undefined;
}

type FileOutcome =
  | { readonly outcome: "read"; readonly contents: Contents; readonly keptLength: number }
  | { readonly outcome: "no objects" }
  | { readonly outcome: "unreadable"; readonly error: UserError; readonly mayBeOurs: boolean };

export type FileResult = FileOutcome & { readonly losses?: readonly Loss[] };

export interface FileOptions {
  readonly known: KnownKinds;
  readonly keepsForeign: boolean;
  /** The length of the text whose objects earlier files have left in memory. */
  readonly keptBefore: number;
  readonly maxKeptLength: number | undefined;
}

class FileReader {
  /** Whether the file could be opened at all. */
  hasText = false;
  readonly #cutter: Cutter;
  readonly #unpacker: Unpacker;
  /** Other files in a folder, such as a chart's values, need not hold objects. */
  readonly #mustHoldObjects: boolean;
  /** The text that is being parsed. */
  #current = "";
  #keptLength = 0;
  #hasObjects = false;
  /** The first document that is no object, which is a fault only in a file that also has objects. */
  #stray: unknown;

  constructor(
    private readonly source: Source,
    private readonly options: FileOptions,
  ) {
    this.#cutter = new Cutter(source.name);
    this.#unpacker = new Unpacker(source, options.known, options.keepsForeign);
    this.#mustHoldObjects = !source.foundIn || options.known.isObjectFile(basename(source.name));
  }

  async read(blocks: AsyncIterator<string>): Promise<FileOutcome> {
    const { name } = this.source;
    for (let isLast = false; !isLast; ) {
      const block = await blocks.next();
      this.hasText = true;
      isLast = block.done === true;
      const piece = isLast ? this.#cutter.end() : this.#cutter.add(block.value);
      this.#current = piece?.text ?? "";
      const expectsObjects = this.#mustHoldObjects || this.#hasObjects;
      if (piece && !expectsObjects && !this.#showsObjects(piece.text)) return { outcome: "no objects" };
      if (!isLast && block.value.includes("\0")) {
        if (!expectsObjects && !this.#showsObjects(this.#current + this.#cutter.pending)) break;
        throw notText(name);
      }
      if (piece) this.#parse(piece);
    }
    if (!this.#hasObjects && this.#mustHoldObjects) throw emptyFile(name);
    if (!this.#hasObjects) return { outcome: "no objects" };
    if (this.#stray !== undefined) this.#unpacker.addDocument(this.#stray);
    return { outcome: "read", contents: this.#unpacker.contents, keptLength: this.#keptLength };
  }

  /** After a failure: whether what has come, or is still to come, names a kind that Rollcall reads. */
  async mayBeOurs(blocks: AsyncIterator<string>): Promise<boolean> {
    const { known } = this.options;
    const { kinds } = this.#unpacker.contents;
    if ([...kinds].some((key) => known.has(key) || known.mayBeAsked(key))) return true;
    let namesOthers = kinds.size > 0;
    for (let text: string | undefined = this.#current + this.#cutter.pending; text !== undefined; ) {
      const namesOurs = known.isNamedByText(text);
      if (namesOurs) return true;
      namesOthers ||= namesOurs === false;
      text = (await blocks.next()).value;
    }
    return !namesOthers && known.isNamedByPath(this.source.name);
  }

  #showsObjects(text: string): boolean {
    return SIGN_OF_OBJECTS.test(text) || (text.startsWith("NAME") && OBJECTS_NAME.test(this.source.name));
  }

  #parse(piece: Piece): void {
    const { text, isItems } = piece;
    const unpacker = this.#unpacker;
    const { objects } = unpacker.contents;
    const [seen, kept] = [unpacker.seen, objects.length];
    for (const document of parseDocuments(text, this.source.name, piece)) {
      if (!isItems && !this.#mustHoldObjects && !unpacker.claimsObjects(document)) {
        this.#stray ??= document;
        continue;
      }
      this.#hasObjects = true;
      if (isItems) unpacker.addItems(document as unknown[]);
      else unpacker.addDocument(document);
    }
    // A piece counts by the share of its objects that is kept.
    this.#keptLength += (text.length * (objects.length - kept)) / Math.max(1, unpacker.seen - seen);
    checkRoom(this.options.keptBefore + this.#keptLength, this.source.name, this.options.maxKeptLength);
  }
}

async function* blocksOf({ name, open }: Source, failures: KubectlFailure[]): AsyncGenerator<string> {
  yield* withoutKubectlLines(withoutLogs(decoded(open()), name), failures);
}

/** The message quotes only the failure's reason and resource, since the rest of a line may be anything. */
function lossOf({ line, text }: KubectlFailure, name: string, known: KnownKinds): Loss {
  const kind = known.refusedIn(text);
  const what = /^Error from server( \(\w+\))?/.exec(text)?.[0] ?? "an error";
  return {
    kind,
    message: `${name} has kubectl's "${what}"${kind ? ` about ${kind.kind} objects` : ""} at line ${line}.`,
  };
}

/** @throws UserError if a limit is reached, or if the user has named the file and it cannot be read. */
export async function readFile(source: Source, options: FileOptions): Promise<FileResult> {
  const reader = new FileReader(source, options);
  const { name } = source;
  const failures: KubectlFailure[] = [];
  const losses = (): Loss[] => failures.map((failure) => lossOf(failure, name, options.known));
  const blocks = blocksOf(source, failures);
  try {
    const result = await reader.read(blocks);
    // A script's log may have such a line too, about anything.
    const isDump = result.outcome === "read" || OBJECTS_NAME.test(name) || options.known.isNamedByPath(name);
    return { ...result, losses: losses().filter(({ kind }) => isDump || kind) };
  } catch (thrown) {
    const [loss] = thrown instanceof OverLimit ? [] : losses();
    const error = loss ? new UserError(`${loss.message} Fetch it again.`) : cannotRead(name, thrown);
    if (!source.foundIn || error instanceof OverLimit) throw error;
    // Bytes that could not be had may be anything.
    const isOpaque = !(thrown instanceof UserError) || !reader.hasText;
    const mayBeOurs = isOpaque || loss?.kind !== undefined || (await reader.mayBeOurs(blocks).catch(() => true));
    return { outcome: "unreadable", error, mayBeOurs };
  } finally {
    await blocks.return(undefined);
  }
}
