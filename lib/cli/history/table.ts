// How every form of `history` prints its rows.
import prettyMs from "pretty-ms";
import { shortRevision } from "../../core/words.ts";
import { printable } from "../print/log.ts";
import { markdownTable } from "../print/markdown.ts";
import { jsonText, printCsv, printLines } from "../print/output.ts";

export type Format = "text" | "csv" | "markdown" | "json";

const GAP = "   ";

/** Columns as wide as their widest cell. */
export function tableLines(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const padded = (cell: string, column: number): string =>
    column < widths.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell;
  return cells.map((row) => row.map(padded).join(GAP).trimEnd());
}

export function wholeSeconds(time: string): string {
  return time.replace(/\.\d+Z$/, "Z");
}

export function revisionCell({ revision }: { readonly revision?: string | undefined }): string {
  return revision ? shortRevision(revision) : "-";
}

export const SUBJECT_COLUMNS = ["group", "kind", "namespace", "name"];

export function durationText(seconds: number): string {
  return seconds < 1 ? "0s" : prettyMs(seconds * 1000, { secondsDecimalDigits: 0 });
}

type CsvRow = Parameters<typeof printCsv<string>>[1] extends Iterable<infer Row> ? Row : never;

export interface Layout<Row> {
  /** The text's columns, by heading. */
  readonly text: Readonly<Record<string, (row: Row) => string>>;
  readonly csvColumns: readonly string[];
  /** Default: the row itself. */
  csvRow?(row: Row): CsvRow;
  /** What the text says in place of an empty table. */
  readonly none: string;
}

export function textLines<Row>({ text, none }: Layout<Row>, rows: readonly Row[], toLines = tableLines): string[] {
  if (rows.length === 0) return [none];
  return toLines([Object.keys(text), ...rows.map((row) => Object.values(text).map((cell) => cell(row)))]);
}

const PRINT_LENGTH = 64 * 1024;

/** Prints what `printJson` would, a few items at a time, between `before` and `after`. Resolves to their number. */
export async function printJsonList(
  items: Iterable<unknown> | AsyncIterable<unknown>,
  { before = "", after = "", indent = "" } = {},
): Promise<number> {
  let [count, text] = [0, `${before}[`];
  for await (const item of items) {
    if (count++ > 0) text += ",";
    if (text.length < PRINT_LENGTH) text += "\n";
    else {
      await printLines([text]);
      text = "";
    }
    text += `${indent}  ${jsonText(item).replaceAll("\n", `\n${indent}  `)}`;
  }
  await printLines([`${text}${count > 0 ? `\n${indent}` : ""}]${after}`]);
  return count;
}

export async function printRows<Row extends object>(
  format: Format,
  layout: Layout<Row>,
  rows: readonly Row[],
): Promise<void> {
  if (format === "json") return void (await printJsonList(rows));
  if (format === "text") return printLines(textLines(layout, rows));
  if (format === "markdown") return printLines(textLines(layout, rows, markdownTable));
  return printCsv(
    layout.csvColumns,
    rows.map((row) => layout.csvRow?.(row) ?? (row as CsvRow)),
  );
}
