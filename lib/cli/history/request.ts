// From the arguments of `history` to what is asked, and of which store.
import type { VersionArchive } from "../../core/archive.ts";
import { parseKind, parseKindName } from "../../core/names.ts";
import type { System } from "../../core/system.ts";
import { NotRecorded } from "../../views/history/answers.ts";
import type { Scope } from "../../views/history/changes.ts";
import type { ClusterFlags, StoreFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { connect } from "../wiring/connect.ts";
import type { ServiceFlags } from "../wiring/services.ts";
import type { OpenStore } from "../wiring/store.ts";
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

export function archivesOf(systems: readonly System[]): VersionArchive[] {
  return systems.flatMap(({ archive }) => archive ?? []);
}

/** `object` is `KIND` or `KIND/NAME`. The kubeconfig is read only if the namespace must come from it. */
export async function scopeOf(
  systems: readonly System[],
  object: string | undefined,
  flags: HistoryFlags,
): Promise<Scope> {
  const kinds = systems.flatMap(({ kinds }) => kinds.map(({ kind }) => kind));
  const named: Scope = !object
    ? {}
    : object.includes("/")
      ? parseKindName(object, kinds)
      : { kind: parseKind(object, kinds) };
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
