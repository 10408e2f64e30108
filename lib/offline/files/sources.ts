// From what the user typed after -f to the files that it stands for.
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { compareText } from "../../core/values.ts";
import { type Bytes, CHUNK_BYTES, cannotRead, fileBytes, gunzipped } from "./bytes.ts";
import { checkPiece, expansionMeter } from "./limits.ts";
import { decoded } from "./text.ts";

export interface Source {
  /** How messages name it. */
  readonly name: string;
  /** Absent for a file that the user has named. */
  readonly foundIn?: "folder" | "archive";
  /** It can be called once, and only until the next source is asked for. */
  open(): Bytes;
}

const STDIN = "-";

/** Hidden entries are version control, editors' copies and macOS's `._name.yaml`. */
export function isHidden(entryName: string): boolean {
  return entryName.startsWith(".") && entryName !== ".";
}

async function* smallOrStreamed(path: string): Bytes {
  // Setting up a stream costs more than reading a small file, and a dump may have one for each object.
  if ((await stat(path)).size <= CHUNK_BYTES) yield await readFile(path);
  else yield* fileBytes(path);
}

export function failing(source: Omit<Source, "open">, error: unknown): Source {
  const open = (): never => {
    throw error;
  };
  return { ...source, open };
}

/** Every file below a folder, in name order. A folder that cannot be listed comes as a source that cannot be opened. */
export async function* walk(folder: string, visited = new Set<string>()): AsyncGenerator<Source> {
  const real = await realpath(folder);
  if (visited.has(real)) return;
  visited.add(real);
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
    if (isHidden(entry.name)) continue;
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry;
    if (!target?.isDirectory()) {
      // A link that leads nowhere is a file that cannot be read. A pipe or a device would never end.
      if (target?.isFile() !== false) yield { name: path, foundIn: "folder", open: () => smallOrStreamed(path) };
      continue;
    }
    try {
      yield* walk(path, visited);
    } catch (error) {
      yield failing({ name: path, foundIn: "folder" }, error);
    }
  }
}

export async function isFolder(path: string): Promise<boolean> {
  return path !== STDIN && (await stat(path)).isDirectory();
}

/** One file, or standard input for `-`. */
export function namedSource(path: string): Source {
  return path === STDIN
    ? { name: "standard input", open: () => process.stdin }
    : { name: path, open: () => fileBytes(path) };
}

/** A whole file as text. */
export async function readText(source: Source): Promise<string> {
  let text = "";
  for await (const block of textBlocks(source)) {
    checkPiece(text.length + block.length, source.name);
    text += block;
  }
  return text;
}

export async function* textBlocks({ name, open }: Source): AsyncIterable<string> {
  try {
    yield* decoded((await gunzipped(open(), expansionMeter(name))).bytes);
  } catch (error) {
    throw cannotRead(name, error);
  }
}
