import type { Command } from "commander";
import type { System } from "../core/system.ts";
import type { Store } from "../engine/ports.ts";
import type { Services } from "../systems/index.ts";

export interface ServiceFlags {
  readonly releases?: string;
}

/** Present for work on a cluster. Work on files reaches no network. */
interface Live {
  readonly store?: Store;
}

export function withServiceFlags(command: Command): Command {
  return command.option("--releases <file>", "a file that maps release images to {version, image}");
}

export async function loadServices(flags: ServiceFlags, _live?: Live): Promise<Services> {
  if (flags.releases === undefined) return {};
  const { readDocument } = await import("../files/document.ts");
  const { releaseTable } = await import("../systems/hypershift/release.ts");
  return { releases: await readDocument(flags.releases, releaseTable) };
}

/** Every system, with what its flags ask for. */
export async function loadSystems(flags: ServiceFlags, live?: Live): Promise<System[]> {
  const { createSystems } = await import("../systems/index.ts");
  return createSystems(await loadServices(flags, live));
}
