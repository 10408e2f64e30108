// Which parts can run on this cluster.
import { type Kind, resourceOf, sameKind } from "../../core/objects.ts";
import type { Part, System } from "../../core/system.ts";
import { type Watch, watchesOf } from "../../core/watches.ts";
import { type Cluster, failedWith } from "../ports.ts";
import { type Selection, selectedParts } from "../selection.ts";
import { createReader } from "./reader.ts";

export interface Discovery {
  readonly parts: readonly Part[];
  /** Of those parts, on kinds that are installed. */
  readonly watches: readonly Watch[];
  /** The other selected parts. `installed` tells a missing CRD from one that the part cannot work with. */
  readonly off: readonly { readonly part: string; readonly reason: string; readonly installed: boolean }[];
}

export function isAmong({ kind }: { readonly kind: Kind }, watches: readonly Watch[]): boolean {
  return watches.some((watch) => sameKind(watch.kind, kind));
}

/** The server is not asked about those that are `known` to be served. */
export async function servedWatches(
  cluster: Cluster,
  parts: readonly Part[],
  known: readonly Watch[] = [],
): Promise<Watch[]> {
  const watches = watchesOf(parts);
  const served = await Promise.all(watches.map((watch) => isAmong(watch, known) || cluster.serves(watch.kind)));
  return watches.filter((_, index) => served[index]);
}

export async function discover(
  cluster: Cluster,
  system: System,
  selection: Selection,
): Promise<Discovery & { served: Watch[] }> {
  const selected = selectedParts(system, selection);
  const served = await servedWatches(cluster, selected);
  const missingFor = (part: Part): { kind: Kind } | undefined => {
    const hasTargets = part.kinds.some((declaration) => isAmong(declaration, served));
    return hasTargets ? watchesOf([part]).find((watch) => !watch.optional && !isAmong(watch, served)) : part.kinds[0];
  };
  const anyInstalled = selected.some((part) => !missingFor(part));
  const unsupported = anyInstalled ? await unsupportedParts(cluster, system) : {};

  const off = selected.flatMap((part) => {
    const missing = missingFor(part);
    const reason = unsupported[part.name] ?? (missing && `the CRD ${resourceOf(missing.kind)} is not installed`);
    return reason ? [{ part: part.name, reason, installed: part.name in unsupported }] : [];
  });
  const parts = selected.filter(({ name }) => !off.some(({ part }) => part === name));
  return { parts, watches: watchesOf(parts).filter((watch) => isAmong(watch, served)), off, served };
}

/** A role that may not ask is taken to be on a cluster that will do. */
async function unsupportedParts(cluster: Cluster, system: System): Promise<Readonly<Record<string, string>>> {
  try {
    return (await system.unsupported?.(createReader(cluster))) ?? {};
  } catch (error) {
    if (failedWith(error, "Forbidden")) return {};
    throw error;
  }
}
