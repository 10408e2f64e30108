// Cuts responses into objects as they arrive. A list of a large fleet is tens of megabytes, and several times that
// once parsed, so it is never held whole.
import { CLOSE_ARRAY, CLOSE_OBJECT, JsonScanner, OPEN_ARRAY, OPEN_OBJECT } from "../../core/json-scanner.ts";
import { ClusterError } from "../../engine/ports.ts";

/** The API server accepts no object above 3 MiB; escapes can make its JSON longer. */
export const MAX_OBJECT_BYTES = 16 * 1024 * 1024;

const NEWLINE = 0x0a;

export function garbled(cause: string): ClusterError {
  return new ClusterError(
    "Unavailable",
    `The API server's answer is unreadable: ${cause}. Check the address and any proxy in between.`,
  );
}

/** JSON.parse quotes its input in errors, and the input may be a Secret. */
export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw garbled("it is not JSON");
  }
}

/** The bytes of one object that spans chunks. */
export class Pending {
  #parts: Buffer[] = [];
  #length = 0;

  add(part: Buffer): void {
    this.#length += part.length;
    if (this.#length > MAX_OBJECT_BYTES) throw garbled("an object is larger than 16 MiB");
    if (part.length > 0) this.#parts.push(part);
  }

  take(): Buffer {
    const whole = this.#parts.length === 1 ? (this.#parts[0] as Buffer) : Buffer.concat(this.#parts);
    this.#parts = [];
    this.#length = 0;
    return whole;
  }
}

export interface Framer {
  write(chunk: Buffer): void;
}

/** Frames a watch: one event a line. An unfinished last line is dropped, and comes again on the next watch. */
export function lineFramer(visit: (value: unknown) => void): Framer {
  const pending = new Pending();
  return {
    write(chunk) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
        pending.add(chunk.subarray(start, end));
        const line = pending.take();
        if (line.length > 0) visit(parseJson(line));
      }
      pending.add(chunk.subarray(start));
    },
  };
}

/** Frames the objects in the top-level arrays of a List or Table. Only brackets are followed here; JSON.parse does the parsing. */
export class ListFramer implements Framer {
  readonly #visit: (item: unknown) => void;
  readonly #item = new Pending();
  readonly #rest = new Pending();
  readonly #scanner = new JsonScanner();
  #inItems = false;

  constructor(visit: (item: unknown) => void) {
    this.#visit = visit;
  }

  write(chunk: Buffer): void {
    let start = 0;
    // As Latin-1 each byte is one character, so positions in the text are positions in the chunk.
    this.#scanner.scan(chunk.toString("latin1"), (char, at, depth) => {
      if (depth > 3) return true;
      if (depth === 2 && char === OPEN_ARRAY) {
        this.#inItems = true;
        this.#rest.add(chunk.subarray(start, at + 1));
      } else if (this.#inItems && (char === CLOSE_OBJECT || char === CLOSE_ARRAY)) {
        if (depth === 3) {
          this.#item.add(chunk.subarray(start, at + 1));
          this.#visit(parseJson(this.#item.take()));
        } else [this.#inItems, start] = [false, at];
      } else if (this.#inItems && (char === OPEN_OBJECT || char === OPEN_ARRAY)) start = at;
      return true;
    });
    if (!this.#inItems) this.#rest.add(chunk.subarray(start));
    else if (this.#scanner.depth > 2) this.#item.add(chunk.subarray(start));
  }

  /** The list without its items. Throws if it was cut off. */
  end(): unknown {
    return parseJson(this.#rest.take());
  }
}
