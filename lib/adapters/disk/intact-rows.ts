// Has SQLite find the rows of a damaged database. A query stops at the first bad page, and SQLite refuses a file whose
// header is bad. So a copy is given a sound first page, and then each of its pages in turn is made the table's root.
import { closeSync, openSync, readFileSync, statSync, writeFileSync, writeSync } from "node:fs";
import { UserError } from "../../core/errors.ts";
import { compareText } from "../../core/values.ts";
import { rowsFrom, selectRows } from "./chain.ts";
import { Connection, type Statement } from "./connection.ts";
import { privateCopy } from "./private-copy.ts";
import { justAbove, LAST, type Row, SCHEMA } from "./rows.ts";

const PAGE_BYTES = 4096;
/** Where the header gives the number of pages. With 0 there, SQLite goes by the file's size. */
const PAGE_COUNT_FIELD = [28, 32] as const;
const ROWS_AT_ONCE = 256;

type Visit = (row: Row) => void;

async function replaceFirstPage(file: string): Promise<void> {
  const template = `${file}.template`;
  writeFileSync(template, "");
  const connection = await Connection.open(template, "rw");
  await connection
    .exec(`PRAGMA page_size = ${PAGE_BYTES}; PRAGMA synchronous = OFF; ${SCHEMA}`)
    .finally(() => connection.close());
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, readFileSync(template).fill(0, ...PAGE_COUNT_FIELD), 0, PAGE_BYTES, 0);
  closeSync(descriptor);
  writeFileSync(`${file}-journal`, "");
}

/** Visits rows from `start` on, and returns whether it reached the end without meeting damage. */
function scan(statement: Statement, start: string, beyond: (key: string) => string, visit: Visit): boolean {
  for (let [from, limit] = [start, ROWS_AT_ONCE]; limit >= 1; ) {
    let rows: (Row | undefined)[];
    try {
      rows = rowsFrom(statement, [from, limit]);
    } catch {
      // One bad page fails the whole query, so a shorter one may still reach the rows before it.
      limit /= 4;
      continue;
    }
    const intact = rows.filter((row) => row !== undefined);
    for (const row of intact) visit(row);
    if (rows.length < limit) return limit === ROWS_AT_ONCE && intact.length === rows.length;
    const keys = intact.map(({ key }) => beyond(key));
    // Damage may put rows out of order, which must not lead back to where the scan has been.
    const next = keys.findLast((key) => (start === "" ? compareText(key, from) > 0 : compareText(key, from) < 0));
    if (next === undefined) return false;
    from = next;
  }
  return false;
}

/** Visits every row that matches its checksum and that SQLite can reach, in no order and some more than once. */
export async function visitIntactRows(database: string, visit: Visit): Promise<void> {
  const copy = privateCopy(database);
  try {
    if (copy.torn) throw new UserError(`${database} is being written. Stop "rollcall run", and try again.`);
    // A read undoes the commit that a kill has interrupted.
    const undoing = await Connection.open(copy.file, "rw");
    await undoing.transaction(false, () => undefined).catch(() => undefined);
    undoing.close();
    await replaceFirstPage(copy.file);
    await visitPages(copy.file, visit);
  } finally {
    copy.remove();
  }
}

async function visitPages(file: string, visit: Visit): Promise<void> {
  const connection = await Connection.open(file, "rw");
  try {
    await connection.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cell_size_check = ON");
    const upwards = await connection.prepare(selectRows("WHERE key >= ? ORDER BY key LIMIT ?"));
    const downwards = await connection.prepare(selectRows("WHERE key < ? ORDER BY key DESC LIMIT ?"));
    for (let page = Math.ceil(statSync(file).size / PAGE_BYTES); page > 1; page--) {
      await connection.exec(`PRAGMA writable_schema = ON;
        UPDATE sqlite_schema SET rootpage = ${page} WHERE name = 'items'; PRAGMA writable_schema = RESET`);
      if (!scan(upwards, "", justAbove, visit)) scan(downwards, justAbove(LAST.key), (key) => key, visit);
    }
  } finally {
    connection.close();
  }
}
