import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../../lib/cli/program.ts";
import { commandsOf, pages, proseOf } from "../../support/manual.ts";
import { filesIn } from "../../support/state-folder.ts";
import { commandReference } from "./command-reference.ts";

const read = (file: string) => readFileSync(file, "utf8");
const sourcesIn = (...folders: string[]) =>
  folders.flatMap((folder) => filesIn(folder).map((file) => join(folder, file)));

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

/** Links within the project, as paths from its root. Nothing here may reach other sites. */
const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(#[^)]*)?\)/g)].map(
    ([, path, anchor = ""]) => (path ? join(dirname(page), path) : page) + anchor,
  );

function isBroken(link: string) {
  const [path, anchor] = link.split("#");
  return !existsSync(path) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
}

test("the command reference is the program's help (to write it again, run this test with -u)", async () => {
  await expect(commandReference(createProgram())).toMatchFileSnapshot("../../../docs/reference/commands.md");
});

test("the check of links finds a missing page and a missing heading", () => {
  const links = ["README.md#limits", "README.md#absent", "docs/absent.md"];
  expect(links.filter(isBroken)).toEqual(links.slice(1));
});

test.each(pages)("every link of %s leads to a file and a heading", (page) => {
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test("every page that the source names exists", () => {
  const named = ["serverless.yml", ...sourcesIn("lib", "infra")].flatMap(
    (file) => read(file).match(/(?<![\w/])docs\/[\w/-]+\.md(#[\w-]+)?/g) ?? [],
  );

  expect(named).toContain("docs/install/helm.md");
  expect(named.filter(isBroken)).toEqual([]);
});

test("every command that the manual shows exists, with its flags", () => {
  const program = createProgram();
  const lines = pages
    .flatMap(commandsOf)
    .flatMap(({ command }) => command.match(/(?<=^|[(|&] ?)rollcall [^|>#&)]*/g) ?? []);
  function isKnown(line: string) {
    const words = line.split(/\s+/).slice(1);
    let command = program;
    const flags = ["--help"];
    for (const word of words.slice(0, 2)) {
      command = command.commands.find((inner) => inner.name() === word) ?? command;
      flags.push(...command.options.flatMap(({ short, long }) => [short, long]));
    }
    const given = words.filter((word) => /^--?[a-z]/i.test(word)).map((word) => word.split("=")[0]);
    return (command !== program || given.includes(words[0])) && given.every((flag) => flags.includes(flag));
  }

  expect(lines).toContain("rollcall status -A");
  expect(["rollcall absent", "rollcall status --absent"].filter(isKnown)).toEqual([]);
  expect(lines.filter((line) => !isKnown(line))).toEqual([]);
});

test("every page is in the README's table", () => {
  expect(pages.filter((page) => page !== "README.md" && !linksOf("README.md").includes(page))).toEqual([]);
});

test("every message that troubleshooting explains is in the source", () => {
  const source = sourcesIn("lib", "infra/chart/templates").map(read).join("\n");
  const messages = [...read("docs/troubleshooting.md").matchAll(/^- `([^`]+)`:/gm)].map(([, words]) => words);

  expect(messages).toContain("No kubeconfig at");
  expect(messages.filter((words) => !source.includes(words))).toEqual([]);
});
