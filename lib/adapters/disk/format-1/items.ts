// Format 1 of the state folder: a DynamoDB table, as the emulator dynalite keeps it in LevelDB.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Attributes, decodeItem, idOf, TTL_ATTRIBUTE } from "../../aws/dynamo-item.ts";
import { Damaged } from "../errors.ts";
import { exists } from "../layout.ts";
import { joinKey, type RowContent, splitKey } from "../rows.ts";
import { type ReadOptions, readLevelDb } from "./leveldb.ts";

const TABLE_KEY = "table~rollcall";
const ITEM_PREFIX = "item-rollcall~";

/** Starts the revision of a row that has not been written since its migration. No other revision holds a colon. */
export const MIGRATED = "1:";

const storedItem = z.record(
  z.string(),
  z.union([
    z.object({ S: z.string() }),
    z.object({ N: z.string() }),
    z.object({ B: z.string().transform((base64) => Buffer.from(base64, "base64")) }),
  ]),
);

function attributesIn(bytes: Buffer): Attributes | undefined {
  try {
    return storedItem.parse(JSON.parse(bytes.toString()));
  } catch {
    return undefined;
  }
}

function entryIn(bytes: Buffer): RowContent | undefined {
  const attributes = attributesIn(bytes);
  if (!attributes?.pk?.S) return undefined;
  const key = joinKey(attributes.pk.S, idOf(attributes));
  const { value, revision } = decodeItem(splitKey(key), attributes);
  if (value === undefined) return undefined;
  const expires = Number(attributes[TTL_ATTRIBUTE]?.N) * 1000 || null;
  return { key, revision: MIGRATED + revision, expires, value: JSON.stringify(value) };
}

export function readOldEntries(dir: string, options: ReadOptions): RowContent[] {
  const values = readLevelDb(dir, options);
  if (!values.has(TABLE_KEY)) {
    const files = oldFiles(dir).filter((name) => /\.(log|ldb)$/.test(name));
    options.onDamage(new Damaged(files.length === 1 ? join(dir, ...files) : dir, "its first records are missing"));
  }
  return [...values].flatMap(([key, bytes]) => {
    if (!key.startsWith(ITEM_PREFIX)) return [];
    const entry = entryIn(bytes);
    if (!entry) options.onDamage(new Damaged(dir, `item ${key} is no JSON`));
    return entry ?? [];
  });
}

/** Those that hold data. */
export function oldFiles(dir: string): string[] {
  return exists(dir) ? readdirSync(dir).filter((name) => /^(CURRENT|MANIFEST-\d+|\d+\.(log|ldb))$/.test(name)) : [];
}

/** Changes with every write, and survives a copy. */
export function fingerprintOf(dir: string): string {
  const sizeOf = (name: string): number | undefined => statSync(join(dir, name), { throwIfNoEntry: false })?.size;
  return oldFiles(dir)
    .sort()
    .map((name) => `${name} ${sizeOf(name)}`)
    .join();
}

/** All of it, or an error. A running release may change the files meanwhile, which looks like damage. */
export function readOldStore(dir: string, warn: ReadOptions["warn"]): RowContent[] {
  const onDamage = (damage: Damaged): never => {
    throw damage;
  };
  for (let attempt = 1; ; attempt++) {
    const before = fingerprintOf(dir);
    try {
      return readOldEntries(dir, { onDamage, warn });
    } catch (error) {
      if (attempt === 10 || fingerprintOf(dir) === before) throw error;
    }
  }
}
