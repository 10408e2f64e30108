// One connection to SQLite. Whatever waits, for a lock or for the disk, does so off the event loop.
import { accessSync, constants, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type Database from "libsql/promise";
import { messageOf, UserError } from "../../core/errors.ts";

type Driver = typeof Database;

/** The driver is an optional dependency, since it is not built for every platform. */
export async function loadDriver(): Promise<Driver> {
  // It learns its platform from a process report, which would ask DNS for the name of every open socket's peer.
  Object.assign(process.report, { excludeNetwork: true });
  try {
    return (await import("libsql/promise")).default;
  } catch (error) {
    const [cause] = messageOf(error).split("\n");
    throw new UserError(
      `A state folder needs the optional package libsql, which cannot be loaded on this ${process.platform} ${process.arch} system (${cause}). Install Rollcall with its optional dependencies on x64 or arm, or keep the record in DynamoDB with --table.`,
    );
  }
}

const LOCK_WAIT_MS = 20_000;

// A write-ahead log would be faster. But reading one creates files, it needs memory that all hosts share, and it
// holds acknowledged writes that vanish unnoticed if it is cut. A rollback journal holds none.
const WRITER_SETTINGS = [
  // Salvage relies on it.
  "page_size = 4096",
  "journal_mode = TRUNCATE",
  "synchronous = FULL",
  // On macOS, fsync alone does not reach the disk.
  "fullfsync = ON",
  // Salvage tries every page, and must not find deleted rows there.
  "secure_delete = ON",
  // Only COMMIT then writes to the file, or waits for readers.
  "cache_spill = OFF",
];

export interface Statement {
  run(parameters: unknown[]): void;
  get(parameters: unknown[]): unknown[];
}

export function sqliteCode(error: unknown): string {
  return String((error as { code?: unknown }).code ?? "");
}

export class Connection {
  readonly #database: InstanceType<Driver>;

  private constructor(
    readonly file: string,
    database: InstanceType<Driver>,
  ) {
    this.#database = database;
  }

  /** Creates no file. */
  static async open(file: string, mode: "ro" | "rw" | "memory"): Promise<Connection> {
    const Driver = await loadDriver();
    // The driver's own error does not say why a file cannot be opened.
    if (mode !== "memory") accessSync(file, mode === "ro" ? constants.R_OK : constants.R_OK | constants.W_OK);
    return new Connection(file, new Driver(`${pathToFileURL(file).href}?mode=${mode}`, {}));
  }

  async prepareForWriting(): Promise<void> {
    for (const setting of WRITER_SETTINGS) await this.exec(`PRAGMA ${setting}`);
    // The file then shrinks when rows are deleted. Only a new database can be set so.
    if (statSync(this.file).size === 0) await this.exec("PRAGMA auto_vacuum = FULL");
  }

  async exec(sql: string): Promise<void> {
    for (const deadline = performance.now() + LOCK_WAIT_MS; performance.now() < deadline; await setTimeout(2)) {
      try {
        return await this.#database.exec(sql);
      } catch (error) {
        if (sqliteCode(error) !== "SQLITE_BUSY") throw error;
      }
    }
    throw new UserError(`Another process keeps ${this.file} locked. End it, or let it finish.`);
  }

  async prepare(sql: string): Promise<Statement> {
    const statement = await this.#database.prepare(sql);
    return statement.reader ? statement.raw() : statement;
  }

  /** Holds the lock before `work` starts. Resolves once what it wrote is on the disk. */
  async transaction<T>(writes: boolean, work: () => T | Promise<T>): Promise<T> {
    try {
      await this.exec(writes ? "BEGIN IMMEDIATE" : "BEGIN");
      if (!writes) await this.exec("PRAGMA schema_version");
      const result = await work();
      await this.exec("COMMIT");
      return result;
    } catch (error) {
      // SQLite may have rolled back already.
      await this.#database.exec("ROLLBACK").catch(() => undefined);
      throw error;
    }
  }

  close(): void {
    this.#database.close();
  }
}
