// `history unsent`: the events that are kept for a sink.
import { UserError } from "../../core/errors.ts";
import { counted, someOf } from "../../core/words.ts";
import { forgetSink, readSinkRecord, readUnsent } from "../../engine/journal/unsent.ts";
import { printLines } from "../print/output.ts";
import { openStore } from "../wiring/store.ts";
import { type HistoryFlags, using } from "./request.ts";
import { type Layout, printRows } from "./table.ts";

interface UnsentFlags extends HistoryFlags {
  readonly drop?: string;
  readonly redirect?: string;
}

interface SinkRow {
  readonly sink: string;
  /** New events are meant for it. */
  readonly current: boolean;
  readonly events: number;
  readonly oldest: string | undefined;
}

const SINKS: Layout<SinkRow> = {
  text: {
    SINK: ({ sink }) => sink,
    CURRENT: ({ current }) => (current ? "yes" : "no"),
    EVENTS: ({ events }) => String(events),
    OLDEST: ({ oldest = "-" }) => oldest,
  },
  csvColumns: ["sink", "current", "events", "oldest"],
  none: "No events are kept for any sink.",
};

async function readSinks(flags: UnsentFlags): Promise<SinkRow[]> {
  const { store, close } = await openStore(flags, "read");
  try {
    const [current, unsent] = [(await readSinkRecord(store))?.name, await readUnsent(store)];
    if (current && !unsent.has(current)) unsent.set(current, []);
    return [...unsent].map(([sink, events]) => ({
      sink,
      current: sink === current,
      events: events.length,
      oldest: events.map(({ time }) => time).sort()[0],
    }));
  } finally {
    await close();
  }
}

export async function manageUnsent(flags: UnsentFlags): Promise<void> {
  const sinks = await readSinks(flags);
  const name = flags.drop ?? flags.redirect;
  if (name === undefined) return printRows(flags.output, SINKS, sinks);

  const chosen = sinks.find(({ sink }) => sink === name);
  // The name is not quoted back, since a URL that was given in its place may be a secret.
  const known =
    someOf(
      sinks.map(({ sink }) => sink),
      10,
    ) || "none";
  if (!chosen) throw new UserError(`No events are kept for that sink. The store knows: ${known}.`);
  const heir = flags.redirect && sinks.find(({ current }) => current)?.sink;
  if (flags.redirect && (!heir || heir === name)) {
    throw new UserError("There is no other sink to give them to. Start the watcher with the new --notify first.");
  }
  await using(await openStore(flags, "write"), ({ store }) => forgetSink(store, name, heir));
  const events = counted(chosen.events, "event");
  await printLines([heir ? `Redirected ${events} to ${heir}.` : `Dropped ${events} of ${name}.`]);
}
