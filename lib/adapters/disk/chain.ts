// Reads and writes the linked rows. Every answer, "there is none" included, is proved by the rows on both sides of it.
import { compareText } from "../../core/values.ts";
import type { Connection, Statement } from "./connection.ts";
import { Damaged, laterRelease } from "./errors.ts";
import {
  columnsOf,
  FIRST,
  intactRow,
  justAbove,
  type KeyRange,
  LAST,
  linkTo,
  type Row,
  type RowContent,
  rowOf,
  SCHEMA,
} from "./rows.ts";

/** One blob is several times faster than rows through the driver, which also aborts on text that is no UTF-8. */
export function selectRows(clauses: string): string {
  return `SELECT CAST(json_group_array(json_array(key, revision, expires, link, sum, value)) AS BLOB)
    FROM (SELECT * FROM items ${clauses})`;
}

/** The answer to a `selectRows`. A row that fails its checksum is undefined. */
export function rowsFrom(statement: Statement, parameters: unknown[]): (Row | undefined)[] {
  return (JSON.parse(String(statement.get(parameters)[0])) as unknown[][]).map(intactRow);
}

export const PUT_ROW = "INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)";

const WITH_NEIGHBOURS = `WHERE key >= (SELECT max(key) FROM items WHERE key < ?)
  AND key <= (SELECT min(key) FROM items WHERE key >= ?)`;

const STATEMENTS = {
  first: selectRows("ORDER BY key LIMIT 1"),
  ascending: selectRows(`${WITH_NEIGHBOURS} ORDER BY key LIMIT ?`),
  descending: selectRows(`${WITH_NEIGHBOURS} ORDER BY key DESC LIMIT ?`),
  put: PUT_ROW,
  delete: "DELETE FROM items WHERE key = ?",
};
type Statements = Readonly<Record<keyof typeof STATEMENTS, Statement>>;

/** All of its methods must be called inside a transaction. */
export class Chain {
  readonly #file: string;
  readonly #statements: Statements;

  private constructor(file: string, statements: Statements) {
    this.#file = file;
    this.#statements = statements;
  }

  /** Undefined for a database that holds no table. `file` is what errors call it. */
  static async open(connection: Connection, file: string): Promise<Chain | undefined> {
    if ((await connection.prepare("SELECT count(*) FROM sqlite_schema")).get([])[0] === 0) return undefined;
    const chain = await Chain.#prepare(connection, file);
    const [first] = rowsFrom(chain.#statements.first, []);
    if (first?.key !== FIRST.key) throw new Damaged(file, "its first row cannot be read");
    if (first.value === FIRST.value) return chain;
    throw laterRelease(file);
  }

  static async create(connection: Connection, file: string): Promise<Chain> {
    await connection.exec(SCHEMA);
    const chain = await Chain.#prepare(connection, file);
    chain.#store(FIRST, LAST);
    chain.#store(LAST, undefined);
    return chain;
  }

  static async #prepare(connection: Connection, file: string): Promise<Chain> {
    const prepared = [];
    for (const [name, sql] of Object.entries(STATEMENTS)) prepared.push([name, await connection.prepare(sql)]);
    return new Chain(file, Object.fromEntries(prepared));
  }

  /** Fewer than `limit` rows mean that the range holds no more. */
  read(range: KeyRange, limit: number, descending = false): Row[] {
    return compareText(range.low, range.high) < 0 ? this.#withNeighbours(range, limit, descending).slice(1, -1) : [];
  }

  get(key: string): Row | undefined {
    return this.read({ low: key, high: justAbove(key) }, 1)[0];
  }

  /** Stores `entry` under `key`, or removes what is there. Does neither, and returns false, unless `allowed`. */
  write(key: string, entry: RowContent | undefined, allowed: (old: Row | undefined) => boolean = () => true): boolean {
    const rows = this.#withNeighbours({ low: key, high: justAbove(key) }, 1, false);
    const [previous, next] = [rows[0] as Row, rows.at(-1) as Row];
    const old = rows.length === 3 ? rows[1] : undefined;
    if (!allowed(old)) return false;
    if (entry) this.#store(entry, next);
    else if (old) this.#statements.delete.run([key]);
    if (entry || old) this.#store(previous, entry ?? next);
    return true;
  }

  #store(entry: RowContent, next: RowContent | undefined): void {
    this.#statements.put.run(columnsOf(rowOf(entry, next)));
  }

  /** Up to `limit` rows of the range, and one more at each end. A damaged index may lead anywhere, so all is checked. */
  #withNeighbours({ low, high }: KeyRange, limit: number, descending: boolean): Row[] {
    const found = rowsFrom(this.#statements[descending ? "descending" : "ascending"], [low, high, limit + 2]);
    const rows = found.filter((row) => row !== undefined);
    if (rows.length < found.length) throw new Damaged(this.#file, "a row does not match its checksum");
    const sorted = descending ? rows.toReversed() : rows;
    const linked = sorted.slice(1).every((row, i) => sorted[i]?.link === linkTo(row));
    const outside = [compareText(sorted[0]?.key ?? low, low) < 0, compareText(sorted.at(-1)?.key ?? low, high) >= 0];
    const [started, finished] = descending ? outside.reverse() : outside;
    const inside = rows.slice(1, -1).every(({ key }) => compareText(key, low) >= 0 && compareText(key, high) < 0);
    if (linked && started && inside && (finished || rows.length === limit + 2)) return rows;
    throw new Damaged(this.#file, "rows are missing");
  }
}
