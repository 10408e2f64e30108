// Finds out what the names in `--kinds` mean on this cluster. A kind's CRD may be installed at any time.
import { messageOf } from "../../core/errors.ts";
import { kindsSpelled } from "../../core/names.ts";
import { chooseKind } from "../../core/naming.ts";
import { groupKindOf, type Kind, sameKind } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import type { Cluster } from "../ports.ts";

export class FurtherKinds {
  /** With the kinds that have been found so far. */
  system: System;
  /** A line for each name that is not followed. */
  problems: readonly string[] = [];
  /** By spelling. A name keeps its meaning, even if a namesake is installed later. */
  readonly #found = new Map<string, Kind>();

  constructor(
    private readonly declared: System,
    private readonly cluster: Cluster,
  ) {
    this.system = declared;
  }

  /** Some names have not been found yet. */
  get isOpen(): boolean {
    return this.declared.further?.spellings.some((spelling) => !this.#found.has(spelling)) ?? false;
  }

  /** Resolves to whether a further kind has been found. Once all have been, the server is no longer asked. */
  async refresh(): Promise<boolean> {
    const { further } = this.declared;
    const open = further?.spellings.filter((spelling) => !this.#found.has(spelling)) ?? [];
    if (!further || open.length === 0) return false;
    const present = (await this.cluster.kinds?.()) ?? [];
    const problems = open.flatMap((spelling) => {
      try {
        const kind = chooseKind(spelling, present, further.declared);
        if (present.some((other) => sameKind(other, kind))) this.#found.set(spelling, kind);
      } catch (error) {
        if (kindsSpelled(spelling, present).length > 0) return messageOf(error);
      }
      return this.#found.has(spelling)
        ? []
        : `There is no kind "${spelling}" on this cluster. It is followed once its CRD is installed; no restart is needed.`;
    });
    const written = [...this.#found].filter(([, kind]) =>
      further.declared.written.some((other) => sameKind(other, kind)),
    );
    this.problems = [
      ...problems,
      ...written.map(([spelling]) => `--kinds adds nothing for ${spelling}, which its own part follows.`),
    ];
    if (!open.some((spelling) => this.#found.has(spelling))) return false;
    this.system = further.with([
      ...new Map([...this.#found.values()].map((kind) => [groupKindOf(kind), kind])).values(),
    ]);
    return true;
  }
}
