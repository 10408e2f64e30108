// Runs operations on the chain. Those that wait together share one transaction, and so one trip to the disk.
import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { messageOf, UserError } from "../../core/errors.ts";
import type { Chain } from "./chain.ts";
import { type Connection, sqliteCode } from "./connection.ts";
import { Damaged, diskFull, unusable } from "./errors.ts";
import { justAbove, type KeyRange, type Row } from "./rows.ts";
import { isOutOfSpace, type Space } from "./space.ts";

/** Both bound how long the event loop is held, and how long other processes are locked out. */
const BATCH_OPERATIONS = 250;
const PAGE_ROWS = 250;

/** A new connection cures these: the file has been removed or replaced, or a writer was killed in mid-commit. */
const RECONNECT = /^SQLITE_READONLY_(DBMOVED|ROLLBACK)$/;
/** Every statement is known to be right, so one that fails as wrong has met a damaged file. */
const DAMAGE = /^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT|MISMATCH|TOOBIG|IOERR_SHORT_READ)/;

/** Connecting reads the file directly, and closing it releases the locks of every connection in this process. */
const oneAtATime = pLimit(1);

export function explained(file: string, error: unknown): UserError {
  if (isOutOfSpace(error)) return diskFull(file, error);
  return DAMAGE.test(sqliteCode(error)) ? new Damaged(file, messageOf(error)) : unusable(file, error);
}

export interface Session {
  readonly connection: Connection;
  readonly chain: Chain;
  /** Called once the connection is closed. */
  cleanUp?(): void;
}

/** `urgent` is a write that frees space, or one without which none is freed. It goes through on a full disk. */
type Access = "read" | "write" | "urgent";

interface Operation {
  readonly access: Access;
  run(chain: Chain): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export class StateDatabase {
  readonly #file: string;
  readonly #space: Space;
  readonly #connect: () => Promise<Session>;
  readonly #waiting: Operation[] = [];
  #session: Session | undefined;
  #draining: Promise<void> | undefined;
  #closed = false;

  /** `connect` is called for the first operation, and again whenever the connection has become useless. */
  constructor(file: string, space: Space, connect: () => Promise<Session>) {
    this.#file = file;
    this.#space = space;
    this.#connect = connect;
  }

  read<T>(run: (chain: Chain) => T): Promise<T> {
    return this.#enqueue("read", run);
  }

  /** Resolves once the change is on the disk. `run` is called again after an attempt that is rolled back. */
  write<T>(run: (chain: Chain) => T, isUrgent = false): Promise<T> {
    return this.#enqueue(isUrgent ? "urgent" : "write", run);
  }

  /** Each page is read in a transaction of its own. */
  async *pages(range: KeyRange, limit = Infinity, descending = false): AsyncIterable<Row[]> {
    for (let [rest, left] = [range, limit]; left > 0; left -= PAGE_ROWS) {
      const rows = await this.read((chain) => chain.read(rest, Math.min(left, PAGE_ROWS), descending));
      yield rows;
      const last = rows[PAGE_ROWS - 1];
      if (!last) return;
      rest = descending ? { ...rest, high: last.key } : { ...rest, low: justAbove(last.key) };
    }
  }

  /** Finishes what has been asked. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#draining;
    this.#disconnect();
  }

  #enqueue<T>(access: Access, run: (chain: Chain) => T): Promise<T> {
    if (this.#closed) return Promise.reject(new UserError(`${this.#file} has been closed.`));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ access, run, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async #drain(): Promise<void> {
    // Each pause lets the callers that have just been answered join the next batch.
    for (await setImmediate(); this.#waiting.length > 0; await setImmediate()) {
      await this.#settle(this.#waiting.splice(0, BATCH_OPERATIONS));
    }
    this.#draining = undefined;
  }

  /** Never rejects. On a full disk the batch is halved, so that what does not fit holds up nothing that does. */
  async #settle(batch: readonly Operation[]): Promise<void> {
    try {
      const results = await this.#attempt(batch).catch((error) => {
        if (isOutOfSpace(error)) this.#space.releaseReserve();
        else if (RECONNECT.test(sqliteCode(error))) this.#disconnect();
        else throw error;
        return this.#attempt(batch);
      });
      for (const [i, { resolve }] of batch.entries()) resolve(results[i]);
    } catch (error) {
      if (isOutOfSpace(error) && batch.length > 1) {
        await this.#settle(batch.slice(0, batch.length >> 1));
        return this.#settle(batch.slice(batch.length >> 1));
      }
      const connection = isOutOfSpace(error) && this.#session?.connection;
      if (connection) await oneAtATime(() => this.#space.noteFailure(connection)).catch(() => undefined);
      for (const { reject } of batch) reject(explained(this.#file, error));
    }
  }

  #attempt(batch: readonly Operation[]): Promise<unknown[]> {
    return oneAtATime(async () => {
      this.#session ??= await this.#connect();
      const { connection, chain } = this.#session;
      const writes = batch.filter(({ access }) => access !== "read");
      const isUrgent = writes.every(({ access }) => access === "urgent");
      return connection.transaction(writes.length > 0, async () => {
        if (writes.length > 0) await this.#space.limitGrowth(connection, isUrgent);
        return batch.map(({ run }) => run(chain));
      });
    });
  }

  #disconnect(): void {
    this.#session?.connection.close();
    this.#session?.cleanUp?.();
    this.#session = undefined;
  }
}
