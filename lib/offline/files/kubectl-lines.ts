// What kubectl prints to stderr, and `2>&1` or a copy from the terminal mixes with the objects.
import { countLines } from "./pieces.ts";

const FAILURE =
  /^(Error from server|error: (the server|You must be)|Unable to connect to|The connection to the server)/;
/** The API server's warnings, and klog's lines. */
const NOTICE = /^(Warning: |[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ |No resources found)/;
const EITHER = new RegExp(`(?:${FAILURE.source}|${NOTICE.source}).*`, "gm");

const MAX_FAILURES = 20;

export interface KubectlFailure {
  readonly line: number;
  readonly text: string;
}

/** Blanks those lines, so that the others keep their numbers, and adds the first few failures to `failures`. */
export async function* withoutKubectlLines(
  blocks: AsyncIterable<string>,
  failures: KubectlFailure[],
): AsyncGenerator<string> {
  let linesBefore = 0;
  let startsLine = true;
  for await (const block of blocks) {
    yield block.replace(EITHER, (text, ...rest) => {
      const at: number = rest.at(-2);
      // `^` also matches after U+2028, and at the start of a block that continues a long line.
      if (at === 0 ? !startsLine : block[at - 1] !== "\n") return text;
      if (failures.length < MAX_FAILURES && FAILURE.test(text)) {
        failures.push({ line: linesBefore + countLines(block.slice(0, at)) + 1, text });
      }
      return "";
    });
    linesBefore += countLines(block);
    if (block) startsLine = block.endsWith("\n");
  }
}
