import type { System } from "../core/system.ts";

/** What systems need from outside the cluster. */
export type Services = Record<string, unknown>;

/** Every function. A further system is a folder beside this file and a line here. */
export function createSystems(_services: Services = {}): System[] {
  return [];
}
