// From flags to the services that systems need from outside the cluster. The list of systems says what those are.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { System } from "../../core/system.ts";
import type { Store } from "../../engine/ports.ts";
import type { Services } from "../../systems/index.ts";

export interface ServiceFlags {
  readonly releases?: string;
  readonly registry?: boolean;
  readonly registryMirror?: string;
  readonly registryCa?: string;
  readonly rules?: string;
  readonly kinds?: string[];
}

/** Present for work on a cluster. Work on files reaches no network. */
interface Live {
  /** Without one, the registry's answers are cached in memory. */
  readonly store?: Store;
}

/** For commands that never ask a registry. */
export function withReleasesFlag(command: Command): Command {
  return command.option("--releases <file>", "a file that maps release images to {version, image}");
}

export function withServiceFlags(command: Command): Command {
  return withReleasesFlag(command)
    .option("--no-registry", "never ask a registry for the version of a release image")
    .option(
      "--registry-mirror <source=mirror,...>",
      "where to look first for images with this prefix",
      (pairs, previous?: string) => (previous ? `${previous},${pairs}` : pairs),
    )
    .option("--registry-ca <file>", "a further CA to trust for registries, in PEM form");
}

function kindList(text: string, previous: string[] = []): string[] {
  const names = text.split(/[\s,]+/).filter(Boolean);
  if (names.length === 0) throw new InvalidArgumentError("Name at least one kind.");
  return [...previous, ...names];
}

export function kindsOption(): Option {
  return new Option("--kinds <kind,...>", "further kinds to cover, by any name that kubectl takes").argParser(kindList);
}

export function allKindsOption(): Option {
  return new Option("--all-kinds", "cover every kind that may be listed, except Secrets and Events");
}

export function rulesOption(): Option {
  return new Option("--rules <file>", "what ready means for a kind, as a list like Flux's healthCheckExprs");
}

async function readRules(file: string): Promise<Services["rules"]> {
  const { namedSource, readText } = await import("../../offline/files/sources.ts");
  const { parseRules } = await import("../../adapters/rules/index.ts");
  const source = await namedSource(file);
  return parseRules(await readText(source), source.name);
}

async function readReleases(file: string): Promise<Services["releases"]> {
  const { readDocument } = await import("../../offline/files/document.ts");
  const { releaseTable } = await import("../../systems/index.ts");
  return readDocument(file, releaseTable);
}

/** Flags take the place of the variables that configure a deployed function. */
async function openRegistry(flags: ServiceFlags, { store }: Live): Promise<Services["registry"]> {
  const { createRegistry, registrySettings } = await import("../../adapters/registry/index.ts");
  const { namedSource, readText } = await import("../../offline/files/sources.ts");
  const { MemoryStore } = await import("../../adapters/memory/store.ts");
  const env = { ...process.env };
  if (flags.registryMirror) env.ROLLCALL_REGISTRY_MIRRORS = flags.registryMirror;
  if (flags.registryCa) env.ROLLCALL_REGISTRY_CA = await readText(await namedSource(flags.registryCa));
  const settings = registrySettings(env);
  return settings && createRegistry({ ...settings, store: store ?? new MemoryStore() });
}

export async function loadServices(flags: ServiceFlags, live?: Live): Promise<Services> {
  return {
    kinds: flags.kinds,
    rules: flags.rules === undefined ? undefined : await readRules(flags.rules),
    releases: flags.releases === undefined ? undefined : await readReleases(flags.releases),
    registry: live && flags.registry !== false ? await openRegistry(flags, live) : undefined,
  };
}

/** Every system, with what its flags ask for. */
export async function loadSystems(flags: ServiceFlags, live?: Live): Promise<System[]> {
  const { createSystems } = await import("../../systems/index.ts");
  return createSystems(await loadServices(flags, live));
}
