// The files in a tar or zip archive, streamed one after another. Nothing is written to disk.
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline, type Writable } from "node:stream";
import { crc32 } from "node:zlib";
import type { ZipFile } from "yauzl";
import { UserError } from "../../core/errors.ts";
import type { Bytes } from "./bytes.ts";
import { type ExpansionMeter, MAX_HELD_ZIP_BYTES, nestedIn } from "./limits.ts";
import { cutOff } from "./parse.ts";
import { isHidden, type Source } from "./sources.ts";

/** How many bytes it takes to know an archive: tar's first header. */
export const ARCHIVE_HEAD_BYTES = 512;

interface Archive {
  readonly name: string;
  /** The start of `bytes`. */
  readonly head: Buffer;
  readonly bytes: Bytes;
  /** `name` may be the path of a file with these very bytes. */
  readonly isOnDisk: boolean;
  readonly meter: ExpansionMeter;
}

type ArchiveEntry = Source & Pick<Archive, "meter">;

/** Undefined for an entry that a walk of the unpacked folder would pass by. */
function nameOf(archive: string, entry: string): string | undefined {
  return entry.split("/").some(isHidden) ? undefined : join(archive, entry);
}

/** A tar ends with blocks of zeros. Without them it may have been cut between two files. */
async function* endingInZeros(bytes: Bytes, archive: string): Bytes {
  let tail: Buffer = Buffer.alloc(0);
  for await (const chunk of bytes) {
    tail = Buffer.concat([tail, chunk.subarray(-1024)]).subarray(-1024);
    yield chunk;
  }
  if (tail.some((byte) => byte !== 0)) throw cutOff(archive, "it lacks the end of a tar archive");
}

async function* tarEntries({ name: archive, bytes, meter }: Archive): AsyncGenerator<ArchiveEntry> {
  const extract = (await import("tar-stream")).default.extract();
  // A failure reaches the loop through the stream.
  pipeline(endingInZeros(bytes, archive), extract as Writable, () => undefined);
  for await (const entry of extract) {
    const name = entry.header.type === "file" && nameOf(archive, entry.header.name);
    // Closing an entry would close the archive, so its reader gets no means to, and what it leaves is skipped here.
    const chunks = entry[Symbol.asyncIterator]();
    const open = (): Bytes => ({ [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) });
    if (name) yield { name, foundIn: "archive", open, meter };
    if (entry.header.type !== "directory") while (!(await chunks.next()).done);
  }
}

/** A zip has its index at its end, so it cannot be read as it streams. */
async function openZip({ name, bytes, isOnDisk }: Archive): Promise<ZipFile> {
  const { default: yauzl } = await import("yauzl");
  if (isOnDisk && (await stat(name).catch(() => undefined))?.isFile()) return yauzl.openPromise(name);
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of bytes) {
    length += chunk.length;
    if (length > MAX_HELD_ZIP_BYTES) {
      throw new UserError(
        `${name} is a zip archive of over ${MAX_HELD_ZIP_BYTES / 2 ** 20} MiB in a pipe or another archive. Save it as a file, and name that with -f.`,
      );
    }
    chunks.push(chunk);
  }
  return yauzl.fromBufferPromise(Buffer.concat(chunks));
}

async function* zipEntries(source: Archive): AsyncGenerator<ArchiveEntry> {
  const { name: archive, meter } = source;
  const zip = await openZip(source);
  // Entries can overlap, and so claim more compressed bytes than the archive has.
  let unclaimed = zip.fileSize;
  for await (const entry of zip.eachEntry()) {
    const name = !entry.fileName.endsWith("/") && nameOf(archive, entry.fileName);
    if (!name) continue;
    yield {
      name,
      foundIn: "archive",
      meter: nestedIn(meter),
      async *open() {
        const packedBytes = Math.min(entry.compressedSize, unclaimed);
        unclaimed -= packedBytes;
        // yauzl fails an entry that is longer than it says.
        meter(packedBytes, entry.uncompressedSize);
        let checksum = 0;
        for await (const chunk of await zip.openReadStreamPromise(entry)) {
          checksum = crc32(chunk, checksum);
          yield chunk;
        }
        if (checksum !== entry.crc32) throw new Error("its checksum is wrong");
      },
    };
  }
}

/** Undefined if it does not start as an archive. */
export function entriesOf(archive: Archive): AsyncGenerator<ArchiveEntry> | undefined {
  const { head } = archive;
  if (/^ustar(\0| {2}\0)/.test(head.toString("latin1", 257, 265))) return tarEntries(archive);
  return head.toString("latin1", 0, 4) === "PK\x03\x04" ? zipEntries(archive) : undefined;
}
