// Everything for people goes to stderr through here.
import { createColors } from "picocolors";
import { withControlsEscaped } from "../../core/printable.ts";
import { timestamp } from "../../core/values.ts";
import type { Report, Reporter } from "../../engine/ports.ts";

const colors = createColors(process.stderr.isTTY === true && !process.env.NO_COLOR);

/** One line that a terminal shows as text: control and direction characters from the cluster are spelled out. */
export function printable(text: string): string {
  return withControlsEscaped(text.replace(/\r?\n|\t/g, " "));
}

const PREFIXES = { debug: "", info: "", warn: colors.yellow("warning: "), error: colors.red("error: ") } as const;

export function say(level: Report["level"], message: string): void {
  process.stderr.write(`${PREFIXES[level]}${printable(message)}\n`);
}

/** For commands that keep running: each line has the date and time. */
export const logReport: Reporter = ({ level, message }) => {
  if (level === "debug") return;
  process.stderr.write(`${colors.dim(timestamp(Date.now()))} ${PREFIXES[level]}${printable(message)}\n`);
};
