// The files of a state folder.
import { chmodSync, closeSync, fsyncSync, mkdirSync, openSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { FORMAT } from "./rows.ts";

export interface Layout {
  readonly folder: string;
  /** The folder may be one of the user's own, so it is this one inside that is kept private. */
  readonly store: string;
  readonly database: string;
  /** Exists once the database does. Only so can a lost database be told from one that was never made. */
  readonly marker: string;
  /** Holds space for deleting entries once the disk is full. */
  readonly reserve: string;
  /** The LevelDB of format 1. */
  readonly oldData: string;
}

export function layoutOf(dir: string): Layout {
  // As from a shell variable that is not set. It would mean the working directory, wherever that happens to be.
  if (dir === "") throw new UserError("The state folder's name is empty. Give --state a folder, or leave it out.");
  const folder = resolve(dir);
  const store = join(folder, "store");
  return {
    folder,
    store,
    database: join(store, "rollcall.db"),
    marker: join(store, "FORMAT"),
    oldData: join(store, "data"),
    reserve: join(store, "reserve"),
  };
}

/** Unlike `existsSync`, it throws if it may not look. */
export function exists(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** A new file survives a power cut only once its folder has been flushed too. Windows neither needs nor allows that. */
function flushFolder(path: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function makePrivateFolder({ store }: Layout): void {
  const created = mkdirSync(store, { recursive: true, mode: 0o700 });
  try {
    chmodSync(store, 0o700);
  } catch (error) {
    // Only its owner may. A volume that a pod of another uid has left is reached through its group.
    if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
  }
  for (let path = store; created && path.length >= created.length; path = dirname(path)) flushFolder(dirname(path));
}

/** Leaves an existing file alone. */
export function createFile(path: string, text = ""): void {
  if (exists(path)) return;
  writeFileSync(path, text, { flag: "a", mode: 0o600, flush: true });
  flushFolder(dirname(path));
}

export function createMarker({ marker }: Layout): void {
  createFile(marker, `${FORMAT}\n`);
}
