// What members report of a Secret can hold its values: in a drift, and in a patch that an error quotes.
import { withoutCredentials } from "../../core/credentials.ts";
import { speaksOfCredential } from "../../core/named-values.ts";
import type { Fields } from "../../core/objects.ts";
import { HIDDEN } from "../../core/secret-values.ts";
import { isFields } from "../../core/values.ts";

export function isSecret({ group, kind }: Fields): boolean {
  return !group && kind === "Secret";
}

/** Cuts a message about a Secret where it begins to quote a value, or a document in JSON or in Go's notation. */
export function withoutQuotes(message: string): string {
  return message.replace(/(\{|map\[|(?<=Invalid value: )).*/s, HIDDEN);
}

function hidden(value: unknown, inSecret: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => hidden(item, inSecret));
  if (!isFields(value)) return value;
  const secret = inSecret || isSecret(value);
  const shown = (key: string, item: unknown): unknown => {
    if (typeof item !== "string") return hidden(item, secret);
    if (key === "message") return withoutCredentials(secret ? withoutQuotes(item) : item);
    if (key !== "valueInHub" && key !== "valueInMember") return item;
    // A path into a container's variables has an index where the variable's name would tell.
    const path = String(value.path);
    return secret || speaksOfCredential(path) || /\/env\/\d+\/value$/.test(path) ? HIDDEN : withoutCredentials(item);
  };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shown(key, item)]));
}

/** A placement's status, or its mirror, as it may be shown. */
export function redact(status: Fields): Fields {
  return hidden(status, false) as Fields;
}
