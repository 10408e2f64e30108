#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, UserError } from "../core/errors.ts";
import { spareCpu } from "../process/v8-settings.ts";
import { commandLine } from "./flags/completion.ts";
import { say } from "./print/log.ts";
import { createProgram } from "./program.ts";

spareCpu();

// A reader that has had enough, such as `head`, is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") say("error", `Cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? (process.exitCode ?? 0) : 2);
});
process.stderr.on("error", () => undefined);

try {
  await createProgram().parseAsync(commandLine(process.argv));
} catch (error) {
  if (error instanceof UserError) say("error", error.message);
  else if (process.env.ROLLCALL_DEBUG) console.error(error);
  else if (!(error instanceof CommanderError))
    say("error", `${messageOf(error)} (a fault in Rollcall; ROLLCALL_DEBUG=1 shows where)`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
