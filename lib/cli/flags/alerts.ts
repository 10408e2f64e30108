// The flags that say when a cause becomes an incident, and who is told.
import { type Command, Option } from "commander";
import type { OpenSink } from "../../adapters/alerts/sinks.ts";
import { UserError } from "../../core/errors.ts";
import { DEFAULT_HOLDS, type Holds } from "../../engine/incidents/incident.ts";
import { duration } from "./options.ts";

export interface SinkFlags {
  readonly alert?: readonly string[];
  readonly link?: string;
}

export interface AlertFlags extends SinkFlags {
  readonly alertAfter: number;
  readonly stuckAfter: number;
  readonly resolveAfter: number;
}

/** They are checked in `openAlertSinks`, since commander's own errors quote the argument, which may be a secret. */
export function withSinkFlags(command: Command): Command {
  const help =
    "tell this sink of incidents: slack, teams, pagerduty, alertmanager or cloudevents; repeatable, or with spaces between";
  return command
    .addOption(
      new Option("--alert <kind=url>", help)
        .argParser((text, previous: string[] = []) => [...previous, text])
        .env("ROLLCALL_ALERT"),
    )
    .addOption(
      new Option("--link <url>", "where `rollcall serve` is reached; alerts link to their incident there").env(
        "ROLLCALL_LINK",
      ),
    );
}

export function withAlertFlags(command: Command): Command {
  const hold = (flag: string, help: string, ms: number): Option =>
    new Option(`${flag} <duration>`, help).argParser(duration).default(ms, `${ms / 60_000}m`);
  const { alertAfterMs, stuckAfterMs, resolveAfterMs } = DEFAULT_HOLDS;
  return withSinkFlags(command)
    .addOption(hold("--alert-after", "when a failure or a silent agent becomes an incident", alertAfterMs))
    .addOption(
      hold("--stuck-after", "when what has drifted, is unknown or makes no progress becomes one", stuckAfterMs),
    )
    .addOption(hold("--resolve-after", "how long a cause must be gone before its incident resolves", resolveAfterMs));
}

export function holdsOf({ alertAfter, stuckAfter, resolveAfter }: AlertFlags): Holds {
  return { alertAfterMs: alertAfter, stuckAfterMs: stuckAfter, resolveAfterMs: resolveAfter };
}

export async function openAlertSinks({ alert = [], link }: SinkFlags): Promise<OpenSink[]> {
  if (alert.length === 0 && !link) return [];
  // An unset variable in `--alert "$SINK"` would otherwise turn alerts off without a word.
  if (alert.some((text) => !text.trim() && text !== process.env.ROLLCALL_ALERT)) {
    throw new UserError("--alert is empty. Give it KIND=URL, such as slack=https://hooks.slack.com/services/….");
  }
  const { checkLink, openAlertSink, parseDestinations } = await import("../../adapters/alerts/sinks.ts");
  const settings = { link: link && checkLink(link), secret: process.env.ROLLCALL_NOTIFY_SECRET };
  return Promise.all(parseDestinations(alert).map((destination) => openAlertSink(destination, settings)));
}
