import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { alertCommand } from "./commands/alert.ts";
import { approveCommand } from "./commands/approve.ts";
import { computeCommand } from "./commands/compute.ts";
import { demoCommand } from "./commands/demo.ts";
import { diffCommand } from "./commands/diff.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { historyCommand } from "./commands/history.ts";
import { incidentsCommand } from "./commands/incidents.ts";
import { invokeCommand } from "./commands/invoke.ts";
import { releaseCommand } from "./commands/release.ts";
import { reportCommand } from "./commands/report.ts";
import { runCommand } from "./commands/run.ts";
import { serveCommand } from "./commands/serve.ts";
import { silenceCommand } from "./commands/silence.ts";
import { snapshotCommand } from "./commands/snapshot.ts";
import { stateCommand } from "./commands/state.ts";
import { statusCommand } from "./commands/status.ts";
import { takeoverCommand } from "./commands/takeover.ts";
import { waitCommand } from "./commands/wait.ts";
import { watchCommand } from "./commands/watch.ts";
import { workCommand } from "./commands/work.ts";
import { addCompletion } from "./flags/completion.ts";

/** Every command, in the order of `--help` and of the command reference. */
export function createProgram(): Command {
  const commands = [
    demoCommand(),
    statusCommand(),
    diffCommand(),
    reportCommand(),
    serveCommand(),
    doctorCommand(),
    takeoverCommand(),
    runCommand(),
    watchCommand(),
    workCommand(),
    invokeCommand(),
    computeCommand(),
    incidentsCommand(),
    silenceCommand(),
    alertCommand(),
    historyCommand(),
    stateCommand(),
    waitCommand(),
    snapshotCommand(),
    releaseCommand(),
    approveCommand(),
  ];

  const program = new Command("rollcall")
    .description("Keeps the status of Kubernetes fleets true, from outside the cluster.")
    .version(manifest.version)
    .exitOverride();
  for (const command of commands) program.addCommand(command.copyInheritedSettings(program));
  addCompletion(program);
  return program;
}
