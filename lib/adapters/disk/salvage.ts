// Copies whatever is intact in a state folder into a new one, and says what is not. The first is left as it is.
import { rmSync } from "node:fs";
import { UserError } from "../../core/errors.ts";
import { Chain, PUT_ROW, rowsFrom, selectRows } from "./chain.ts";
import { Connection } from "./connection.ts";
import { explained } from "./database.ts";
import { Damaged, laterRelease, noStoreIn } from "./errors.ts";
import { readOldEntries } from "./format-1/items.ts";
import { addOldEntries, hasOldStore } from "./format-1/migrate.ts";
import { visitIntactRows } from "./intact-rows.ts";
import { createFile, createMarker, exists, type Layout, layoutOf, makePrivateFolder } from "./layout.ts";
import { ALL_ITEMS, columnsOf, FIRST, justAbove, LAST, linkTo, type Row, rowOf, SCHEMA, splitKey } from "./rows.ts";
import { openStateFolder } from "./state-folder.ts";

type ItemName = ReturnType<typeof splitKey>;

export interface Loss {
  readonly file: string;
  readonly what: string;
  /** The intact items on either side, where the file tells. Null at its start or end. */
  readonly after?: ItemName | null;
  readonly before?: ItemName | null;
}

export interface Salvaged {
  readonly folder: string;
  readonly items: number;
  readonly lost: readonly Loss[];
}

export async function salvage(from: string, to: string): Promise<Salvaged> {
  const [source, target] = [layoutOf(from), layoutOf(to)];
  const lost: Loss[] = [];
  try {
    if (![source.database, source.marker].some(exists) && !hasOldStore(source)) throw noStoreIn(source.folder);
    if (exists(target.store)) throw new UserError(`${target.folder} holds a store already. Name a new folder.`);
    makePrivateFolder(target);
    await fill(target, source, lost).catch((error) => {
      rmSync(target.store, { recursive: true, force: true });
      throw error;
    });
  } catch (error) {
    throw explained(`${source.folder} or ${target.folder}`, error);
  }
  const saved = await openStateFolder(to, "read", () => undefined);
  return { folder: target.folder, items: await saved.verify().finally(saved.close), lost };
}

async function fill(target: Layout, source: Layout, lost: Loss[]): Promise<void> {
  createFile(target.database);
  // First, so that a salvage that was killed leaves a folder that reads as damaged, and not as empty.
  createMarker(target);
  const connection = await Connection.open(target.database, "rw");
  try {
    await connection.prepareForWriting();
    // Nobody else has this file open, and all of it need not fit in memory.
    await connection.exec("PRAGMA cache_spill = ON");
    await connection.transaction(true, async () => {
      await connection.exec(SCHEMA);
      const gaps = await copyRows(source.database, connection);
      if (exists(source.marker) || gaps.found > 0) lost.push(...gaps.lost);
      if (!hasOldStore(source)) return;
      const onDamage = ({ file, symptom }: Damaged): void => void lost.push({ file, what: symptom });
      const warn = (message: string): void => onDamage(new Damaged(source.oldData, message));
      const chain = (await Chain.open(connection, target.database)) as Chain;
      addOldEntries(chain, readOldEntries(source.oldData, { onDamage, warn }));
    });
  } finally {
    connection.close();
  }
}

/** Stores the intact rows as they are, and then mends each link that does not lead to the next of them. */
async function copyRows(file: string, connection: Connection): Promise<{ found: number; lost: Loss[] }> {
  const put = await connection.prepare(PUT_ROW);
  const next = await connection.prepare(selectRows("WHERE key >= ? ORDER BY key LIMIT 1000"));
  for (const end of [FIRST, LAST]) put.run(columnsOf(rowOf(end, undefined)));
  let found = 0;
  if (exists(file)) {
    await visitIntactRows(file, (row) => {
      if (row.key === FIRST.key && row.value !== FIRST.value) throw laterRelease(file);
      put.run(columnsOf(row));
      found++;
    });
  }

  const lost: Loss[] = [];
  const nameOf = ({ key }: Row): ItemName | null => (key.startsWith(ALL_ITEMS.low) ? splitKey(key) : null);
  for (let previous: Row | undefined; previous?.key !== LAST.key; ) {
    for (const row of rowsFrom(next, [previous ? justAbove(previous.key) : FIRST.key]) as Row[]) {
      if (previous && previous.link !== linkTo(row)) {
        put.run(columnsOf(rowOf(previous, row)));
        lost.push({ file, what: "one or more rows are lost", after: nameOf(previous), before: nameOf(row) });
      }
      previous = row;
    }
  }
  return { found, lost };
}
