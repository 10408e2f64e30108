// Building blocks for object schemas. Go writes absent and null alike, so both parse to the zero value.
import * as z from "zod";
import { InvalidObject } from "./errors.ts";
import { describe, type KubeObject, refOf } from "./objects.ts";

function orZero<T extends z.ZodType>(schema: T, zero: () => z.output<T>): z.ZodType<z.output<T>> {
  return schema.nullish().transform((value) => value ?? zero());
}

export const text: z.ZodType<string> = orZero(z.string(), () => "");
export const count: z.ZodType<number> = orZero(z.number(), () => 0);
export const flag: z.ZodType<boolean> = orZero(z.boolean(), () => false);
export const textMap: z.ZodType<Record<string, string>> = orZero(z.record(z.string(), z.string()), () => ({}));

export function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return orZero(z.array(item), () => []);
}

/** A nested object that may be absent. Unknown fields are accepted and left out. */
export function struct<S extends z.ZodRawShape>(shape: S): z.ZodType<z.output<z.ZodObject<S>>> {
  return z.preprocess((value) => value ?? {}, z.object(shape));
}

/** For values whose absence means something else than zero. */
export function optional<T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

export const metadata = z.object({
  name: z.string(),
  namespace: text,
  uid: text,
  resourceVersion: text,
  generation: count,
  creationTimestamp: text,
  deletionTimestamp: text,
  labels: textMap,
  annotations: textMap,
  finalizers: listOf(z.string()),
  ownerReferences: listOf(z.object({ apiVersion: text, kind: text, name: text, uid: text, controller: flag })),
});
export type Metadata = z.output<typeof metadata>;
export const metadataOnly = z.object({ metadata });

/** A condition as stored. It keeps unknown fields, so it can be copied or written back. */
const condition = z.looseObject({
  type: z.string(),
  status: z.string().nullish(),
  reason: z.string().nullish(),
  message: z.string().nullish(),
  observedGeneration: z.number().nullish(),
  lastTransitionTime: z.string().nullish(),
});
export type Condition = z.output<typeof condition>;
export const conditions: z.ZodType<Condition[]> = listOf(condition);

export function findCondition(list: readonly Condition[], type: string): Condition | undefined {
  return list.find((item) => item.type === type);
}

/** A parsed object beside the original, which a write needs. */
export type Seen<T> = T & { readonly raw: KubeObject };

/** The first thing that is wrong, as `spec.replicas: expected number, received string`. */
export function firstIssue(error: z.ZodError): string {
  const [issue] = error.issues;
  const message = issue?.message.replace(/^Invalid input: /, "") ?? "invalid";
  return issue?.path.length ? `${z.core.toDotPath(issue.path)}: ${message}` : message;
}

const COMPILED = new WeakMap<z.ZodType, z.ZodType>();

/** The same schema as generated code, which parses several times faster. It is made on first use. */
export function compiled<T>(schema: z.ZodType<T>): z.ZodType<T> {
  if (!COMPILED.has(schema)) COMPILED.set(schema, z.compile(schema));
  return COMPILED.get(schema) as z.ZodType<T>;
}

/** @throws InvalidObject, naming the object and the field. */
export function parseObject<T extends object>(schema: z.ZodType<T>, raw: KubeObject): Seen<T> {
  const result = compiled(schema).safeParse(raw);
  if (result.success) return Object.assign(result.data, { raw });
  throw new InvalidObject(`${describe(refOf(raw))} is malformed at ${firstIssue(result.error)}. Correct that field.`);
}
