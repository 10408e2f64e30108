// The stored format. Later releases must go on reading it.
import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import type { AttributeValue, CreateTableInput } from "@aws-sdk/client-dynamodb";
import * as z from "zod";
import { compareText } from "../../core/values.ts";
import { type Item, ItemTooLarge, type Key, NewerFormat, type Range, type Write } from "../../engine/ports.ts";

export type Attributes = Record<string, AttributeValue>;

export const FORMAT = 1;
export const TTL_ATTRIBUTE = "expiresAt";
export const TABLE_SHAPE = {
  BillingMode: "PAY_PER_REQUEST",
  AttributeDefinitions: [
    { AttributeName: "pk", AttributeType: "S" },
    { AttributeName: "sk", AttributeType: "S" },
  ],
  KeySchema: [
    { AttributeName: "pk", KeyType: "HASH" },
    { AttributeName: "sk", KeyType: "RANGE" },
  ],
} satisfies Partial<CreateTableInput>;

const MAX_ITEM_BYTES = 400 * 1024;
const MAX_VALUE_BYTES = 32 * 1024 * 1024;
/** Writes are billed by the kilobyte, so below one there is nothing to gain. */
const COMPRESS_FROM_BYTES = 1024;
/** Keys take 2,048 and 1,024 bytes. A UTF-16 unit is at most three, and a digest needs room. */
const PLAIN_PARTITION_UNITS = 600;
const PLAIN_ID_UNITS = 300;
const LAST_CHARACTERS = "\u{10ffff}".repeat(4);

const writesSchema = z.array(
  z.object({ key: z.object({ partition: z.string(), id: z.string() }), value: z.unknown() }),
);

function head(text: string, units: number): string {
  return text.slice(0, units).replace(/[\ud800-\udbff]$/, "");
}

/** A shortened text is longer than any that is left whole, so the two cannot collide. */
function shorten(text: string, units: number): string {
  return text.length <= units ? text : `${head(text, units)}#${createHash("sha256").update(text).digest("hex")}`;
}

export function partitionKey(clusterName: string, partition: string): AttributeValue {
  return { S: shorten(JSON.stringify([clusterName, partition]), PLAIN_PARTITION_UNITS) };
}

/**
 * The least and the greatest sort key that a query can return. DynamoDB takes one condition on the sort key, and
 * BETWEEN includes both ends. The slash is there because no key may be empty.
 */
export function sortKeyBounds(prefix: string, { after, before }: Range): [low: string, high: string] {
  const start = `/${head(prefix, PLAIN_ID_UNITS)}`;
  const lows = [start, ...(after === undefined ? [] : [`/${after}\0`])];
  const highs = [start + LAST_CHARACTERS, ...(before === undefined ? [] : [justBelow(`/${before}`)])];
  return [lows.sort(compareText).at(-1) ?? start, highs.sort(compareText)[0] ?? start];
}

/** Below this ASCII text, and above every ASCII text that is below it. */
function justBelow(text: string): string {
  const last = text.charCodeAt(text.length - 1);
  return text.slice(0, -1) + (last === 0 ? "" : String.fromCharCode(last - 1) + LAST_CHARACTERS);
}

export function encodeKey(clusterName: string, { partition, id }: Key): Attributes {
  return { pk: partitionKey(clusterName, partition), sk: { S: `/${shorten(id, PLAIN_ID_UNITS)}` } };
}

export function valueAsJson(key: Key, value: unknown): string {
  const json = JSON.stringify(value ?? null);
  if (Buffer.byteLength(json) <= MAX_VALUE_BYTES) return json;
  throw new ItemTooLarge(`${describeKey(key)} is over 32 MiB, too large to store.`);
}

/** `pending` are the writes that belong to this one and have yet to be made. */
export function encodeItem(
  clusterName: string,
  key: Key,
  item: Omit<Item, "id">,
  expiresAt?: number,
  pending: readonly Write[] = [],
): Attributes {
  const json = valueAsJson(key, item.value);
  const attributes: Attributes = {
    ...encodeKey(clusterName, key),
    format: { N: String(FORMAT) },
    revision: { S: item.revision },
    ...(Buffer.byteLength(json) < COMPRESS_FROM_BYTES ? { json: { S: json } } : { gzip: { B: gzipSync(json) } }),
  };
  if (pending.length > 0) attributes.pending = { B: gzipSync(JSON.stringify(pending)) };
  if (key.id.length > PLAIN_ID_UNITS) attributes.id = { S: key.id };
  if (expiresAt !== undefined) attributes[TTL_ATTRIBUTE] = { N: String(Math.ceil(expiresAt / 1000)) };
  if (sizeOf(attributes) > MAX_ITEM_BYTES) {
    throw new ItemTooLarge(`${describeKey(key)} is over 400 KB when compressed, too large to store.`);
  }
  return attributes;
}

function sizeOf(attributes: Attributes): number {
  return Object.entries(attributes).reduce(
    (sum, [name, { S, N, B }]) => sum + name.length + (B?.length ?? Buffer.byteLength(S ?? N ?? "")),
    0,
  );
}

export function idOf(attributes: Attributes): string {
  return attributes.id?.S ?? attributes.sk?.S?.slice(1) ?? "";
}

/** @throws NewerFormat, also for a format that is no number. */
export function decodeItem(key: Key, attributes: Attributes): Item {
  if (attributes.format && !(Number(attributes.format.N) <= FORMAT)) throw newerFormat(key);
  return { id: key.id, revision: attributes.revision?.S ?? "", value: decodeValue(attributes) };
}

/** Empty also if they are corrupt, since nothing can then be completed. */
export function pendingWrites({ pending }: Attributes): Write[] {
  return (pending && writesSchema.safeParse(decodeValue({ gzip: pending })).data) ?? [];
}

function decodeValue({ json, gzip }: Attributes): unknown {
  try {
    return JSON.parse(gzip?.B ? gunzipSync(gzip.B, { maxOutputLength: MAX_VALUE_BYTES }).toString() : (json?.S ?? ""));
  } catch {
    return undefined;
  }
}

function newerFormat(key: Key): NewerFormat {
  return new NewerFormat(
    `${describeKey(key)} was written by a later release of Rollcall and is left alone. Upgrade this one.`,
  );
}

function describeKey({ partition, id }: Key): string {
  return `Item ${JSON.stringify(head(id, PLAIN_ID_UNITS))} of ${JSON.stringify(head(partition, PLAIN_ID_UNITS))}`;
}
