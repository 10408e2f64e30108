import { UserError } from "../core/errors.ts";
import { grantsOf } from "../core/grants.ts";
import { FURTHER_PART } from "../core/judged.ts";
import { unknownWord } from "../core/names.ts";
import { declarationsOf, type Part, type Reconciler, type System } from "../core/system.ts";

/** Which parts run, and which of those may change the cluster. */
export interface Selection {
  readonly parts: ReadonlySet<string>;
  readonly write: ReadonlySet<string>;
}

export interface Choice {
  /** Default: every part. */
  readonly only?: readonly string[] | undefined;
  /** `true` stands for every running part that writes, and whose writes can be undone. Default: none. */
  readonly write?: readonly string[] | boolean | undefined;
}

export function select(systems: readonly System[], { only, write = false }: Choice = {}): Selection {
  const all = systems.flatMap((system) => system.parts);
  const names = all.map((part) => part.name);
  const named = typeof write === "boolean" ? [] : write;
  const unknown = [...(only ?? []), ...named].find((name) => !names.includes(name));
  if (unknown !== undefined) throw unknownWord("part", unknown, names);

  const parts = new Set(only ? [...only, ...names.filter((name) => name === FURTHER_PART)] : names);
  const idle = named.find((name) => !parts.has(name));
  if (idle) throw new UserError(`Part ${idle} is told to write but not to run. Add it to the parts that run (--only).`);
  const writers = all.filter((part) => grantsOf(part, "write").length > 0);
  const reversible = writers.filter((part) => !part.irreversible && parts.has(part.name)).map((part) => part.name);
  return { parts, write: new Set(write === true ? reversible : named) };
}

export function selectedParts(system: System, selection: Selection): Part[] {
  return system.parts.filter((part) => selection.parts.has(part.name));
}

export function reconcilersOf(parts: readonly Part[]): Reconciler[] {
  return declarationsOf(parts).flatMap(({ reconciler }) => reconciler ?? []);
}

/** Says plainly what will be changed. */
export function describeSelection({ parts, write }: Selection): string {
  if (write.size === 0) return "observing only; nothing in the cluster will be changed. Add --write to change it.";
  const observed = [...parts].filter((part) => !write.has(part));
  return `writing ${[...write].join(", ")}${observed.length > 0 ? `; only observing ${observed.join(", ")}` : ""}.`;
}
