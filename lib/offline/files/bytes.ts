// Streams of bytes, from files, pipes and archives alike.
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { createGunzip } from "node:zlib";
import { messageOf, UserError } from "../../core/errors.ts";
import { type ExpansionMeter, nestedIn } from "./limits.ts";

export type Bytes = AsyncIterable<Buffer>;

export const CHUNK_BYTES = 512 * 1024;
const GZIP_MAGIC = 0x1f8b;

/** The operating system's words for a failure, without Node's code and path. */
export function causeOf(error: unknown): string {
  const { errno = 0, syscall } = error as NodeJS.ErrnoException;
  return (syscall && getSystemErrorMap().get(errno)?.[1]) || messageOf(error);
}

/** For a failure of the file system, or of unpacking. */
export function cannotRead(name: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  return (error as NodeJS.ErrnoException).syscall
    ? new UserError(`Cannot read ${name}: ${causeOf(error)}. Check the path and its permissions.`)
    : new UserError(`${name} is cut off or damaged: ${causeOf(error)}. Save or copy it again.`);
}

export function fileBytes(path: string): Bytes {
  return createReadStream(path, { highWaterMark: CHUNK_BYTES });
}

/** `close` frees the source, also if the bytes were never read. */
type OpenBytes = Bytes & { close(): Promise<unknown> };

/** The first bytes, at least `length` if there are as many, and the whole stream with them still in it. */
export async function peek(bytes: Bytes, length: number): Promise<[head: Buffer, whole: OpenBytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let head: Buffer = Buffer.alloc(0);
  while (head.length < length) {
    const { done, value } = await iterator.next();
    if (done) break;
    head = head.length === 0 ? value : Buffer.concat([head, value]);
  }
  async function* whole(): Bytes {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, Object.assign(whole(), { close: async () => iterator.return?.() })];
}

async function* inflated(packed: Bytes, meter: ExpansionMeter): Bytes {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES / 8 });
  let counted = 0;
  // A failure reaches the loop through the stream.
  for await (const chunk of pipeline(packed, gunzip, () => undefined)) {
    meter(gunzip.bytesWritten - counted, chunk.length);
    counted = gunzip.bytesWritten;
    yield chunk;
  }
}

/** Goes by the content, since a pipe has no name. The meter that it returns is for what is packed in these bytes. */
export async function gunzipped(
  stored: Bytes,
  meter: ExpansionMeter,
): Promise<{ bytes: Bytes; meter: ExpansionMeter }> {
  const [head, bytes] = await peek(stored, 2);
  if (head.length < 2 || head.readUInt16BE() !== GZIP_MAGIC) return { bytes, meter };
  return { bytes: inflated(bytes, meter), meter: nestedIn(meter) };
}
