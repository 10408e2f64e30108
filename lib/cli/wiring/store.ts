// From flags to the store.
import { NoStore } from "../../adapters/disk/errors.ts";
import type { StateFolder, StoreUse } from "../../adapters/disk/state-folder.ts";
import { MemoryStore } from "../../adapters/memory/store.ts";
import { UserError } from "../../core/errors.ts";
import { someOf } from "../../core/words.ts";
import type { Store } from "../../engine/ports.ts";
import type { ClusterFlags, StoreFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { connect } from "./connect.ts";

export interface OpenStore {
  readonly store: Store;
  readonly clusterName: string;
  /** Set by `openStoreOrEmpty`: why the store is an empty stand-in. */
  readonly missing?: NoStore;
  /** Of a state folder: the other hubs that it holds. */
  readonly otherHubs?: readonly string[];
  /** Of a state folder: checks every item of every hub, and resolves to their number. Rejects on damage. */
  verify?(): Promise<number>;
  /** Of a state folder: its disk has no room for a write. */
  isFull?(): boolean;
  close(): Promise<void>;
}

type Flags = StoreFlags & ClusterFlags & { readonly filename?: readonly string[] };

/**
 * The kubeconfig is read only if the cluster's name must come from it.
 * @throws NoStore to a read of a state folder that holds no store, or only other hubs.
 */
export async function openStore(flags: Flags, use: StoreUse): Promise<OpenStore> {
  if (flags.table) return openTable(flags.table, flags.clusterName, use);
  return use === "read" ? readFolder(flags) : writeFolder(flags, use);
}

/** For a read that has an answer even if nothing was ever stored for this hub. Damage is still an error. */
export async function openStoreOrEmpty(flags: Flags): Promise<OpenStore> {
  return openStore(flags, "read").catch((error) => {
    if (!(error instanceof NoStore)) throw error;
    return { store: new MemoryStore(), clusterName: flags.clusterName ?? "", missing: error, close: async () => {} };
  });
}

export async function stateFolderOf({ state }: Pick<StoreFlags, "state">): Promise<string> {
  const { default: envPaths } = await import("env-paths");
  return state ?? envPaths("rollcall", { suffix: "" }).data;
}

async function openTable(table: string, clusterName: string | undefined, use: StoreUse): Promise<OpenStore> {
  if (!clusterName) throw new UserError("A table may hold several clusters. Name this one with --cluster-name.");
  const { clientConfig } = await import("../../adapters/aws/client-config.ts");
  const { DynamoDBClient } = await import("@aws-sdk/client-dynamodb");
  const { createDynamoStore } = await import("../../adapters/aws/dynamo-store.ts");
  const client = new DynamoDBClient(clientConfig());
  const store = createDynamoStore({ client, table, clusterName, readOnly: use === "read" });
  return { clusterName, store, close: async () => client.destroy() };
}

async function openFolder(flags: Flags, use: StoreUse): Promise<StateFolder> {
  const { openStateFolder } = await import("../../adapters/disk/state-folder.ts");
  return openStateFolder(await stateFolderOf(flags), use, (message) => say("warn", message));
}

async function hubOf(flags: Flags): Promise<string> {
  return flags.clusterName ?? (await connect(flags)).connection.server;
}

function storeIn({ storeOf, hubs, verify, isFull, close }: StateFolder, hub: string): OpenStore {
  return {
    store: storeOf(hub),
    clusterName: hub,
    otherHubs: hubs.filter((other) => other !== hub),
    verify,
    isFull,
    close,
  };
}

function holdings({ path, hubs }: StateFolder): string {
  return `${path} holds ${someOf(hubs, 20)}`;
}

async function readFolder(flags: Flags): Promise<OpenStore> {
  const folder = await openFolder(flags, "read");
  const { hubs } = folder;
  try {
    // Files belong to no kubeconfig.
    const only = flags.filename && hubs.length <= 1 ? (hubs[0] ?? "") : undefined;
    const hub = await hubOf({ ...flags, clusterName: flags.clusterName ?? only }).catch((error) => {
      if (!(error instanceof UserError) || hubs.length === 0) throw error;
      throw new UserError(`${error.message} Or choose a hub with --cluster-name: ${holdings(folder)}.`);
    });
    if (hubs.length === 0 || hubs.includes(hub)) return storeIn(folder, hub);
    throw new NoStore(`Nothing is stored for ${hub}, but ${holdings(folder)}. Choose with --cluster-name.`, hubs);
  } catch (error) {
    await folder.close();
    throw error;
  }
}

async function writeFolder(flags: Flags, use: StoreUse): Promise<OpenStore> {
  const hub = await hubOf(flags);
  const folder = await openFolder(flags, use);
  if (folder.hubs.length > 0 && !folder.hubs.includes(hub)) {
    const remedy = "If it is one of those at another address, give that name with --cluster-name.";
    say("warn", `Starting a new record for ${hub}; ${holdings(folder)}. ${remedy}`);
  }
  return storeIn(folder, hub);
}
