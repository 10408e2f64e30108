// Writes docs/reference/commands.md from the same definitions that `--help` prints.
import { type Command, Help } from "commander";

const help = new Help();

/** Outside code spans, `<` would open an HTML tag. */
const escaped = (text: string) => text.replace(/`[^`]*`|</g, (part) => (part === "<" ? "\\<" : part));
const item = (term: string, meaning: string) => `- \`${term}\`: ${escaped(meaning)}`;

function descendants(command: Command): Command[] {
  const visible = help.visibleCommands(command).filter((child) => child.name() !== "help");
  return visible.flatMap((child) => [child, ...descendants(child)]);
}

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

const flagsOf = (command: Command) =>
  help
    .visibleOptions(command)
    .filter(({ long }) => long !== "--help")
    .map((option) => ({ name: option.long, line: item(option.flags, help.optionDescription(option)) }));

/** By flag, its commonest wording, if several commands have it. Each is then explained only once. */
function sharedFlags(commands: Command[]): Map<string, string> {
  const flags = commands.flatMap(flagsOf);
  const uses = (flag) => flags.filter(({ line }) => line === flag.line).length;
  const commonestLast = flags.filter((flag) => uses(flag) > 1).sort((a, b) => uses(a) - uses(b));
  return new Map(commonestLast.map(({ name, line }) => [name, line]));
}

/** Commander keeps added help text only as a listener, so it has to be printed to be read. */
function examplesOf(command: Command): string | undefined {
  let text = "";
  command.configureOutput({ writeOut: (part) => (text += part) }).outputHelp();
  return /^Examples:\n((?: {2}.*\n)+)/m.exec(text)?.[1].replace(/^ {2}/gm, "");
}

function section(command: Command, shared: Map<string, string>) {
  const flags = flagsOf(command);
  const common = flags.filter(({ name, line }) => shared.get(name) === line);
  const own = flags.filter((flag) => !common.includes(flag)).map(({ line }) => line);
  const args = help.visibleArguments(command).map((arg) => item(arg.name(), help.argumentDescription(arg)));
  const description = command
    .description()
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/(?<!\.)$/, ".");
  const examples = examplesOf(command);
  return [
    `${command.parent.parent ? "###" : "##"} ${nameOf(command)}`,
    `\`${help.commandUsage(command)}\``,
    escaped(description),
    [...args, ...own].join("\n"),
    common.length > 0 && `[Shared flags](#shared-flags): ${common.map(({ name }) => `\`${name}\``).join(", ")}.`,
    examples && `\`\`\`sh\n${examples}\`\`\``,
  ];
}

export function commandReference(program: Command): string {
  const commands = descendants(program);
  const shared = sharedFlags(commands);
  const links = commands.filter(({ parent }) => parent === program).map((top) => `[${top.name()}](#${top.name()})`);
  const blocks = [
    "<!-- Generated. Edit the help texts in lib/cli, and run `npx vitest run test/unit/docs -u`. -->",
    "# Commands",
    "This page is generated from `rollcall COMMAND --help`. [Settings](settings.md) has the exit codes and variables.",
    links.join(", "),
    ...commands.flatMap((command) => section(command, shared)),
    "## Shared flags",
    [...shared.keys()]
      .sort()
      .map((name) => shared.get(name))
      .join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
