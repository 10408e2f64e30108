// From a folder to a connection: for reading, which changes nothing there, and for writing, which creates and migrates.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { Chain } from "./chain.ts";
import { Connection, loadDriver, sqliteCode } from "./connection.ts";
import type { Session } from "./database.ts";
import { Damaged, noStoreIn } from "./errors.ts";
import { readOldStore } from "./format-1/items.ts";
import { hasOldStore, migrate, usedSinceMigration } from "./format-1/migrate.ts";
import { createFile, createMarker, exists, type Layout, makePrivateFolder } from "./layout.ts";
import { privateCopy } from "./private-copy.ts";

export type Warn = (message: string) => void;

/** Lets go of the connection unless `open` finds a chain. */
async function sessionOn(connection: Connection, open: () => Promise<Chain | undefined>): Promise<Session | undefined> {
  let chain: Chain | undefined;
  try {
    chain = await open();
    return chain && { connection, chain };
  } finally {
    if (!chain) connection.close();
  }
}

function lostDatabase({ database }: Layout): Damaged {
  return new Damaged(database, exists(database) ? "it is empty" : "it is missing");
}

export async function connectForWriting(layout: Layout, warn: Warn): Promise<Session> {
  const { database } = layout;
  await loadDriver();
  makePrivateFolder(layout);
  const wasMade = exists(layout.marker);
  if (wasMade && !statSync(database, { throwIfNoEntry: false })?.size) throw lostDatabase(layout);
  createFile(database);
  const connection = await Connection.open(database, "rw");
  const session = await sessionOn(connection, async () => {
    await connection.prepareForWriting();
    // One transaction, so a kill leaves all of a migration or none, and of two processes only one makes it.
    const chain = await connection.transaction(true, async () => {
      const existing = await Chain.open(connection, database);
      if (!existing && wasMade) throw lostDatabase(layout);
      const chain = existing ?? (await Chain.create(connection, database));
      migrate(layout, chain, { again: existing !== undefined, warn });
      return chain;
    });
    createMarker(layout);
    return chain;
  });
  return session as Session;
}

export async function connectForReading(layout: Layout, warn: Warn): Promise<Session> {
  const wasMade = exists(layout.marker);
  const session = exists(layout.database) ? await readDatabase(layout, warn) : undefined;
  if (session) return session;
  if (wasMade) throw lostDatabase(layout);
  if (hasOldStore(layout)) return readIntoMemory(layout, warn);
  throw noStoreIn(layout.folder);
}

async function readDatabase(layout: Layout, warn: Warn): Promise<Session | undefined> {
  const { database } = layout;
  refuseWriteAheadLog(database);
  const open = (connection: Connection): Promise<Session | undefined> =>
    sessionOn(connection, () =>
      connection.transaction(false, async () => {
        const chain = await Chain.open(connection, database);
        if (chain && usedSinceMigration(layout, chain)) {
          warn(`${layout.oldData} has changed since it was migrated. Start "rollcall run" to take in what is new.`);
        }
        return chain;
      }),
    );
  const original = async (otherwise: () => Promise<Session | undefined>): Promise<Session | undefined> =>
    open(await Connection.open(database, "ro")).catch((error) => {
      if (sqliteCode(error) !== "SQLITE_READONLY_ROLLBACK") throw error;
      return otherwise();
    });
  return original(async () => {
    // A writer was killed in mid-commit. Undoing that is a write, so it is done to a copy. If another writer has
    // undone it meanwhile, the copy may be torn, and the original can be read again.
    const copy = privateCopy(database);
    let session: Session | undefined;
    try {
      session = await original(async () => open(await Connection.open(copy.file, "rw")));
      return session && { ...session, cleanUp: copy.remove };
    } finally {
      if (!session) copy.remove();
    }
  });
}

const READ_VERSION_OFFSET = 19;

/** SQLite would create two files beside a database whose header asks for a write-ahead log, even to read it. */
function refuseWriteAheadLog(file: string): void {
  const version = Buffer.alloc(1);
  const descriptor = openSync(file, "r");
  readSync(descriptor, version, { position: READ_VERSION_OFFSET });
  closeSync(descriptor);
  if (version[0] === 2) throw new Damaged(file, "its header asks for a write-ahead log");
}

async function readIntoMemory({ oldData }: Layout, warn: Warn): Promise<Session> {
  const entries = readOldStore(oldData, warn);
  const connection = await Connection.open(oldData, "memory");
  const chain = await connection.transaction(true, async () => {
    const chain = await Chain.create(connection, oldData);
    for (const entry of entries) chain.write(entry.key, entry);
    return chain;
  });
  await connection.exec("PRAGMA query_only = ON");
  return { connection, chain };
}
