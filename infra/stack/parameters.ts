// The parameters that serverless.yml lists and explains.
import * as z from "zod";
import { UserError } from "../../lib/core/errors.ts";
import { unknownWord } from "../../lib/core/names.ts";
import type { Fields } from "../../lib/core/objects.ts";
import { firstIssue } from "../../lib/core/schema.ts";
import { commaList, partList } from "../../lib/lambda/environment.ts";
import { resourceName } from "./further.ts";
import { JOURNAL_PARAMETERS } from "./journal.ts";

const flag = z.union([z.boolean(), z.stringbool()], "expected true or false");
const optional = (pattern: RegExp, what: string): z.ZodType<string | undefined> =>
  z
    .string()
    .refine((text) => text === "" || pattern.test(text), `expected ${what}`)
    .transform((text) => text || undefined);
const file = optional(/./, "a file");
const secret = optional(/^[\w/+=.@:-]+$/, "a secret's name or ARN");
const idsOf = (prefix: string): z.ZodType<string[]> =>
  commaList.pipe(z.array(z.string().startsWith(prefix, `expected IDs that start with ${prefix}`)));

const shape = {
  region: z
    .string()
    .regex(/^[a-z]+(-[a-z]+)+-\d+$/, "expected a region such as eu-west-1")
    .nullish(),
  cluster: optional(/^[\dA-Za-z][\w.-]{0,99}$/, "a name of up to 100 letters, digits, dots and dashes"),
  kubeconfigSecret: secret,
  subnets: idsOf("subnet-"),
  securityGroups: idsOf("sg-"),
  only: partList("all"),
  write: partList("none"),
  kinds: commaList.pipe(z.array(resourceName)),
  rules: file,
  releases: file,
  registry: flag,
  registryMirrors: commaList,
  registryCa: file,
  pullSecrets: flag,
  concurrency: z.coerce.number().int().min(2).max(1000),
  resyncMinutes: z.coerce.number().min(0),
  watcherPod: flag,
  alarmTopic: optional(/^arn:[\w-]+:sns:/, "an SNS topic's ARN"),
  existingTable: flag,
  recordEvents: flag,
  ...JOURNAL_PARAMETERS,
  notifySecret: secret,
};
const schema = z
  .object(shape)
  .refine((p) => p.subnets.length > 0 === p.securityGroups.length > 0, "subnets and securityGroups go together")
  .refine((p) => !(p.watcherPod && p.kubeconfigSecret), "watcherPod needs EKS, so it rules out kubeconfigSecret");

export type Parameters = z.output<typeof schema>;

/** Later layers win. A misspelt name is refused, or it would quietly leave the default in force. */
export function parseParameters(...layers: (Fields | undefined)[]): Parameters {
  const given = Object.assign({}, ...layers);
  const known = Object.keys(shape);
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown) throw unknownWord("parameter", unknown, known);
  const { data, error } = schema.safeParse(given);
  if (error) throw new UserError(`Bad parameter: ${firstIssue(error)}. serverless.yml explains each one.`);
  return data;
}
