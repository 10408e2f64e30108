import { chmodSync, copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exists } from "./layout.ts";

interface Copy {
  readonly file: string;
  /** The original changed meanwhile. */
  readonly torn: boolean;
  /** Call it once the file is closed: Windows deletes no open file. It never fails, and is also done at exit. */
  remove(): void;
}

/** The database and its journal, in a temporary folder. */
export function privateCopy(database: string): Copy {
  const folder = mkdtempSync(join(tmpdir(), "rollcall-"));
  const file = join(folder, "copy.db");
  const remove = (): void => {
    try {
      rmSync(folder, { recursive: true, force: true });
      process.off("exit", remove);
    } catch {
      // The driver holds the file until its statements have been collected.
    }
  };
  process.on("exit", remove);
  const changedAt = (): bigint => statSync(database, { bigint: true }).mtimeNs;
  try {
    const before = changedAt();
    copyFileSync(database, file);
    chmodSync(file, 0o600);
    writeFileSync(`${file}-journal`, exists(`${database}-journal`) ? readFileSync(`${database}-journal`) : "");
    return { file, torn: changedAt() !== before, remove };
  } catch (error) {
    remove();
    throw error;
  }
}
