import { Command } from "commander";
import { UserError } from "../../core/errors.ts";
import { openAlertSinks, type SinkFlags, withSinkFlags } from "../flags/alerts.ts";
import { examples } from "../flags/options.ts";
import { formatOption, glyph, printJson, printLines, style } from "../print/output.ts";

interface TestFlags extends SinkFlags {
  readonly clusterName: string;
  readonly output: "text" | "json";
}

interface Outcome {
  readonly sink: string;
  readonly ok: boolean;
  /** To the sample's opening, and then to its end. */
  readonly answers: string[];
}

export function alertCommand(): Command {
  const command = new Command("alert")
    .summary("try the sinks that incidents go to")
    .description("Work on the sinks of --alert.");
  const test = command
    .command("test")
    .description(
      "Send each sink a sample incident and its end, and print the answers. The sample is critical, so it pages. Needs no cluster. Exits 2 if a sink does not take it.",
    )
    .option("--cluster-name <name>", "the hub that the sample names", "test")
    .addOption(formatOption())
    .addHelpText(
      "after",
      examples(
        "rollcall alert test --alert slack=https://hooks.slack.com/services/…",
        "ROLLCALL_ALERT=$(cat sinks.txt) rollcall alert test -o json",
      ),
    )
    .exitOverride()
    .action(sendSamples);
  withSinkFlags(test);
  return command;
}

async function sendSamples(flags: TestFlags): Promise<void> {
  const { systemClock: clock } = await import("../../engine/clock.ts");
  const { sampleNotices } = await import("../../views/incidents/sample.ts");
  const sinks = await openAlertSinks(flags);
  if (sinks.length === 0)
    throw new UserError("There is no sink to test. Give --alert KIND=URL, or set ROLLCALL_ALERT.");
  const [opened, resolved] = sampleNotices(flags.clusterName, clock.now());
  const { signal } = new AbortController();
  const outcomes = await Promise.all(
    sinks.map(async ({ id: sink, ask, gapMs = 0 }): Promise<Outcome> => {
      const answers: string[] = [];
      try {
        answers.push(await ask([opened], signal));
        await clock.sleep(gapMs);
        return { sink, ok: true, answers: [...answers, await ask([resolved], signal)] };
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return { sink, ok: false, answers: [...answers, error.message] };
      }
    }),
  );
  if (outcomes.some(({ ok }) => !ok)) process.exitCode = 2;
  if (flags.output === "json") return printJson(outcomes);
  await printLines(
    outcomes.map(
      ({ sink, ok, answers }) =>
        `${glyph(ok ? "ready" : "failed")} ${sink}: ${style.plain([...new Set(answers)].join("; then "))}`,
    ),
  );
}
