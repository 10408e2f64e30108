import * as z from "zod";
import { UserError } from "../core/errors.ts";
import { newerVersion, type Ref, targetKey } from "../core/objects.ts";
import { compiled, firstIssue } from "../core/schema.ts";
import type { Outgoing } from "./ports.ts";

/** A resourceVersion for each of some kinds, by `groupKindOf`. */
export type Versions = Record<string, string>;

export function newerVersions(a: Versions | undefined, b: Versions): Versions {
  const both = Object.entries(b).map(([kind, version]) => [kind, newerVersion(version, a?.[kind] ?? "")]);
  return { ...a, ...Object.fromEntries(both) };
}

/** An object as a message names it. One that is written by hand, or was queued before an upgrade, may lack the group. */
export interface Address extends Ref {
  readonly group?: string | undefined;
}

/** Names, never state. With neither a rebuild nor changes it is a wake-up. */
export interface Message {
  readonly target: Address;
  readonly rebuild: boolean;
  /** Of a rebuild: it is only the periodic one, and stands for no event. */
  readonly routine?: boolean | undefined;
  readonly changed: readonly (Address & { readonly resourceVersion: string })[];
  /** Of a rebuild, by kind: every change after this resourceVersion has a message of its own. */
  readonly asOf?: Versions | undefined;
}

const FORMAT = 1;
const MAX_BODY_LENGTH = 1024 * 1024;
/** Keeps a body far below SQS's limit, whatever the names. */
const CHANGES_PER_MESSAGE = 500;

const name = z.string().min(1).max(253);
export const refSchema = z.object({
  group: z.string().max(253).optional(),
  kind: name,
  namespace: name.optional(),
  name,
});
const resourceVersion = z.string().regex(/^\d{1,20}$/);
const changeSchema = refSchema.extend({ resourceVersion });
const messageSchema = z.object({
  format: z.literal(FORMAT),
  target: refSchema,
  rebuild: z.boolean().default(false),
  routine: z.boolean().catch(false),
  // It only saves a list, so a rebuild does without one that is malformed.
  asOf: z.record(z.string().max(512), resourceVersion).optional().catch(undefined),
  // Counted first: collecting the faults of a huge list would take long enough to fail the whole batch.
  changed: z.array(z.unknown()).max(CHANGES_PER_MESSAGE).pipe(z.array(changeSchema)).default([]),
});

export function encodeMessage(system: string, { target, rebuild, routine, changed, asOf }: Message): Outgoing[] {
  const wrap = (content: object): Outgoing => ({
    system,
    group: targetKey(target),
    body: JSON.stringify({ format: FORMAT, target, ...content }),
  });
  if (rebuild) return [wrap({ rebuild, routine: routine || undefined, asOf })];
  return Array.from({ length: Math.max(1, Math.ceil(changed.length / CHANGES_PER_MESSAGE)) }, (_, index) =>
    wrap({ changed: changed.slice(index * CHANGES_PER_MESSAGE, (index + 1) * CHANGES_PER_MESSAGE) }),
  );
}

/** @throws UserError, saying what is wrong with the body without quoting it. */
export function decodeMessage(body: string): Message {
  if (body.length > MAX_BODY_LENGTH) throw new UserError("its body is larger than 1 MiB");
  let json: unknown;
  try {
    json = JSON.parse(body);
  } catch {
    throw new UserError("its body is not JSON");
  }
  const result = compiled(messageSchema).safeParse(json);
  if (!result.success) throw new UserError(firstIssue(result.error));
  const { target, rebuild, routine, changed, asOf } = result.data;
  return { target, rebuild, changed, ...(rebuild && routine && { routine }), ...(asOf && { asOf }) };
}
