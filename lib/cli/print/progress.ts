import { printable } from "./log.ts";

const CLEAR_LINE = "\r\u001b[K";

/** Runs `work`, showing on a terminal what it is doing. The line is gone before anything else is printed. */
export async function withProgress<T>(work: (tell: (doing: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return work(() => undefined);
  try {
    // A line that wraps cannot be cleared.
    return await work((doing) =>
      stderr.write(CLEAR_LINE + `${printable(doing)}…`.slice(0, (stderr.columns || 80) - 1)),
    );
  } finally {
    stderr.write(CLEAR_LINE);
  }
}
