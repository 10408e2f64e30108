// A function's side of a takeover: it renews the Hold of a part that it writes, and names there the objects that it
// does not keep true.
import { messageOf, UserError } from "../../core/errors.ts";
import { apiVersionOf, type Fields, type KubeObject, type Ref, refTo, targetTo } from "../../core/objects.ts";
import { ownedNames } from "../../core/ownership.ts";
import { parseObject } from "../../core/schema.ts";
import type { Part } from "../../core/system.ts";
import { sameValue } from "../../core/values.ts";
import { counted } from "../../core/words.ts";
import { ourStamp } from "../pass/managers.ts";
import type { Clock, Cluster, Reporter, Store } from "../ports.ts";
import { setTimer } from "../state/timers.ts";
import { readTrouble } from "../state/trouble.ts";
import { expiryOf, HOLD, type Hold, holdSchema, isAlive, letGoEntry } from "./hold.ts";
import { ANNOTATIONS, readPolicy, readTakeover, type Takeover } from "./policies.ts";
import { HOLD_CACHE_MS } from "./probe.ts";
import { serverHolds } from "./trial.ts";

/**
 * The kind of a renewal's target in messages and timers. Its name is the part, its namespace the watcher's `-n`.
 * Stored timers and queued messages of earlier releases use this name.
 */
export const RENEWAL = "TakeoverLease";

/** Every status write searches that list. */
const MAX_LET_GO = 1_000;
/** The server's stamps have whole seconds. */
const MAX_SKEW_MS = 2_000;
/** How soon a new Hold is tried again if the server does not act on it yet. The wait grows with the Hold's age. */
const RETRIAL_MS = 500;

interface RenewalContext {
  readonly system: string;
  readonly cluster: Cluster;
  readonly store: Store;
  readonly clock: Clock;
  readonly report: Reporter;
}

export function renewalTarget(part: string, namespace: string | undefined): Ref {
  return refTo({ kind: RENEWAL }, { namespace, name: part });
}

/** A policy of another release may hold a field that nobody would write any more. */
async function checkPolicies(cluster: Cluster, part: Part): Promise<void> {
  for (const owned of part.owns) {
    const held = (await readPolicy(cluster, part.name, owned))?.metadata.annotations?.[ANNOTATIONS.holds]?.split(",");
    const foreign = held?.filter((name) => !ownedNames(owned).includes(name));
    if (foreign?.length === 0) continue;
    const fault = foreign ? `holds ${foreign.join(", ")}, which this release does not write` : "or its binding is gone";
    throw new UserError(`its policy for ${owned.kind.plural} ${fault}. Apply rollcall takeover again, or hand back.`);
  }
}

/** The policies compare `expiresAt` with the server's clock, so a time that its stamp shows to be off is replaced. */
async function writeHold(context: RenewalContext, name: string, takeover: Takeover, spec: Fields): Promise<Hold> {
  const { cluster, clock } = context;
  const { apiVersion, kind, metadata: owner } = takeover.binding;
  // Owned by the binding, so that a hand-back deletes it.
  const metadata = { name, ownerReferences: [{ apiVersion, kind, name: owner.name, uid: owner.uid ?? "" }] };
  const from = (ms: number): KubeObject => ({
    apiVersion: apiVersionOf(HOLD),
    kind: HOLD.kind,
    metadata,
    spec: { ...spec, expiresAt: new Date(ms + takeover.durationMs).toISOString() },
  });
  const nowMs = clock.now();
  const written = await (takeover.isCreated
    ? cluster.patch(HOLD, { name }, from(nowMs))
    : cluster.create(HOLD, from(nowMs)));
  const serverMs = Date.parse(ourStamp(written));
  const isSkewed = Math.abs(serverMs - nowMs) > MAX_SKEW_MS;
  return parseObject(holdSchema, isSkewed ? await cluster.patch(HOLD, { name }, from(serverMs)) : written);
}

/** Until now Rollcall has left the stock controller's wording alone, or has yielded, so every object needs a pass. */
async function wakeAll({ system, cluster, store, clock }: RenewalContext, part: Part, hold: Hold): Promise<void> {
  const targets: Ref[] = [];
  for (const { kind, selector } of part.owns) {
    const query = { namespace: hold.spec.namespaces[0], selector, metadataOnly: true };
    await cluster.list(kind, query, ({ metadata }) => targets.push(targetTo(kind, metadata)));
  }
  const at = clock.now() + HOLD_CACHE_MS;
  for (const target of targets) await setTimer(store, { system, target, at, rebuild: false });
}

/** The writer relies on a Hold only once a dry run has shown that the server acts on it. */
async function confirm(context: RenewalContext, part: Part, hold: Hold, renewal: Ref): Promise<void> {
  const { system, cluster, store, clock, report } = context;
  if ((await serverHolds(cluster, part, hold)) === false) {
    if (hold.spec.confirmed) await cluster.patch(HOLD, hold.metadata, { spec: { confirmed: false } });
    const ageMs = Date.parse(ourStamp(hold.raw)) - Date.parse(hold.raw.metadata.creationTimestamp ?? "") || 0;
    const at = clock.now() + RETRIAL_MS + ageMs / 10;
    return setTimer(store, { system, target: renewal, at, rebuild: false });
  }
  await cluster.patch(HOLD, hold.metadata, { spec: { confirmed: true } });
  const message = `${part.name} holds its fields against other writers`;
  report({ level: "info", event: "lease", system, part: part.name, message });
  await wakeAll(context, part, hold);
}

async function renew(context: RenewalContext, part: Part, renewal: Ref): Promise<void> {
  const { system, cluster, store, clock } = context;
  const takeover = await readTakeover(cluster, part);
  if (!takeover) return;
  await checkPolicies(cluster, part);

  const troubles = (await readTrouble(store, clock.now())).filter(
    (trouble) => trouble.system === system && part.owns.some(({ kind }) => kind.kind === trouble.target.kind),
  );
  const letGo = troubles
    .filter(({ failing, leftAlone }) => failing || leftAlone)
    .map(({ target }) => letGoEntry(target.kind, target));
  if (letGo.length > MAX_LET_GO) {
    throw new UserError(
      `it fails on or leaves alone ${counted(letGo.length, "object")}, too many to let go one by one. See rollcall doctor.`,
    );
  }
  const namespaces = [...new Set([takeover.covers, renewal.namespace].flatMap((name) => name ?? []))];
  const last = takeover.hold;
  const confirmed = last?.spec.confirmed === true && sameValue(last.spec.namespaces, namespaces);
  const hold = await writeHold(context, part.name, takeover, { namespaces, letGo, confirmed });
  const hadLapsed = !isAlive(last, expiryOf(hold) - takeover.durationMs);
  if (!confirmed || hadLapsed) await confirm(context, part, hold, renewal);

  // A yield over wording ends with the takeover. The pass finds out which kind it is.
  for (const { target, yielded } of troubles) {
    if (yielded.some((item) => item.part === part.name))
      await setTimer(store, { system, target, at: clock.now(), rebuild: false });
  }
}

/** Never rejects, and is not tried again: the watcher asks twice more before the Hold runs out. */
export async function renewHold(context: RenewalContext, part: Part, renewal: Ref): Promise<void> {
  await renew(context, part, renewal).catch(async (error) => {
    // A part that has been handed back meanwhile has nothing left to renew.
    if ((await readTakeover(context.cluster, part).catch(() => "unknown")) === undefined) return;
    const message = `The Hold of ${part.name} is not renewed, so other writers will have its fields: ${messageOf(error)}`;
    context.report({ level: "warn", event: "failed", system: context.system, part: part.name, message });
  });
}
