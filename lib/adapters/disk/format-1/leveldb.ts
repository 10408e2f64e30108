// Reads a whole LevelDB folder, and changes nothing in it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Damaged } from "../errors.ts";
import { exists } from "../layout.ts";
import { ByteReader } from "./byte-reader.ts";
import { type OnDamage, recordsIn, type Write, writesInBatch, writesInTable } from "./files.ts";

export interface ReadOptions {
  /** If it returns, reading goes on with whatever else there is. */
  onDamage(damage: Damaged): void;
  warn(message: string): void;
}

/** A kill interrupts a write only between two pages of memory. */
const MEMORY_PAGE = 4096;

/** The fields of a manifest's record: n is a number, and s a string of bytes. */
const EDIT_FIELDS: Readonly<Record<number, string>> = {
  1: "s",
  2: "n",
  3: "n",
  4: "n",
  5: "ns",
  6: "nn",
  7: "nnnss",
  9: "n",
};
const EDIT = { log: 2, removeTable: 6, addTable: 7 };

function fileName(number: number, extension: string): string {
  return `${String(number).padStart(6, "0")}.${extension}`;
}

/** The tables that the manifest lists, and its log. Later logs count too. */
function filesInManifest(records: Iterable<Buffer>): { tables: string[]; log: number } {
  const tables = new Map<string, string>();
  let log = 0;
  for (const record of records) {
    for (const cursor = new ByteReader(record); !cursor.atEnd; ) {
      const tag = cursor.varint();
      const fields = [...(EDIT_FIELDS[tag] ?? "")].map((type) =>
        type === "n" ? cursor.varint() : cursor.sized().length,
      );
      const [first = 0, number = 0] = fields;
      // A table is known by its level and its number.
      if (tag === EDIT.addTable) tables.set(`${first} ${number}`, fileName(number, "ldb"));
      if (tag === EDIT.removeTable) tables.delete(`${first} ${number}`);
      if (tag === EDIT.log) log = first;
    }
  }
  return { tables: [...tables.values()], log };
}

/** The latest value of every key. */
export function readLevelDb(dir: string, { onDamage, warn }: ReadOptions): Map<string, Buffer> {
  let sound = true;
  const damageIn =
    (name: string): OnDamage =>
    (symptom) => {
      sound = false;
      onDamage(new Damaged(join(dir, name), symptom));
    };

  function read(name: string): Buffer | undefined {
    if (exists(join(dir, name))) return readFileSync(join(dir, name));
    damageIn(name)("it is missing");
  }

  function recordsOf(name: string): Iterable<Buffer> {
    const log = read(name) ?? Buffer.alloc(0);
    return recordsIn(log, damageIn(name), () => {
      if (log.length % MEMORY_PAGE !== 0) damageIn(name)("it is cut off");
      else warn(`${join(dir, name)} ends in mid-record. After a kill nothing is lost; if it was cut, entries are.`);
    });
  }

  /** Others are left over from before a kill. If the manifest cannot tell, all are taken. */
  function filesInUse(): string[] {
    const present = readdirSync(dir).filter((name) => /^\d+\.(ldb|log)$/.test(name));
    const current = read("CURRENT")?.toString();
    const manifest = /^(MANIFEST-\d+)\n$/.exec(current ?? "")?.[1];
    if (current !== undefined && !(manifest && exists(join(dir, manifest)))) {
      damageIn(manifest ?? "CURRENT")(manifest ? "it is missing, or CURRENT is wrong" : "it names no manifest");
    }
    if (!manifest || !sound) return present;
    const { tables, log } = filesInManifest(recordsOf(manifest));
    const laterLogs = present.filter((name) => name.endsWith(".log") && Number.parseInt(name, 10) > log);
    const listed = [...tables, fileName(log, "log"), ...laterLogs];
    if (sound && log === 0) damageIn(manifest)("it is cut off");
    for (const name of sound ? listed.filter((name) => !present.includes(name)) : []) {
      damageIn(name)(`it is missing, or ${manifest} is cut off`);
    }
    return sound ? listed : present;
  }

  function* writesIn(name: string): Iterable<Write> {
    if (name.endsWith(".ldb")) yield* writesInTable(read(name) ?? Buffer.alloc(0), damageIn(name));
    else for (const record of recordsOf(name)) yield* writesInBatch(record);
  }

  const latest = new Map<string, Write>();
  for (const name of filesInUse()) {
    for (const write of writesIn(name)) {
      if (write.sequence > (latest.get(write.key)?.sequence ?? -1)) latest.set(write.key, write);
    }
  }
  return new Map([...latest].flatMap(([key, { value }]) => (value ? [[key, value]] : [])));
}
