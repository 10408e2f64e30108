// The envelopes of what the API server sends. What is inside an object is for its system's schema to check.
import * as z from "zod";
import { withoutValues } from "../../core/catalog.ts";
import { apiVersionOf, type Kind, type KubeObject } from "../../core/objects.ts";
import { compiled, listOf, text } from "../../core/schema.ts";
import type { WatchEvent } from "../../engine/ports.ts";
import { failure, statusOf } from "./failures.ts";
import { garbled } from "./framing.ts";

const version = z.string().regex(/^\d+$/);
const objectSchema = z.object({
  metadata: z.object({ name: z.string(), namespace: z.string().optional(), resourceVersion: version.optional() }),
});
const listSchema = z.object({ metadata: z.object({ resourceVersion: version, continue: text }) });
const rowSchema = z.union([
  z.object({ cells: z.array(z.unknown()) }),
  z.object({ cells: z.undefined().optional(), format: z.string() }),
]);
const discoverySchema = z.object({
  resources: listOf(z.object({ name: z.string(), verbs: z.array(z.string()).catch([]) })),
});
const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ERROR"), object: z.unknown() }),
  z.object({
    type: z.enum(["ADDED", "MODIFIED", "DELETED", "BOOKMARK"]),
    object: z.object({ metadata: z.object({ resourceVersion: version }) }),
  }),
]);

export function parsed<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = compiled(schema).safeParse(value);
  if (!result.success) throw garbled(`it is not ${what}`);
  return result.data;
}

/** Metadata-only objects and the items of built-in lists do not say what they are. */
export function asObject(kind: Kind, value: unknown): KubeObject {
  parsed(objectSchema, value, "an object");
  const object = Object.assign(value as KubeObject, { apiVersion: apiVersionOf(kind), kind: kind.kind });
  return kind.metadataOnly ? withoutValues(object) : object;
}

/** A table's column definitions, which come first, give nothing. */
export function asRow(kind: Kind, namespace: string | undefined, value: unknown): KubeObject | undefined {
  const { cells } = parsed(rowSchema, value, "a table");
  return cells && asObject(kind, { metadata: { namespace, name: cells[0] } });
}

export function asListMeta(value: unknown): { resourceVersion: string; continue: string } {
  return parsed(listSchema, value, "a list").metadata;
}

/** By plural, whether the resource is there to stay. A CRD that is being deleted loses the verbs that write, but for deletion. */
export function asResources(value: unknown): Map<string, boolean> {
  const { resources } = parsed(discoverySchema, value, "a resource list");
  return new Map(
    resources.map(({ name, verbs }) => [name, verbs.includes("create") || !verbs.includes("deletecollection")]),
  );
}

/** Throws what an ERROR event reports. */
export function asEvent(kind: Kind, action: string, value: unknown): WatchEvent {
  const event = parsed(eventSchema, value, "a watch event");
  if (event.type === "ERROR") throw failure(action, statusOf(event.object, 500));
  const { resourceVersion } = event.object.metadata;
  if (event.type === "BOOKMARK") return { type: "BOOKMARK", resourceVersion };
  return { type: event.type, resourceVersion, object: asObject(kind, (value as { object: unknown }).object) };
}
