// LevelDB's two kinds of file: https://github.com/google/leveldb/tree/main/doc (log_format.md, table_format.md).
// LevelDB itself cannot open a folder without changing it, and as released it skips what is damaged without a word.
import { Crc32c } from "@aws-crypto/crc32c";
import { uncompress } from "snappyjs";
import { ByteReader } from "./byte-reader.ts";

/** Told of each part that cannot be read. If it returns, reading goes on with the next part. */
export type OnDamage = (symptom: string) => void;

/** One version of a key. */
export interface Write {
  readonly key: string;
  readonly sequence: number;
  /** Undefined for a deletion. */
  readonly value: Buffer | undefined;
}

/** LevelDB stores its checksums rotated and offset. */
function masked(crc: Crc32c): number {
  const sum = crc.digest();
  return (((sum >>> 15) | (sum << 17)) + 0xa282ead8) >>> 0;
}

function checksum(bytes: Buffer): number {
  return masked(new Crc32c().update(bytes));
}

const LOG_BLOCK = 32_768;
const LOG_HEADER = 7;
const FRAGMENT = { whole: 1, first: 2, middle: 3, last: 4 };

function fragmentAt(log: Buffer, offset: number): { type: number; data: Buffer } | undefined {
  if (offset + LOG_HEADER > log.length) return undefined;
  const [length, type] = [log.readUInt16LE(offset + 4), log.readUInt8(offset + 6)];
  const end = offset + LOG_HEADER + length;
  const plausible = type >= FRAGMENT.whole && type <= FRAGMENT.last && end <= log.length;
  if (!plausible || checksum(log.subarray(offset + 6, end)) !== log.readUInt32LE(offset)) return undefined;
  return { type, data: log.subarray(offset + LOG_HEADER, end) };
}

/** The records of a log or a manifest. `onUnfinished` is called if the last one lacks its end. */
export function* recordsIn(log: Buffer, onDamage: OnDamage, onUnfinished: () => void): Iterable<Buffer> {
  let parts: Buffer[] = [];
  for (let offset = 0; offset < log.length; ) {
    const leftInBlock = LOG_BLOCK - (offset % LOG_BLOCK);
    const fragment = fragmentAt(log, offset);
    if (leftInBlock < LOG_HEADER) offset += leftInBlock;
    else if (fragment) {
      offset += LOG_HEADER + fragment.data.length;
      if (fragment.type <= FRAGMENT.first) parts = [fragment.data];
      else if (parts.length > 0) parts.push(fragment.data);
      if (fragment.type === FRAGMENT.first || fragment.type === FRAGMENT.middle || parts.length === 0) continue;
      yield Buffer.concat(parts.splice(0));
    } else {
      const start = offset;
      while (offset < log.length && !fragmentAt(log, offset)) offset++;
      const length = start + LOG_HEADER > log.length ? 0 : log.readUInt16LE(start + 4);
      if (offset === log.length && start + LOG_HEADER + length > log.length) return onUnfinished();
      onDamage(`bytes ${start} to ${offset} do not match their checksum`);
      parts = [];
    }
  }
  if (parts.length > 0) onUnfinished();
}

/** The writes in one record of a log. */
export function* writesInBatch(record: Buffer): Iterable<Write> {
  const cursor = new ByteReader(record, 12);
  for (let sequence = Number(record.readBigUInt64LE(0)); !cursor.atEnd; sequence++) {
    const [isPut, key] = [cursor.byte() === 1, cursor.sized().toString()];
    yield { key, sequence, value: isPut ? cursor.sized() : undefined };
  }
}

const FOOTER = 48;
/** After each block: whether it is compressed, and its checksum. */
const TRAILER = 5;

interface Place {
  readonly offset: number;
  readonly size: number;
}

function placeAt(cursor: ByteReader): Place {
  return { offset: cursor.varint(), size: cursor.varint() };
}

/** Undefined if the block is damaged. */
function entriesAt(table: Buffer, { offset, size }: Place): [key: Buffer, value: Buffer][] | undefined {
  try {
    const stored = new ByteReader(table, offset).bytes(size + TRAILER);
    if (checksum(stored.subarray(0, size + 1)) !== stored.readUInt32LE(size + 1)) return undefined;
    const block = stored[size] === 1 ? uncompress(stored.subarray(0, size)) : stored.subarray(0, size);
    const restarts = block.readUInt32LE(block.length - 4);
    const cursor = new ByteReader(new ByteReader(block).bytes(block.length - 4 * (restarts + 1)));
    const entries: [Buffer, Buffer][] = [];
    while (!cursor.atEnd) {
      const [shared, own, valueLength] = [cursor.varint(), cursor.varint(), cursor.varint()];
      const start = entries.at(-1)?.[0].subarray(0, shared) ?? Buffer.alloc(0);
      entries.push([Buffer.concat([start, cursor.bytes(own)]), cursor.bytes(valueLength)]);
    }
    return entries;
  } catch {
    return undefined;
  }
}

function indexedBlocks(table: Buffer): Place[] | undefined {
  try {
    const footer = new ByteReader(table, table.length - FOOTER);
    const [, index] = [placeAt(footer), placeAt(footer)];
    return entriesAt(table, index)?.map(([, place]) => placeAt(new ByteReader(place)));
  } catch {
    return undefined;
  }
}

/** Without the index, a block's end is known by the checksum of all since its start. */
function* searchedBlocks(table: Buffer): Iterable<Place> {
  for (let [offset, end, crc] = [0, 0, new Crc32c()]; end + TRAILER <= table.length; end++) {
    if (masked(crc.update(table.subarray(end, end + 1))) !== table.readUInt32LE(end + 1)) continue;
    const place = { offset, size: end - offset };
    // The data blocks come first. What follows them has no entries.
    if (!entriesAt(table, place)?.length) return;
    yield place;
    [offset, end, crc] = [end + TRAILER, end + TRAILER - 1, new Crc32c()];
  }
}

export function* writesInTable(table: Buffer, onDamage: OnDamage): Iterable<Write> {
  const indexed = indexedBlocks(table);
  if (!indexed) onDamage("its end, which lists its blocks, is cut off or changed");
  for (const place of indexed ?? searchedBlocks(table)) {
    const entries = entriesAt(table, place);
    if (!entries) onDamage(`bytes ${place.offset} to ${place.offset + place.size} do not match their checksum`);
    for (const [key, value] of entries ?? []) {
      const tag = key.readBigUInt64LE(key.length - 8);
      const isPut = (tag & 0xffn) === 1n;
      yield { key: key.subarray(0, -8).toString(), sequence: Number(tag >> 8n), value: isPut ? value : undefined };
    }
  }
}
