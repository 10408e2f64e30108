// What the watcher and the functions have left in the store.
import prettyMs from "pretty-ms";
import { describe, type Target } from "../../core/objects.ts";
import { groupBy, timestamp } from "../../core/values.ts";
import { someOf } from "../../core/words.ts";
import type { Store } from "../../engine/ports.ts";
import { readTrouble, type Trouble } from "../../engine/state/trouble.ts";
import { readLease } from "../../engine/watcher/lease.ts";
import { type Diagnosis, note, ok, problem, warning } from "./diagnosis.ts";

/** A scheduled watcher lets go of the lease between two shifts, and the schedule is only good to a minute. */
const SILENCE_MS = 3 * 60_000;

/** A deployed watcher should always be up. On a workstation it is as usual for none to run. */
export async function checkWatcher(store: Store, deployed: boolean, nowMs: number): Promise<Diagnosis[]> {
  const lease = await readLease(store);
  const [level, remedy] = deployed
    ? [problem, "Check --cluster-name, and the log of the watcher function or of rollcall watch."]
    : [note, "Start one with rollcall run."];
  if (!lease) return [level("No watcher has ever run for this cluster with this store.", remedy)];
  const ageMs = Math.max(0, nowMs - lease.renewedAt);
  const ago = `${prettyMs(ageMs, { compact: true })} ago`;
  if (ageMs > SILENCE_MS || (lease.released && !deployed)) {
    return [level(`The last watcher, ${lease.holder}, ${lease.released ? "stopped" : "fell silent"} ${ago}.`, remedy)];
  }
  return [
    ok(`The last heartbeat, from ${lease.holder}, was ${ago}.`),
    ...Object.entries(lease.failing).map(([system, why]) =>
      problem(`The events of ${system} do not get through: ${why}`, "Mend that; the watcher keeps trying."),
    ),
  ];
}

function namesOf(troubles: readonly Trouble[]): string {
  return someOf(
    troubles.map(({ target }) => describe(target)),
    5,
  );
}

/** `compare` tells both writers' values of a target that has yielded. It is absent if the cluster cannot be reached. */
export async function checkTargets(
  store: Store,
  namespace: string | undefined,
  nowMs: number,
  compare?: (target: Target) => Promise<string>,
): Promise<Diagnosis[]> {
  const all = await readTrouble(store, nowMs);
  // A hosted control plane's namespace starts with that of its cluster.
  const troubles = all.filter(
    ({ target }) => !namespace || !target.namespace || `${target.namespace}-`.startsWith(`${namespace}-`),
  );
  const findings: Diagnosis[] = [];
  for (const [message, alike] of groupBy(troubles, ({ failing }) => failing?.message)) {
    if (message === undefined) continue;
    const since = timestamp(alike.reduce((first, { failing }) => Math.min(first, failing?.since ?? first), nowMs));
    findings.push(
      problem(`${namesOf(alike)}: failing since ${since}: ${message}`, "Mend that; Rollcall keeps trying."),
    );
  }
  const yields = troubles
    .flatMap(({ yielded, target }) => yielded.map((item) => ({ ...item, target })))
    .filter(({ until }) => until > nowMs);
  for (const [rivalry, alike] of groupBy(yields, ({ part, manager }) => `${part} has yielded to ${manager}`)) {
    const until = timestamp(alike.reduce((last, item) => Math.max(last, item.until), 0));
    const objects = someOf([...new Set(alike.map(({ object }) => object))], 5);
    const values = alike[0] && (await compare?.(alike[0].target));
    findings.push(
      problem(
        `${rivalry} on ${objects}, until ${until}.${values ? ` ${values}` : ""}`,
        "Stop that writer, or take the part out of --write. rollcall diff shows every difference.",
      ),
    );
  }
  for (const [shed, alike] of groupBy(troubles, (trouble) => trouble.shed)) {
    if (shed === undefined) continue;
    findings.push(
      warning(
        `${namesOf(alike)}: too large for the API server, so the stored status leaves out ${shed}.`,
        "Split it by path or by target. Meanwhile its counts are complete, and rollcall status shows the detail.",
      ),
    );
  }
  return findings.length > 0 ? findings : [ok("No target is failing, has yielded or has shed detail.")];
}
