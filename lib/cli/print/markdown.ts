// Text from a cluster in Markdown, where it must stay text.
import { printable } from "./log.ts";

/** Nothing but a code span keeps a renderer from making links, images, mentions and HTML of a text. */
export function codeSpan(text: string): string {
  const line = printable(text.replace(/\s+/g, " ")).trim() || " ";
  const fence = "`".repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)));
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** As it is if no renderer can make anything of it, and otherwise in a code span. */
export function markdownText(text: string): string {
  const isInert = /^(-|[a-z\d][a-z\d ,;%/().:=-]*|)$/i.test(text) && !/www\.|:\/\/|^\d+[.)] /i.test(text);
  return isInert ? text : codeSpan(text);
}

/** The first row is the headings. A bar ends a cell even within a code span, unless it is escaped. */
export function markdownTable([headings = [], ...rows]: readonly (readonly string[])[]): string[] {
  // A backslash before a bar would undo its escape.
  const cell = (text: string): string => markdownText(text.replaceAll("\\|", "\\ |")).replaceAll("|", "\\|");
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [line(headings), line(headings.map(() => "---")), ...rows.map((row) => line(row.map(cell)))];
}
