// The sample objects that lie beside each function's event.json.
import { readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import type { Json } from "./sandbox.ts";

export function samples(functionName: string): Json[] {
  return loadAll(readFileSync(`functions/${functionName}/objects.yaml`, "utf8"));
}

/** The first sample of a kind. */
export function sample(functionName: string, kind: string): Json {
  return samples(functionName).find((object) => object.kind === kind);
}
