// Keeps a full disk from being a dead end. Deleting rows needs room too, for SQLite's rollback journal. So a file holds
// some room in reserve. It is given up when the disk fills, and from then on the database may not grow into that room.
import { randomBytes } from "node:crypto";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { type Connection, sqliteCode } from "./connection.ts";
import { exists, type Layout } from "./layout.ts";

const PAGE_BYTES = 4096;
const RESERVE_PAGES = 128;
/** A shortage is over once this much more room has appeared, on the disk or inside the database. */
const RELIEF_PAGES = 32;
const NO_LIMIT = 0xfffffffe;

/** SQLite reports a quota or a limit on the file's size as a failed write. */
export function isOutOfSpace(error: unknown): boolean {
  return /^SQLITE_(FULL|IOERR_WRITE)$/.test(sqliteCode(error));
}

async function pagesOf(connection: Connection): Promise<{ total: number; unused: number }> {
  const [total, unused] = (await connection.prepare("SELECT * FROM pragma_page_count, pragma_freelist_count")).get([]);
  return { total: Number(total), unused: Number(unused) };
}

export class Space {
  /** From the first failure until the reserve is back. */
  #isTight = false;
  /** The room that there was when a write last failed, in pages. Undefined once there is more. */
  #roomAtFailure: number | undefined;

  constructor(private readonly layout: Layout) {}

  get isFull(): boolean {
    return this.#roomAtFailure !== undefined;
  }

  /** Returns whether the reserve is there now. Without it Rollcall still works, so this never fails. */
  holdReserve(): boolean {
    const { reserve } = this.layout;
    if (exists(reserve)) return true;
    try {
      if (this.#freePages() < 2 * RESERVE_PAGES) return false;
      // Zeros would take no room on a file system that compresses.
      writeFileSync(reserve, randomBytes(RESERVE_PAGES * PAGE_BYTES), { mode: 0o600 });
      return true;
    } catch {
      rmSync(reserve, { force: true });
      return false;
    }
  }

  /** For a write that has failed for lack of space. It is worth trying once more. */
  releaseReserve(): void {
    rmSync(this.layout.reserve, { force: true });
    this.#isTight = true;
  }

  /** For a write that has failed without the reserve too. */
  async noteFailure(connection: Connection): Promise<void> {
    this.#roomAtFailure = this.#freePages() + (await pagesOf(connection)).unused;
  }

  /** Call it inside each transaction that writes. An urgent one may use the reserve's room. */
  async limitGrowth(connection: Connection, isUrgent: boolean): Promise<void> {
    // A process that began on a full disk has yet to make its reserve.
    if (!this.#isTight) return void this.holdReserve();
    const [{ total, unused }, free] = [await pagesOf(connection), this.#freePages()];
    if (free + unused >= (this.#roomAtFailure ?? 0) + RELIEF_PAGES) this.#roomAtFailure = undefined;
    this.#isTight = this.isFull || !this.holdReserve();
    const limit = this.#isTight && !isUrgent ? total + Math.max(0, free - RESERVE_PAGES) : NO_LIMIT;
    await connection.exec(`PRAGMA max_page_count = ${Math.min(limit, NO_LIMIT)}`);
  }

  #freePages(): number {
    const { bavail, bsize } = statfsSync(this.layout.store);
    return Math.floor((bavail * bsize) / PAGE_BYTES);
  }
}
