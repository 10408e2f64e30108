// Shell completion. The library reads commands, flags and their choices from the program, and writes the scripts.
import { basename } from "node:path";
import { type RootCommand, ShellCompDirective } from "@bomb.sh/tab";
import tab from "@bomb.sh/tab/commander";
import type { Command } from "commander";
import type { System } from "../../core/system.ts";
import { examples } from "./options.ts";

/** kubectl looks for a program of this name on the PATH, and hands it the words after `kubectl rollcall`. */
const KUBECTL_HELPER = "kubectl_complete-rollcall";

/** The library leaves no word to the shell, which alone can complete a path. */
function wantsPath(program: Command, words: readonly string[]): boolean {
  const last = words.at(-1) ?? "";
  const flag = last.startsWith("-") ? last.split("=").slice(0, -1)[0] : words.at(-2);
  const command = words.reduce((at, word) => at.commands.find((inner) => inner.name() === word) ?? at, program);
  const option = flag && command.options.find(({ short, long }) => flag === short || flag === long);
  return Boolean(option && /<(file|dir)/.test(option.flags));
}

/** Nothing here asks a cluster, so a key never waits for the network. */
function offerValues(root: RootCommand, systems: readonly System[], contexts: () => string[]): void {
  const parts = (): string[] => systems.flatMap((system) => system.parts.map(({ name }) => name));
  const kinds = systems.flatMap(({ kinds }) => kinds.map(({ kind }) => kind.kind.toLowerCase()));
  const values = { context: contexts, contexts, only: parts, write: parts };
  for (const command of root.commands.values()) {
    for (const [flag, valuesOf] of Object.entries(values)) {
      const option = command.options.get(flag);
      if (!option) continue;
      option.handler = (offer) => {
        for (const value of valuesOf()) offer(value, "");
      };
    }
    for (const argument of command.arguments.values()) {
      if (!argument.name.startsWith("KIND[")) continue;
      argument.handler = (offer) => {
        for (const kind of kinds) offer(kind, "");
      };
    }
  }
}

async function complete(program: Command, root: RootCommand, words: string[]): Promise<void> {
  if (wantsPath(program, words)) return console.log(`:${ShellCompDirective.ShellCompDirectiveDefault}`);
  const { loadSystems } = await import("../wiring/services.ts");
  const { contextNames } = await import("../../adapters/kube/kubeconfig.ts");
  const kubeconfig = words.find((_, index) => words[index - 1] === "--kubeconfig");
  offerValues(root, await loadSystems({}), () => {
    try {
      return contextNames({ kubeconfig });
    } catch {
      // An error would be printed into the line that is being typed.
      return [];
    }
  });
  root.parse(words);
}

/** Adds `completion SHELL`, and the hidden command that its scripts call. The program must have all its other commands. */
export function addCompletion(program: Command): void {
  const root = tab(program, { completionCommandName: "completion" });
  const named = (name: string): Command | undefined => program.commands.find((command) => command.name() === name);
  named("complete")?.action((words: string[]) => complete(program, root, words));
  named("completion")
    ?.summary("print a script that completes commands and flags")
    .description(
      `Print a script for your shell. kubectl needs none for \`kubectl rollcall\`: it finds ${KUBECTL_HELPER}.`,
    )
    // The library's script for bash does not fall back on paths.
    .hook("postAction", ({ args: [shell] }) => {
      if (shell === "bash") console.log("complete -o default -F __rollcall_complete rollcall");
    })
    .addHelpText(
      "after",
      examples(
        "source <(rollcall completion bash)",
        "source <(rollcall completion zsh)",
        "rollcall completion fish | source",
      ),
    );
}

/** The program's arguments. Called by kubectl's name for it, it completes them. */
export function commandLine([node = "", script = "", ...words]: readonly string[]): string[] {
  return basename(script) === KUBECTL_HELPER ? [node, script, "complete", "--", ...words] : [node, script, ...words];
}
