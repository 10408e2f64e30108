// Format 2 of the state folder: one SQLite table. Later releases must go on reading it.
// SQLite notices neither a changed value nor a lost row. So each row has a checksum, and a link to the row after it.
import { crc32 } from "node:zlib";
import { partitionKey } from "../aws/dynamo-item.ts";

export const FORMAT = 2;

export const SCHEMA = `
CREATE TABLE items (
  key TEXT PRIMARY KEY, revision TEXT, expires INTEGER, link INTEGER, sum INTEGER, value TEXT
) WITHOUT ROWID;
CREATE VIEW record AS SELECT json_extract(scope, '$[0]') AS hub, json_extract(scope, '$[1]') AS collection, id, value
FROM (
  SELECT substr(key, 1, instr(key, char(9)) - 1) AS scope, substr(key, instr(key, char(9)) + 1) AS id, value FROM items
) WHERE json_valid(scope)`;

export interface RowContent {
  readonly key: string;
  readonly revision: string;
  /** Epoch milliseconds. */
  readonly expires: number | null;
  /** JSON. */
  readonly value: string;
}

export interface Row extends RowContent {
  /** `linkTo` the next row. */
  readonly link: number;
  readonly sum: number;
}

/** These two rows lie around all others, so every key has two neighbours. */
export const FIRST: RowContent = { key: "", revision: "", expires: null, value: JSON.stringify({ format: FORMAT }) };
export const LAST: RowContent = { key: "~", revision: "", expires: null, value: "null" };

/** It covers the revision too, so that an earlier version of the row cannot pass for it. */
export function linkTo({ key, revision }: RowContent): number {
  return crc32(JSON.stringify([key, revision]));
}

function sumOf({ key, revision, expires, value }: RowContent, link: number): number {
  return crc32(JSON.stringify([key, revision, expires, link]) + value);
}

export function rowOf(entry: RowContent, next: RowContent | undefined): Row {
  const link = next ? linkTo(next) : 0;
  return { ...entry, link, sum: sumOf(entry, link) };
}

export function columnsOf({ key, revision, expires, link, sum, value }: Row): unknown[] {
  return [key, revision, expires, link, sum, value];
}

/** Undefined unless the checksum holds. */
export function intactRow([key, revision, expires, link, sum, value]: readonly unknown[]): Row | undefined {
  const row = { key, revision, expires, link, sum, value } as Row;
  return typeof value === "string" && sumOf(row, row.link) === sum ? row : undefined;
}

/** From `low`, up to but without `high`. */
export interface KeyRange {
  readonly low: string;
  readonly high: string;
}

export function startingWith(prefix: string): KeyRange {
  return { low: prefix, high: prefix + "\u{10ffff}".repeat(4) };
}

/** The least key above this one. */
export function justAbove(key: string): string {
  return `${key}\0`;
}

export const ALL_ITEMS = startingWith("[");

/** `scope` is the table's partition key, `["hub","partition"]`. Text is made what UTF-8 can hold. */
export function joinKey(scope: string, id: string): string {
  return Buffer.from(`${scope}\t${id}`).toString();
}

export function rowKey(hub: string, partition: string, id: string): string {
  return joinKey(partitionKey(hub, partition).S ?? "", id);
}

/** The items of a hub whose partitions start with `prefix`. */
export function partitionsOf(hub: string, prefix = ""): KeyRange {
  return startingWith(JSON.stringify([hub, prefix]).slice(0, -'"]'.length));
}

const QUOTED = /"((?:[^"\\]|\\u.{4}|\\[^u])*)"?/g;

/** A very long scope is stored cut short, and so is no JSON. Its partition then comes back cut short too. */
export function splitKey(key: string): { hub: string; partition: string; id: string } {
  const end = key.indexOf("\t");
  const [hub = "", partition = ""] = [...key.slice(0, end).matchAll(QUOTED)].map(([, text]) => JSON.parse(`"${text}"`));
  return { hub, partition, id: key.slice(end + 1) };
}
