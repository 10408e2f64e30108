import type { Kind } from "../core/objects.ts";
import type { System } from "../core/system.ts";
import { type Cluster, failedWith } from "../engine/ports.ts";
import { servedWatches } from "../engine/read/discovery.ts";
import { type Selection, selectedParts } from "../engine/selection.ts";

/**
 * Fails at once if nothing could work: the server is out of reach, refuses the credentials, or forbids every system.
 * Anything less is for the watcher to report and wait out.
 */
export async function preflight(
  cluster: Cluster,
  systems: readonly System[],
  selection: Selection,
  namespace?: string,
): Promise<void> {
  const refusals: unknown[] = [];
  for (const system of systems) {
    // Further kinds may be installed later, so it is enough that the server answers.
    if (system.further?.spellings.length) {
      await cluster.kinds?.();
      return;
    }
    const watches = await servedWatches(cluster, selectedParts(system, selection));
    if (watches.length === 0) continue;
    const needed = watches.filter(({ auxiliary }) => !auxiliary);
    const attempt = ({ kind }: { readonly kind: Kind }): Promise<void> => tryToList(cluster, kind, namespace);
    try {
      // A system that needs no kind in particular needs at least one.
      if (needed.length > 0) await Promise.all(needed.map(attempt));
      else await Promise.any(watches.map(attempt)).catch(({ errors }) => Promise.reject(errors[0]));
      return;
    } catch (error) {
      if (!failedWith(error, "Forbidden")) return;
      refusals.push(error);
    }
  }
  if (refusals.length > 0) throw refusals[0];
}

/** The cheap list asks for a made-up name in one namespace, so its refusal would name the wrong permission. */
async function tryToList(cluster: Cluster, kind: Kind, namespace: string | undefined): Promise<void> {
  try {
    await cluster.list(kind, { namespace, versionOnly: true }, () => undefined);
  } catch (error) {
    if (!failedWith(error, "Forbidden")) throw error;
    await cluster.list(kind, { namespace, metadataOnly: true }, () => undefined);
  }
}
