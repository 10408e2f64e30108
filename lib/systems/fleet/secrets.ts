// An agent reports a Secret's drift with the values in it. People are shown which keys differ, and no more.
import { withoutCredentials } from "../../core/credentials.ts";
import type { Fields } from "../../core/objects.ts";
import { hidePatch } from "../../core/secret-values.ts";

/** Any part of a Fleet object's status without credentials and the values of Secrets. It is the very value given if it holds none. */
export function withoutSecrets<T>(value: T, ofSecret = false): T {
  if (typeof value === "string") return withoutCredentials(value) as T;
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Fields;
  // Before Fleet v0.12 a resource's patches lie below it, one for each cluster.
  const isSecret = typeof fields.kind === "string" ? fields.kind === "Secret" : ofSecret;
  let copy: Fields | undefined;
  for (const key in fields) {
    const item = fields[key];
    const isPatch = isSecret && key === "patch" && typeof item === "string";
    const shown = isPatch ? hidePatch(item) : withoutSecrets(item, isSecret);
    if (Object.is(shown, item)) continue;
    copy ??= Array.isArray(value) ? ([...value] as unknown as Fields) : { ...fields };
    copy[key] = shown;
  }
  return (copy ?? value) as T;
}
