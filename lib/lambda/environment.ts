// The variables that serverless.yml gives every function.
import * as z from "zod";
import { UserError } from "../core/errors.ts";
import { firstIssue } from "../core/schema.ts";

/** `a, b` as a list. */
export const commaList = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

/** Part names, or the word that stands for the default. */
export function partList(standard: "all" | "none"): z.ZodType<string[] | undefined> {
  return commaList.optional().transform((names) => (!names?.length || names.join() === standard ? undefined : names));
}

const schema = z.object({
  /** Also what the queues' names start with. */
  ROLLCALL_TABLE: z.string().min(1),
  /** The name in EKS, and in the table's keys. */
  ROLLCALL_CLUSTER: z.string().min(1),
  ROLLCALL_KUBECONFIG_SECRET: z.string().optional(),
  /** A file, for `osls invoke local`. */
  ROLLCALL_KUBECONFIG: z.string().optional(),
  ROLLCALL_ONLY: partList("all"),
  ROLLCALL_WRITE: partList("none"),
  ROLLCALL_RECORD_EVENTS: z.stringbool().optional(),
  ROLLCALL_KINDS: commaList.optional(),
  ROLLCALL_RELEASES: z.string().optional(),
  ROLLCALL_RESYNC_MINUTES: z.coerce.number().nonnegative().optional(),
  /** Empty leaves the retention as the table remembers it. */
  ROLLCALL_RETAIN_DAYS: z.preprocess((days) => days || undefined, z.coerce.number().nonnegative().optional()),
  ROLLCALL_SILENT_AFTER_MINUTES: z.coerce.number().positive().optional(),
  /** Each sink as `KIND=TO`, where TO is as `ROLLCALL_NOTIFY`. */
  ROLLCALL_ALERT: z.string().optional(),
  ROLLCALL_LINK: z.string().optional(),
  ROLLCALL_ALERT_AFTER_MINUTES: z.coerce.number().nonnegative().optional(),
  ROLLCALL_STUCK_AFTER_MINUTES: z.coerce.number().nonnegative().optional(),
  ROLLCALL_RESOLVE_AFTER_MINUTES: z.coerce.number().nonnegative().optional(),
  /** A URL, an SNS topic's ARN, or the ARN of a secret that holds the URL. */
  ROLLCALL_NOTIFY: z.string().optional(),
  /** The name or ARN of the secret that requests are signed with. */
  ROLLCALL_NOTIFY_SECRET_ID: z.string().optional(),
});
export type Environment = z.output<typeof schema>;

export function readEnvironment(): Environment {
  const { data, error } = schema.safeParse({ ...process.env });
  if (error) throw new UserError(`Bad environment: ${firstIssue(error)}. Check the parameters in serverless.yml.`);
  return data;
}
