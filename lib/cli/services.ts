import type { Command } from "commander";
import type { System } from "../core/system.ts";
import type { Store } from "../engine/ports.ts";

export interface ServiceFlags {
  readonly releases?: string;
}

export function withServiceFlags(command: Command): Command {
  return command.option("--releases <file>", "a file that maps release images to {version, image}");
}

/** Every system, with what its flags ask for. `live` is absent for work on files, which reaches no network. */
export async function loadSystems(_flags: ServiceFlags, _live?: { readonly store: Store }): Promise<System[]> {
  const { createSystems } = await import("../systems/index.ts");
  return createSystems();
}
