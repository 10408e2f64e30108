// Results go to stdout through here.
import { once } from "node:events";
import { Option } from "commander";
import { createColors } from "picocolors";
import { GLYPHS, type Health } from "../../core/health.ts";
import { withControlsEscaped } from "../../core/printable.ts";
import { printable } from "./log.ts";

const colors = createColors(process.stdout.isTTY === true && !process.env.NO_COLOR);

type Paint = (text: string) => string;

/** Each makes its text printable first, so that the only escape sequences are ours. */
function safe(paint: Paint): Paint {
  return (text) => text && paint(printable(text));
}

export const style = {
  plain: printable,
  strong: safe(colors.bold),
  faint: safe(colors.dim),
  failed: safe(colors.red),
  unknown: safe(colors.cyan),
  drifted: safe(colors.magenta),
  waiting: safe(colors.yellow),
  ready: safe(colors.green),
} as const;

export function glyph(health: Health): string {
  return style[health](GLYPHS[health]);
}

/** The end of a long message often holds its point, as in Go's wrapped errors, so the middle goes. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, (length * 3) / 4)}…${text.slice(-length / 4)}`;
}

export function formatOption(...more: string[]): Option {
  return new Option("-o, --output <format>", "the format").choices(["text", ...more, "json"]).default("text");
}

export async function printLines(lines: Iterable<string>): Promise<void> {
  for (const line of lines) if (!process.stdout.write(`${line}\n`)) await once(process.stdout, "drain");
}

/** JSON itself escapes only the first 32 control characters. The rest become escapes of the same value. */
export function jsonText(value: unknown): string {
  return withControlsEscaped(JSON.stringify(value, null, 2));
}

export function printJson(value: unknown): Promise<void> {
  return printLines([jsonText(value)]);
}

type Cell = string | number | boolean | null | undefined;

/** A header, then one line for each row. A spreadsheet shows every text as text, never as a formula. */
export async function printCsv<Column extends string>(
  columns: readonly Column[],
  rows: Iterable<Readonly<Partial<Record<Column, Cell>>>>,
): Promise<void> {
  const { stringify } = await import("csv-stringify/sync");
  const options = {
    escape_formulas: true,
    eof: false,
    // Some spreadsheets trim a cell before they look for a formula, and some split at semicolons.
    cast: { string: (text: string) => printable(text).trimStart(), boolean: String },
    quoted_match: ";",
  };
  await printLines([stringify([[...columns]], options)]);
  for (const row of rows) await printLines([stringify([columns.map((column) => row[column])], options)]);
}
