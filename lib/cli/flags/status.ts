import type { InspectFlags } from "../wiring/inspect.ts";

export interface StatusFlags extends InspectFlags {
  readonly cluster?: string;
  readonly selector?: string;
  /** Milliseconds back from the time of judging. */
  readonly since?: number;
  readonly by: "object" | "cause";
  readonly watch?: boolean;
  readonly quirks?: boolean;
  readonly exitCode?: boolean;
  readonly output: "text" | "wide" | "csv" | "json";
}
