import { expect } from "vitest";
import { type StatusOptions, status } from "../../lib/index.ts";
import type { Json } from "./sandbox.ts";

/** The first object's item, from the library's `status`. */
export async function itemOf(objects: Json[], options: StatusOptions = {}): Promise<Json> {
  const { items } = await status(objects, { allKinds: true, now: new Date("2026-03-06T12:00:00Z"), ...options });
  return items.find(({ kind, name }) => kind === objects[0].kind && name === objects[0].metadata.name);
}

/** A row of a table: `health/State`, words that the verdict holds, and the objects, of which the first is judged. */
export async function expectVerdict(want: string, words: string, ...objects: Json[]): Promise<void> {
  const item = await itemOf(objects);
  expect(`${item.health}/${item.state}`).toBe(want);
  expect(JSON.stringify(item)).toContain(words);
}
