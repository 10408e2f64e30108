// A function's side of a takeover: it renews the Lease of a part that it writes, and names there the objects that it
// does not keep true.
import { messageOf, UserError } from "../../core/errors.ts";
import { type Ref, refTo } from "../../core/objects.ts";
import { ownedNames } from "../../core/ownership.ts";
import type { Part } from "../../core/system.ts";
import { counted } from "../../core/words.ts";
import { ourStamp } from "../pass/managers.ts";
import type { Clock, Cluster, Reporter, Store } from "../ports.ts";
import { setTimer } from "../state/timers.ts";
import { readTrouble } from "../state/trouble.ts";
import { ANNOTATIONS, expiryOf, LEASE, letGoEntry, readTakeoverLease, type TakeoverLease } from "./hold.ts";
import { heldNames } from "./policies.ts";

/** The kind of a renewal's target in messages and timers. Its name is the part, its namespace the watcher's `-n`. */
export const RENEWAL = "TakeoverLease";

/** An object's annotations hold 256 KiB in all, and every status write searches this one. */
const MAX_LET_GO_BYTES = 64_000;
/** The server's stamps have whole seconds. */
const MAX_SKEW_MS = 2_000;

/** The server takes a moment to act on a Lease that has come alive. */
const POLICY_DELAY_MS = 500;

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
    const held = await heldNames(cluster, part.name, owned);
    const foreign = held?.filter((name) => !ownedNames(owned).includes(name));
    if (foreign?.length === 0) continue;
    const fault = foreign ? `holds ${foreign.join(", ")}, which this release does not write` : "or its binding is gone";
    throw new UserError(
      `its policy for ${owned.kind.plural} ${fault}. Apply rollcall takeover again, or delete the Lease.`,
    );
  }
}

/** The policies compare `renewTime` with the server's clock, so a time that its stamp shows to be off is replaced. */
async function stamp({ cluster, clock }: RenewalContext, lease: TakeoverLease, annotations: object): Promise<void> {
  const renewAt = (ms: number): ReturnType<Cluster["patch"]> =>
    cluster.patch(LEASE, lease.metadata, {
      metadata: { annotations },
      spec: { holderIdentity: "rollcall", renewTime: new Date(ms).toISOString().replace("Z", "000Z") },
    });
  const nowMs = clock.now();
  const serverMs = Date.parse(ourStamp(await renewAt(nowMs)));
  if (Math.abs(serverMs - nowMs) > MAX_SKEW_MS) await renewAt(serverMs);
}

async function renew(context: RenewalContext, part: Part, namespace: string | undefined): Promise<void> {
  const { system, cluster, store, clock, report } = context;
  const lease = await readTakeoverLease(cluster, part.name);
  if (!lease) return;
  await checkPolicies(cluster, part);

  const troubles = (await readTrouble(store, clock.now())).filter(
    (trouble) => trouble.system === system && part.owns.some(({ kind }) => kind.kind === trouble.target.kind),
  );
  const untrue = troubles.filter(({ failing, leftAlone }) => failing || leftAlone);
  const letGo = untrue.map(({ target }) => letGoEntry(target.kind, target)).join("");
  if (letGo.length > MAX_LET_GO_BYTES) {
    throw new UserError(
      `it fails on or leaves alone ${counted(untrue.length, "object")}, too many to let go one by one. See rollcall doctor.`,
    );
  }
  await stamp(context, lease, { [ANNOTATIONS.letGo]: letGo || null, [ANNOTATIONS.watches]: namespace ?? null });

  // What was yielded before the takeover is held from now on, so it must not wait for the yield to end.
  const at = clock.now() + POLICY_DELAY_MS;
  for (const { target, yielded } of troubles) {
    if (yielded.some((item) => item.part === part.name)) await setTimer(store, { system, target, at, rebuild: false });
  }
  if ((expiryOf(lease) ?? 0) <= clock.now()) {
    // A fight that is going on now may still end in a yield, which only the next renewal would find.
    const target = renewalTarget(part.name, namespace);
    await setTimer(store, { system, target, at: at + 3 * POLICY_DELAY_MS, rebuild: false });
    report({
      level: "info",
      event: "lease",
      system,
      part: part.name,
      message: `${part.name} holds its fields against other writers`,
    });
  }
}

/** Never rejects, and is not tried again: the watcher asks twice more before the Lease runs out. */
export async function renewLease(context: RenewalContext, part: Part, { namespace }: Ref): Promise<void> {
  await renew(context, part, namespace).catch(async (error) => {
    // A part that has been handed back meanwhile has nothing left to renew.
    if ((await readTakeoverLease(context.cluster, part.name).catch(() => "unknown")) === undefined) return;
    const message = `The Lease of ${part.name} is not renewed, so other writers will have its fields: ${messageOf(error)}`;
    context.report({ level: "warn", event: "failed", system: context.system, part: part.name, message });
  });
}
