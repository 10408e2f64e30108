// From a path to the files in it that may hold objects, through folders, gzip and archives.
import { basename } from "node:path";
import { UserError } from "../../core/errors.ts";
import { ARCHIVE_HEAD_BYTES, entriesOf } from "./archives.ts";
import { gunzipped, peek } from "./bytes.ts";
import type { KnownKinds } from "./kinds.ts";
import { type ExpansionMeter, MAX_ARCHIVE_DEPTH, OverLimit } from "./limits.ts";
import { failing, isFolder, namedSource, type Source, walk } from "./sources.ts";
import { textOf } from "./text.ts";

const TEXT_NAME = /\.(ya?ml|json|jsonl|ndjson|txt)(\.gz)?$/i;
/** Logs are most of a support bundle, and quote objects without being a dump of them. */
const LOG_NAME = /\.log([.-][\w.-]*)?$/i;
const UNSUPPORTED_ARCHIVE = /\.(xz|txz|bz2|tbz2?|zst|tzst|lz4|7z|rar)$/i;
/** Within the first lines, since a prompt or a warning may stand above. */
const STARTS_AS_OBJECTS = /^(.*\r?\n){0,3}((- )?(apiVersion|kind): \w|[\s[]{0,99}\{\s*"(apiVersion|kind|items)")/;

/** The file itself, unpacked, or else the files in it. A file with another name counts if it starts as objects do. */
async function* opened(file: Source, known: KnownKinds, meter: ExpansionMeter, depth: number): AsyncGenerator<Source> {
  const { name, foundIn } = file;
  const isNamedAsObjects = !foundIn || TEXT_NAME.test(name) || known.isObjectFile(basename(name));
  if (!isNamedAsObjects && LOG_NAME.test(name)) return;
  try {
    const unpacked = await gunzipped(file.open(), meter);
    const [head, bytes] = await peek(unpacked.bytes, ARCHIVE_HEAD_BYTES);
    const isOnDisk = foundIn !== "archive" && unpacked.meter === meter;
    const entries = entriesOf({ name, head, bytes, isOnDisk, meter: unpacked.meter });
    try {
      if (entries && depth === MAX_ARCHIVE_DEPTH) {
        throw new UserError(`${name} is an archive within ${depth} others, which is past the limit. Unpack it.`);
      }
      if (entries) for await (const entry of entries) yield* opened(entry, known, entry.meter, depth + 1);
      else if (isNamedAsObjects || STARTS_AS_OBJECTS.test(textOf(head.subarray(0, 4096)))) {
        yield { ...file, open: () => bytes };
      } else if (UNSUPPORTED_ARCHIVE.test(name)) {
        throw new UserError(`${name} is packed in a format that Rollcall cannot read. Unpack it, or use gzip or zip.`);
      }
    } finally {
      await bytes.close();
    }
  } catch (error) {
    if (!foundIn || error instanceof OverLimit) throw error;
    yield failing(file, error);
  }
}

/** The sources give unpacked bytes. What cannot be opened in a folder or an archive comes as a source that fails. */
export async function* sourcesOf(path: string, known: KnownKinds, meter: ExpansionMeter): AsyncGenerator<Source> {
  for await (const file of (await isFolder(path)) ? walk(path) : [namedSource(path)]) {
    yield* opened(file, known, meter, 0);
  }
}
