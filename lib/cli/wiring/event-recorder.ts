import { openSync, writeSync } from "node:fs";
import { Option } from "commander";
import { messageOf, UserError } from "../../core/errors.ts";
import { timestamp } from "../../core/values.ts";
import type { Incoming, Reporter } from "../../engine/ports.ts";
import { recordedEvent } from "../../engine/recording.ts";

export interface RecordFlags {
  readonly recordEvents?: string;
}

type Recorder = (system: string, batch: readonly Incoming[]) => void;

export function recordOption(): Option {
  return new Option("--record-events <file>", "append each event that a function gets, for invoke --event");
}

/** It writes before the function starts, so the event that kills the process is there too. */
export function openRecorder({ recordEvents: path }: RecordFlags, report: Reporter): Recorder | undefined {
  if (path === undefined) return undefined;
  let file: number | undefined;
  try {
    file = openSync(path, "a", 0o600);
  } catch (error) {
    throw new UserError(`Cannot record events: ${messageOf(error)}. Check the path and its permissions.`);
  }
  return (system, batch) => {
    if (file === undefined) return;
    try {
      writeSync(file, `${JSON.stringify({ timestamp: timestamp(Date.now()), ...recordedEvent(system, batch) })}\n`);
    } catch (error) {
      file = undefined;
      report({ level: "warn", event: "received", message: `Stopped recording to ${path}: ${messageOf(error)}` });
    }
  };
}
