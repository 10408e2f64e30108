import { Command } from "commander";
import type { Loss } from "../../adapters/disk/salvage.ts";
import { counted } from "../../core/words.ts";
import { examples } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { formatOption, printJson, printLines, style } from "../print/output.ts";
import { stateFolderOf } from "../wiring/store.ts";

interface StateFlags {
  readonly state?: string;
  readonly output: "text" | "json";
}

export function stateCommand(): Command {
  const command = new Command("state")
    .summary("check or salvage a state folder")
    .description("Work on a state folder as a whole. Neither command changes it, or needs a cluster.")
    .addHelpText("after", examples("rollcall state verify --state /backup/rollcall", "rollcall state salvage ./saved"));
  command
    .command("verify")
    .description("check every item of every hub; exit 2 on damage")
    .action((flags: StateFlags) => verify(flags));
  command
    .command("salvage")
    .description("copy what is intact into a new state folder; exit 1 if something is lost")
    .argument("<new-folder>", "where to save it")
    .action((target: string, flags: StateFlags) => save(target, flags));
  for (const subcommand of command.commands) {
    subcommand
      .option("--state <dir>", "the state folder (default: your user's)")
      .addOption(formatOption())
      .exitOverride();
  }
  return command;
}

async function verify(flags: StateFlags): Promise<void> {
  const { openStateFolder } = await import("../../adapters/disk/state-folder.ts");
  const opened = await openStateFolder(await stateFolderOf(flags), "read", (message) => say("warn", message));
  const { path: folder, hubs } = opened;
  const items = await opened.verify().finally(opened.close);
  if (flags.output === "json") return printJson({ folder, items, hubs });
  const lines = [`${folder} is whole: ${counted(items, "item")} of ${counted(hubs.length, "hub")}.`];
  await printLines([...lines, ...hubs.map((hub) => `  ${hub}`)].map(style.plain));
}

function lossLines({ file, what, after, before }: Loss): string[] {
  const neighbour = (word: string, item: Loss["after"], none: string): string[] =>
    item === undefined ? [] : [`  ${word} ${item ? `${item.hub}: ${item.partition}: ${item.id}` : none}`];
  return [`${file}: ${what}`, ...neighbour("after ", after, "its start"), ...neighbour("before", before, "its end")];
}

async function save(target: string, flags: StateFlags): Promise<void> {
  const { salvage } = await import("../../adapters/disk/salvage.ts");
  const result = await salvage(await stateFolderOf(flags), target);
  const { folder, items, lost } = result;
  if (lost.length > 0) process.exitCode = 1;
  if (flags.output === "json") return printJson(result);
  const outcome = lost.length > 0 ? `${counted(lost.length, "part")} could not be read.` : "Nothing was lost.";
  const summary = `Saved ${counted(items, "item")} in ${folder}. ${outcome} Give that folder to --state.`;
  await printLines([...lost.flatMap(lossLines), summary].map(style.plain));
}
