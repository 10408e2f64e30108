import { UserError } from "../../core/errors.ts";
import { kindsSpelled, splitKindName } from "../../core/names.ts";
import { chooseKind } from "../../core/naming.ts";
import type { Kind } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { versionArchives } from "../../systems/commands.ts";
import { NotRecorded } from "../../views/history/answers.ts";
import type { Scope } from "../../views/history/changes.ts";
import { journaledKinds } from "../../views/history/kinds.ts";
import { declaredBy } from "../../views/truth/resolve.ts";
import type { ClusterFlags, StoreFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { connect } from "../wiring/connect.ts";
import type { ServiceFlags } from "../wiring/services.ts";
import { type OpenStore, openStoreOrEmpty } from "../wiring/store.ts";
import type { Format } from "./table.ts";

export interface HistoryFlags extends ClusterFlags, StoreFlags, ServiceFlags {
  readonly output: Format;
  readonly allNamespaces?: boolean;
  /** Epoch milliseconds. */
  readonly since?: number;
  readonly id?: string;
  readonly changes?: boolean;
  readonly commits?: boolean;
  readonly flapping?: boolean;
}

/** The journal tells what most names mean. Only a CRD's own short name takes the cluster. */
async function kindNamed(spelling: string, systems: readonly System[], flags: HistoryFlags): Promise<Kind> {
  const declared = declaredBy(systems);
  const [only, rival] = kindsSpelled(spelling, [...declared.written, ...declared.judged]);
  if (only && !rival && declared.written.includes(only)) return only;
  const { store, close } = await openStoreOrEmpty(flags);
  const recorded = [...versionArchives().map(({ kind }) => kind), ...(await journaledKinds(store).finally(close))];
  if (only || kindsSpelled(spelling, recorded).length > 0) return chooseKind(spelling, recorded, declared);
  const served = await connect(flags)
    .then(({ cluster }) => cluster.kinds?.())
    .catch((error) => {
      if (!(error instanceof UserError)) throw error;
    });
  return chooseKind(spelling, served ?? recorded, declared);
}

/** `object` is `KIND` or `KIND/NAME`. The kubeconfig is read only if the namespace must come from it. */
export async function scopeOf(
  systems: readonly System[],
  object: string | undefined,
  flags: HistoryFlags,
): Promise<Scope> {
  const [spelling, name] = object?.includes("/") ? splitKindName(object) : [object];
  const named: Scope = spelling ? { kind: await kindNamed(spelling, systems, flags), name } : {};
  const everywhere = flags.allNamespaces || named.kind?.namespaced === false;
  const namespace = everywhere ? undefined : flags.namespace || (await connect(flags)).connection.namespace;
  return { ...named, namespace, sinceMs: flags.since };
}

function otherHubsNote({ otherHubs = [] }: OpenStore): string | undefined {
  return otherHubs.length > 0
    ? `The state folder also holds ${otherHubs.join(", ")}; choose one with --cluster-name.`
    : undefined;
}

/** For an empty answer, which may come of asking about the wrong hub. */
export function warnOfOtherHubs(opened: OpenStore): void {
  const note = otherHubsNote(opened);
  if (note) say("warn", note);
}

/** Closes the store afterwards. Where an object is not recorded, it adds what is known of the store as a whole. */
export async function using(opened: OpenStore, use: (opened: OpenStore) => Promise<void>): Promise<void> {
  try {
    await use(opened);
  } catch (error) {
    if (!(error instanceof NotRecorded)) throw error;
    const remedy = opened.missing?.message ?? [error.remedy, otherHubsNote(opened)].filter(Boolean).join(" ");
    throw new NotRecorded(error.object, remedy);
  } finally {
    await opened.close();
  }
}
