// The flags that pick a span of the past.
import { UserError } from "../../core/errors.ts";
import { age, instant } from "./options.ts";

/** Epoch milliseconds. */
export interface SpanFlags {
  readonly since?: number;
  readonly until?: number;
}

/** Epoch milliseconds, from a time or from how long ago. */
export function pastTime(text: string): number {
  return /^\d{4}-/.test(text) ? instant(text) : Math.max(0, Date.now() - age(text));
}

export function checkSpan({ since = -Infinity, until = Infinity }: SpanFlags): void {
  if (until <= since) throw new UserError("--until must be later than --since. A duration counts back from now.");
}
