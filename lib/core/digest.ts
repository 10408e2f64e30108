import { createHash } from "node:crypto";
import { isFields, sortBy } from "./values.ts";

/** Stored items and the journal's ids hold it, so it never changes. */
export function digestOf(text: string | Buffer): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}

/** The same text for equal values, in whatever order their keys are. */
export function canonicalJson(value: unknown): string {
  const inOrder = (_: string, item: unknown): unknown =>
    isFields(item) ? Object.fromEntries(sortBy(Object.entries(item), ([key]) => key)) : item;
  return JSON.stringify(value, inOrder);
}
