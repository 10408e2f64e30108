// `npm run test:safeguards`: shows that the simulation can fail. Arguments narrow it to the breakages named.
import { BREAKAGES } from "./breakages.ts";
import { runBundle } from "./bundle.ts";
import { scenarioOf } from "./scenario.ts";
import { simulate } from "./simulate.ts";

/** The seed must also pass with nothing broken, or its failure would say nothing about the safeguard. */
async function verdictOn(name: string): Promise<{ caught: boolean; text: string }> {
  const { needs = [], from = 1 } = BREAKAGES[name] ?? {};
  const search = ["--bail", "--from", String(from), ...needs.flatMap((feature) => ["--with", feature])];
  const [text, seed] = /^seed (\d+) breaks "[^"]+"/.exec((await runBundle(search, "pipe", name)).stdout) ?? [];
  if (!text || !seed) return { caught: false, text: "NOT CAUGHT" };
  const caught = !(await simulate(scenarioOf(Number(seed)))).violation;
  return { caught, text: caught ? text : `SEED ${seed} FAILS WITH NOTHING BROKEN` };
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BREAKAGES)) {
  const { caught, text } = await verdictOn(name);
  console.log(`${name}: ${text}`);
  if (!caught) process.exitCode = 1;
}
