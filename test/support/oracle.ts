// The judge of live tests: what `rollcall compute` makes of the objects that the server holds.
import { isDeepStrictEqual } from "node:util";
import { runCli, tempFile } from "./cli.ts";
import type { Json, Target, TestSandbox } from "./sandbox.ts";

export function keyOf(item: Target): string {
  const { namespace, name } = item.metadata ?? item;
  return `${item.kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** A deep copy in which `change` has replaced each value, innermost first. Undefined removes a field. */
export const rewrite = (value: Json, change: (key: string, value: Json) => Json): Json =>
  JSON.parse(JSON.stringify(value), change);

export async function readAll(sandbox: TestSandbox, kinds: Target[]): Promise<Json[]> {
  return (await Promise.all(kinds.map((kind) => sandbox.list(kind)))).flat();
}

export async function compute(objects: Json[], args: string[] = []): Promise<Json[]> {
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects });
  const { code, stdout, stderr } = await runCli([
    "compute",
    "-f",
    tempFile("objects.json", input),
    "-o",
    "json",
    ...args,
  ]);
  if (code !== 0) throw new Error(`compute exited with ${code}: ${stderr}`);
  return JSON.parse(stdout).items;
}

const isTime = (value: unknown): value is string =>
  typeof value === "string" && /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(value);

const testsBegan = Date.now() - 1000;
export const isRecent = (value: unknown) => isTime(value) && Date.parse(value) >= testsBegan;

const isEmpty = (value: Json) => !value || (typeof value === "object" && Object.keys(value).length === 0);

/** An object less what a server or a clock decides, and less the empty values that a schema may add or drop. */
function essence({ apiVersion, metadata, ...content }: Json): Json {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  return rewrite({ ...content, metadata: { labels, annotations, finalizers, ownerReferences } }, (key, value) => {
    if (isRecent(value)) return "recently";
    return isEmpty(value) && !/^\d+$/.test(key) ? undefined : value;
  });
}

function differencesAt(path: string, want: Json, got: Json): string[] {
  if (isDeepStrictEqual(want, got)) return [];
  if (!want || !got || typeof want !== "object" || typeof got !== "object") {
    const show = (value: Json) => JSON.stringify(value)?.slice(0, 200) ?? "nothing";
    return [`${path}: want ${show(want)}, got ${show(got)}`];
  }
  return Object.keys({ ...want, ...got }).flatMap((key) => differencesAt(`${path}.${key}`, want[key], got[key]));
}

/** The first few places where two sets of objects differ. */
export function differences(want: Json[], got: Json[]): string[] {
  const byKey = (objects: Json[]) => Object.fromEntries(objects.map((object) => [keyOf(object), essence(object)]));
  return differencesAt("", byKey(want), byKey(got)).slice(0, 8);
}
