#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { messageOf, UserError } from "../core/errors.ts";
import { spareCpu } from "../process/v8-settings.ts";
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
import { addCompletion, commandLine } from "./flags/completion.ts";
import { say } from "./print/log.ts";

spareCpu();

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

// A reader that has had enough, such as `head`, is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") say("error", `Cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? (process.exitCode ?? 0) : 2);
});
process.stderr.on("error", () => undefined);

try {
  await program.parseAsync(commandLine(process.argv));
} catch (error) {
  if (error instanceof UserError) say("error", error.message);
  else if (process.env.ROLLCALL_DEBUG) console.error(error);
  else if (!(error instanceof CommanderError))
    say("error", `${messageOf(error)} (a fault in Rollcall; ROLLCALL_DEBUG=1 shows where)`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
