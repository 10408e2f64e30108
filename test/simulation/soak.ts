// Runs a range of seeds, or with --replay shrinks one and prints all that happens in it. launch.ts starts it.
// --with NAME keeps only the seeds that have this history or move.
import { parseArgs } from "node:util";
import { scenarioOf } from "./scenario.ts";
import { simulate, smallest } from "./simulate.ts";

const { values } = parseArgs({
  options: {
    from: { type: "string", default: "1" },
    seeds: { type: "string", default: "10000" },
    replay: { type: "string" },
    with: { type: "string", multiple: true, default: [] },
    bail: { type: "boolean" },
    counts: { type: "boolean" },
  },
});

function numberOf(option: "from" | "seeds" | "replay"): number {
  if (/^\d+$/.test(values[option] ?? "")) return Number(values[option]);
  console.error(`--${option} takes a whole number, not "${values[option]}".`);
  process.exit(2);
}

async function replay(seed: number): Promise<boolean> {
  const whole = scenarioOf(seed);
  const { violation } = await simulate(whole);
  const { steps, ...settings } = violation ? await smallest(whole, violation.check) : whole;
  await simulate({ ...settings, steps }, console.log);
  console.log(`${steps.length} of ${whole.steps.length} steps, with ${JSON.stringify(settings)}`);
  return !violation;
}

async function soak(from: number, seeds: number): Promise<boolean> {
  const totals = new Map<string, number>();
  let ran = 0;
  let failures = 0;
  for (let seed = from; seed < from + seeds; seed++) {
    const scenario = scenarioOf(seed);
    const features = [scenario.histories.join(), ...scenario.steps.map(({ move }) => move)];
    if (!values.with.every((feature) => features.includes(feature))) continue;
    const { violation, counts } = await simulate(scenario);
    ran += 1;
    for (const [what, count] of Object.entries(counts)) totals.set(what, (totals.get(what) ?? 0) + count);
    if (!values.bail && ran % 1000 === 0) console.error(`at seed ${seed}`);
    if (!violation) continue;
    console.log(`seed ${seed} breaks "${violation.check}": ${violation.detail.slice(0, 200)}`);
    if (values.bail) return false;
    failures += 1;
  }
  if (values.counts)
    for (const [what, count] of [...totals].sort()) console.log(`${String(count).padStart(9)} ${what}`);
  const { user, system } = process.cpuUsage();
  console.log(`${ran} seeds, ${failures} failed, ${Math.round((user + system) / 1000 / ran)} ms of CPU each`);
  if (failures > 0) console.log("To shrink and replay one: npm run simulate -- --replay SEED");
  return ran > 0 && failures === 0;
}

// Most of the time would go into the stack traces of simulated failures.
if (!values.replay) Error.stackTraceLimit = 0;
const passed = await (values.replay ? replay(numberOf("replay")) : soak(numberOf("from"), numberOf("seeds")));
process.exitCode = passed ? 0 : 1;
