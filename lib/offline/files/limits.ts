import { UserError } from "../../core/errors.ts";
import { heapLimitBytes, isHeapTooFull } from "./heap.ts";

const MIB = 1024 * 1024;

/** Text is parsed in pieces of about this length. No single object is as long: etcd would refuse it. */
export const PIECE_LENGTH = 4 * MIB;
/** Of text that cannot be cut into pieces. Just under the longest string that V8 can hold. */
const MAX_PIECE_LENGTH = 500 * MIB;
/** Of the text of the objects that are kept: over ten times a dump of 10,000 clusters × 14 bundles. */
const MAX_KEPT_LENGTH = 2560 * MIB;
export const MAX_DEPTH = 100;
export const MAX_ARCHIVE_DEPTH = 3;
/** Of a zip archive that is not a file of its own, and so has to be held in memory. */
export const MAX_HELD_ZIP_BYTES = 64 * MIB;
/** Of items that say neither what they are nor their name, as in the API's discovery. */
export const MAX_NAMELESS_ITEMS = 50_000;
/** Dumps of objects that differ in little but their names unpack up to 150-fold, and a run of one byte 1,000-fold. */
const MAX_UNPACKING_RATIO = 300;

/** Ends the whole command, where another fault of a file in a folder costs only that file. */
export class OverLimit extends UserError {}

/** Told of the compressed bytes that were read, and of the bytes that they gave. @throws OverLimit. */
export type ExpansionMeter = (packedBytes: number, unpackedBytes: number) => void;

/** Refuses a decompression bomb before its first piece is parsed. */
export function expansionMeter(name: string): ExpansionMeter {
  let [packed, unpacked] = [0, 0];
  return (packedBytes, unpackedBytes) => {
    packed += packedBytes;
    unpacked += unpackedBytes;
    if (unpacked <= Math.max(PIECE_LENGTH - MIB, MAX_UNPACKING_RATIO * packed)) return;
    throw new OverLimit(
      `${name} unpacks to more than ${MAX_UNPACKING_RATIO} times its size, which is the limit. If you trust it, unpack it first.`,
    );
  };
}

/** For what is packed inside something packed: its compressed bytes are not input, so they earn no allowance. */
export function nestedIn(meter: ExpansionMeter): ExpansionMeter {
  return (_, unpackedBytes) => meter(0, unpackedBytes);
}

/** How many values and characters YAML aliases may expand a text to. */
export function maxExpansion(textLength: number): number {
  return Math.min(MAX_PIECE_LENGTH, Math.max(10 * MIB, 10 * textLength));
}

function inMebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`;
}

export function tooDeep(name: string): UserError {
  return new UserError(`${name} is nested more than ${MAX_DEPTH} levels deep, which is the limit. Check the file.`);
}

export function checkPiece(length: number, name: string): void {
  if (length <= MAX_PIECE_LENGTH) return;
  throw new UserError(
    `${name} has a document larger than ${inMebibytes(MAX_PIECE_LENGTH)}, the limit for one that is no plain list. Split it by kind or namespace.`,
  );
}

/**
 * For a document that is longer than any object and cannot be cut. Parsed, text such as `{},{},` takes fifty times its
 * length, so it is refused by the share of its characters that begin a value.
 */
export function checkDensity(text: string, name: string): void {
  const sample = text.slice(-MIB);
  if (sample.length - sample.replace(/[{[,\n]/g, "").length <= sample.length / 4) return;
  throw new UserError(
    `${name} has a document of over ${inMebibytes(PIECE_LENGTH)} that is all tiny values, and no Kubernetes object. Check the file.`,
  );
}

/** V8 aborts when its heap is full, with no word of what filled it. This stops earlier, and names the file. */
export function checkRoom(keptLength: number, name: string, maxKeptLength = MAX_KEPT_LENGTH): void {
  if (keptLength > maxKeptLength) {
    throw new OverLimit(
      `With ${name} the objects exceed ${inMebibytes(maxKeptLength)}, the limit for one command. Name only the files that you need.`,
    );
  }
  if (!isHeapTooFull()) return;
  const limit = heapLimitBytes();
  throw new OverLimit(
    `Out of memory while reading ${name}: Node.js allows ${inMebibytes(limit)}. Name fewer files, or set NODE_OPTIONS=--max-old-space-size=${2 * Math.round(limit / MIB)}.`,
  );
}
