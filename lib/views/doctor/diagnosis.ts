import { UserError } from "../../core/errors.ts";

/** In the order in which they are shown. */
export const AREAS = [
  "connection",
  "crds",
  "permissions",
  "takeover",
  "writers",
  "store",
  "queues",
  "watcher",
  "targets",
  "events",
  "incidents",
] as const;
export type Area = (typeof AREAS)[number];

/** `note` is for what is neither right nor wrong, such as a system that this cluster does not have. */
export type Level = "ok" | "note" | "warning" | "problem";

/** Whatever is not simply right comes with its remedy. */
export type Diagnosis =
  | { readonly level: "ok"; readonly message: string; readonly remedy?: undefined }
  | { readonly level: Exclude<Level, "ok">; readonly message: string; readonly remedy: string };

export function ok(message: string): Diagnosis {
  return { level: "ok", message };
}

export function note(message: string, remedy: string): Diagnosis {
  return { level: "note", message, remedy };
}

export function warning(message: string, remedy: string): Diagnosis {
  return { level: "warning", message, remedy };
}

export function problem(message: string, remedy: string): Diagnosis {
  return { level: "problem", message, remedy };
}

/** A check that cannot be made is a finding too, and stops no other. An error's last sentence is its remedy. */
export function failedCheck(error: unknown): Diagnosis[] {
  if (!(error instanceof UserError)) throw error;
  const [, message, remedy] = /^(.*\.) ([A-Z].*)$/.exec(error.message) ?? [];
  return [problem(message ?? error.message, remedy ?? "Run doctor again once that is mended.")];
}
