// V8's defaults suit a browser on a machine with cores to spare. Only the program changes them, never the library.
import { setFlagsFromString } from "node:v8";

/** Helper threads cost more CPU than they save here: the work is spread over much code, and little of it is hot. */
export function spareCpu(): void {
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString("--no-turbo-inlining");
}

/**
 * V8 sizes its heap by the machine's memory and lets garbage grow to several times what is live, which would double
 * the resident size. Call this first: a heap that has grown stays so.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=20");
  // Without its compaction, the gaps that a storm leaves take a third of the heap.
  setFlagsFromString("--optimize-for-size");
}
