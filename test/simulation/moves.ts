import type { Dice } from "./dice.ts";
import type { Installation } from "./installation.ts";
import type { Network } from "./network.ts";
import type { World } from "./world.ts";

export interface Stage {
  readonly world: World;
  readonly cluster: World["cluster"];
  readonly dice: Dice;
}

/** By name: how often it is drawn, and what it does. A move that finds nothing to act on does nothing. */
export type Moves<On = Stage> = Record<string, readonly [weight: number, move: (on: On) => unknown]>;

/** What users and other controllers do to one system's objects. */
export interface History {
  readonly systems: readonly string[];
  begin(on: Stage): void;
  readonly moves: Moves;
  /** Mends what would keep a target failing for ever. */
  end?(on: Stage): void;
}

export interface Machinery extends Stage {
  readonly network: Network;
  readonly installation: Installation;
}
