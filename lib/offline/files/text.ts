// From bytes to text, without holding a whole file.
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { type Bytes, peek } from "./bytes.ts";
import { cutOff } from "./parse.ts";

/** A longer unfinished line is handed on as it is: compact JSON has no line ends. */
const LONGEST_HELD_LINE = 4096;

const LOG_START = "==== START logs for ";
/** It need not start a line, since a log need not end with one. */
const LOG_END = "==== END logs for ";

/** The start of a file as text. */
export function textOf(head: Buffer): string {
  return new TextDecoder(getBOMEncoding(head) ?? "utf-8").decode(head);
}

/** UTF-8, or what a byte order mark says, in blocks that end with a line where they can. */
export async function* decoded(source: Bytes): AsyncGenerator<string> {
  const [head, bytes] = await peek(source, 3);
  const decoder = new TextDecoder(getBOMEncoding(head) ?? "utf-8");
  let held = "";
  for await (const chunk of bytes) {
    const text = held + decoder.decode(chunk, { stream: true });
    const end = Math.max(text.length - LONGEST_HELD_LINE, text.lastIndexOf("\n") + 1);
    held = text.slice(end);
    yield text.slice(0, end);
  }
  yield held + decoder.decode();
}

/** A marker that does not start a line is quoted in a value. */
function logStart(block: string, from: number): number {
  let at = block.indexOf(LOG_START, from);
  while (at > 0 && block[at - 1] !== "\n") at = block.indexOf(LOG_START, at + 1);
  return at;
}

/** Leaves out what `kubectl cluster-info dump` prints between its lists. */
export async function* withoutLogs(blocks: AsyncIterable<string>, name: string): AsyncGenerator<string> {
  let inLog = false;
  let hasLogs = false;
  for await (const block of blocks) {
    for (let at = 0; at < block.length; ) {
      const marker: number = inLog ? block.indexOf(LOG_END, at) : logStart(block, at);
      if (!inLog) {
        const text = block.slice(at, marker < 0 ? undefined : marker);
        // Older releases of kubectl end with this line.
        yield hasLogs ? text.replace(/^Cluster info dumped to .*/m, "") : text;
      }
      if (marker < 0) break;
      at = block.indexOf("\n", marker) + 1 || block.length;
      inLog = !inLog;
      hasLogs = true;
    }
  }
  if (inLog) throw cutOff(name, "it ends inside a container's log");
}
