// `npm run bench state [ITEMS]`: the state folder, filled with items the size of a journal's.
import { statSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { openStateFolder } from "../lib/adapters/disk/state-folder.ts";
import { tempFolder } from "../test/support/cli.ts";

const ITEMS = Number(process.argv[2] ?? 1_000_000);
if (!(ITEMS >= 1000)) throw new Error("Usage: npm run bench state [ITEMS], with at least 1000");
const [AT_ONCE, ALONE] = [100, 200];
const dir = tempFolder();
const figures: Record<string, string> = {};

async function timed<T>(name: string, times: number, work: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await work();
  figures[name] = `${((performance.now() - start) / times).toFixed(3)} ms`;
  return result;
}

const keyOf = (i: number) => ({ partition: `journal/of/Bundle/app-${i % 1000}`, id: new Date(i * 1000).toISOString() });
const value = { message: "x".repeat(300) };

const writer = await openStateFolder(dir, "write", console.error);
const store = writer.storeOf("prod");
const delay = monitorEventLoopDelay({ resolution: 1 });
delay.enable();
await timed(`a write, ${AT_ONCE} at once`, ITEMS, async () => {
  let next = 0;
  const keepWriting = async () => {
    while (next < ITEMS) await store.put(keyOf(next++), value, { expect: null });
  };
  await Promise.all(Array.from({ length: AT_ONCE }, keepWriting));
});
figures["event loop's delay meanwhile, 99th percentile"] = `${(delay.percentile(99) / 1e6).toFixed(1)} ms`;
await timed("a write alone", ALONE, async () => {
  for (let i = 0; i < ALONE; i++) await store.put(keyOf(i), value);
});
await writer.close();

const reader = await timed("opening", 1, () => openStateFolder(dir, "read", console.error));
await timed("an object's 20 newest", ALONE, async () => {
  for (let i = 0; i < ALONE; i++)
    await reader.storeOf("prod").query(keyOf(i).partition, "", { descending: true, limit: 20 });
});
figures.items = String(await timed("verifying all", 1, reader.verify));
await reader.close();
figures.size = `${Math.round(statSync(join(dir, "store/rollcall.db")).size / 1e6)} MB`;
console.table(figures);
