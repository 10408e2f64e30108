// Reads the manual's Markdown, for the tests that keep it true.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesIn } from "./state-folder.ts";

const FENCED = /^ *```(\w*)\n(.*?)^ *```$/gms;

export const pages = ["README.md", "CHANGELOG.md", ...filesIn("docs").map((file) => join("docs", file))].filter(
  (file) => file.endsWith(".md"),
);

/** A page without its code blocks. */
export const proseOf = (page: string) => readFileSync(page, "utf8").replace(FENCED, "");

/** The commands of a page's `sh` and `console` blocks, in order. Those of `console` have the output that is shown. */
export function commandsOf(page: string): { command: string; output?: string }[] {
  return [...readFileSync(page, "utf8").matchAll(FENCED)].flatMap(([, language, block]) => {
    const text = block.replace(/\\\n\s*/g, "");
    if (language === "sh")
      return text
        .trim()
        .split(/\n\s*/)
        .map((command) => ({ command }));
    if (language !== "console") return [];
    return [...text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, output]) => ({ command, output }));
  });
}
