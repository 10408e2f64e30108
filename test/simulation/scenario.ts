// A scenario is plain data, drawn from a seed. Running it twice gives the same run, event for event.
import { Dice } from "./dice.ts";
import { FAULTS, RESTORES } from "./faults.ts";
import { HISTORIES, type HistoryName } from "./histories/index.ts";
import type { Machinery, Moves } from "./moves.ts";

interface Step {
  readonly move: string;
  readonly seed: number;
  /** The time that passes afterwards. */
  readonly thenMs: number;
}

export interface Scenario {
  readonly seed: number;
  readonly histories: readonly HistoryName[];
  /** As `rollcall run`, instead of watchers and workers around a queue. */
  readonly local: boolean;
  readonly observing: boolean;
  /** Off for most, since it would heal the very slips that are looked for. */
  readonly resync: boolean;
  readonly maxLatencyMs: number;
  readonly steps: readonly Step[];
}

const PAUSES_MS = [1, 30, 30, 300, 300, 2_000, 2_000, 12_000];

export function editsOf(histories: readonly HistoryName[]): Moves<Machinery> {
  return Object.assign({}, ...histories.map((name) => HISTORIES[name].moves));
}

export function scenarioOf(seed: number): Scenario {
  const dice = new Dice(seed);
  const names = Object.keys(HISTORIES) as HistoryName[];
  const histories = dice.chance(0.02) ? names : [dice.pick<HistoryName>(["fleet", ...names])];
  const resync = dice.chance(0.15);
  // A few kinds of move at a time go deeper than all at once, where one covers the tracks of another.
  const someOf = (moves: Moves<Machinery>, ...shares: number[]) => {
    const share = dice.pick(shares);
    const some = Object.entries(moves).filter(() => dice.chance(share));
    return some.length > 0 ? some : Object.entries(moves);
  };
  const faults = [...someOf(FAULTS, 0.1, 0.2, 0.5), ...(resync && dice.chance(0.7) ? Object.entries(RESTORES) : [])];
  const edits = someOf(editsOf(histories), 0.3, 0.6, 1);
  const faultShare = dice.pick([0.15, 0.3, 0.5]);
  const stepFrom = (moves: typeof edits, thenMs = dice.below(dice.pick(PAUSES_MS))): Step => ({
    move: dice.weighted(moves, ([, [weight]]) => weight)[0],
    seed: dice.below(2 ** 31),
    thenMs,
  });
  const length = dice.below(dice.pick([4, 15, 50]));
  const steps = Array.from({ length }, () => stepFrom(dice.chance(faultShare) ? faults : edits));
  // A later edit often heals a slip, so the last ones meet fresh faults.
  steps.push(stepFrom(faults), stepFrom(faults), stepFrom(edits), stepFrom(edits, 2_000));
  const [local, observing] = [dice.chance(0.15), dice.chance(0.02)];
  return { seed, histories, local, observing, resync, maxLatencyMs: dice.pick([3, 20, 100]), steps };
}

/** Drops ever shorter runs of steps, for as long as the scenario still fails. */
export async function shrink(scenario: Scenario, fails: (smaller: Scenario) => Promise<boolean>): Promise<Scenario> {
  let { steps } = scenario;
  for (let length = Math.ceil(steps.length / 2); length > 0; ) {
    const before = steps.length;
    for (let start = steps.length - length; start > -length; start -= length) {
      const fewer = steps.filter((_, index) => index < start || index >= start + length);
      if (fewer.length < steps.length && (await fails({ ...scenario, steps: fewer }))) steps = fewer;
    }
    if (length > 1 || steps.length === before) length = Math.floor(length / 2);
  }
  return { ...scenario, steps };
}
