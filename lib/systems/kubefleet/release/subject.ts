import type * as z from "zod";
import { UserError } from "../../../core/errors.ts";
import { describe, refTo, sameKind } from "../../../core/objects.ts";
import type { ObjectReader } from "../../../core/reader.ts";
import type { Seen } from "../../../core/schema.ts";
import { SCOPES, type Scope } from "../kinds.ts";
import type { Subject } from "./procedure.ts";

/** What the writer calls these commands' writes. It is no part that can be switched on. */
export const PART = "release";

export function scopeOf({ kind }: Subject): Scope {
  return SCOPES.find(({ placement, run }) => sameKind(placement, kind) || sameKind(run, kind)) as Scope;
}

export async function readSubject<T extends object>(
  reader: ObjectReader,
  subject: Subject,
  schema: z.ZodType<T>,
): Promise<Seen<T>> {
  const found = await reader.get(subject.kind, schema, subject);
  if (found) return found;
  const remedy = subject.kind.namespaced ? "Check its name, and -n." : "Check its name.";
  throw new UserError(`${describe(refTo(subject.kind, subject))} does not exist. ${remedy}`);
}
