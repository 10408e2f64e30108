// The flags of the commands that keep the journal.
import { type Command, InvalidArgumentError, Option } from "commander";
import parseDuration from "parse-duration";
import type { KeeperSettings } from "../../engine/journal/keeper.ts";
import { type AlertFlags, holdsOf, openAlertSinks, withAlertFlags } from "./alerts.ts";

export interface KeeperFlags extends AlertFlags {
  readonly retain?: number;
  readonly notify?: string;
}

/** Only hours and longer: `3m`, meant as months, would delete the journal. */
function retention(text: string): number {
  const ms = /^(\d+[hdwy])+$|^0$/.test(text) ? parseDuration(text) : null;
  if (ms === null) throw new InvalidArgumentError("Give hours, days, weeks or years, such as 90d, or 0 for ever.");
  return ms || Infinity;
}

export function withKeeperFlags(command: Command): Command {
  return withAlertFlags(command)
    .addOption(
      new Option(
        "--retain <duration>",
        "how long the journal keeps an entry, or 0 for ever; the store remembers it (default: unchanged, and 90d in a new store)",
      ).argParser(retention),
    )
    .addOption(
      new Option("--notify <url>", "send each change as a CloudEvent to this URL or SNS topic ARN").env(
        "ROLLCALL_NOTIFY",
      ),
    );
}

export async function keeperSettings(flags: KeeperFlags): Promise<KeeperSettings> {
  const { retain, notify } = flags;
  const settings = { retainMs: retain, incidents: { ...holdsOf(flags), sinks: await openAlertSinks(flags) } };
  if (!notify) return settings;
  const { openSink } = await import("../../adapters/notify/sink.ts");
  return { ...settings, sink: await openSink(notify, process.env.ROLLCALL_NOTIFY_SECRET) };
}
