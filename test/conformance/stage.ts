// Puts a case's objects on a real server, which assigns their uids, generations and deletion times itself.
import { setTimeout as sleep } from "node:timers/promises";
import { sortBy } from "../../lib/core/values.ts";
import { keyOf, rewrite } from "../support/oracle.ts";
import type { Json, Target, TestSandbox } from "../support/sandbox.ts";
import type { Step } from "./shared.ts";

export class Stage {
  /** The uid that the server gave in place of each of the case's. */
  readonly uids = new Map<string, string>();
  /** Each object's generation, as the case has it. */
  readonly #generations = new Map<string, number>();

  constructor(private readonly sandbox: TestSandbox) {}

  async play(step: Step) {
    const applied = step.apply ?? [];
    for (const object of applied.filter(({ kind }) => kind !== "Work")) await this.#apply(object);
    // Works are told apart by age, which the server counts in whole seconds.
    const works = applied.filter(({ kind }) => kind === "Work");
    for (const work of sortBy(works, ({ metadata }) => metadata.creationTimestamp)) {
      await sleep(1000);
      await this.#apply(work);
    }
    for (const { merge, ...target } of step.patch ?? []) await this.#patch(target, merge);
    for (const target of step.delete ?? []) await this.sandbox.delete(target);
  }

  async #apply({ status, ...object }: Json) {
    const stored = await this.sandbox.apply(object);
    this.uids.set(object.metadata.uid, stored.metadata.uid);
    await this.#finish(stored, object.metadata, status ?? (stored.status && {}));
  }

  async #patch(target: Target, { status, metadata: given = {}, ...rest }: Json) {
    const { generation, deletionTimestamp, ...metadata } = given;
    await this.#finish(await this.sandbox.patch(target, { ...rest, metadata }), given, status, "merge");
  }

  async #finish(stored: Json, { generation, deletionTimestamp }: Json, status: Json, how?: "merge") {
    if (generation) this.#generations.set(keyOf(stored), generation);
    const wanted = this.#generations.get(keyOf(stored)) ?? 1;
    // Other objects quote a control plane's generation, so the server's is raised to the case's.
    while (stored.kind === "HostedControlPlane" && stored.metadata.generation < wanted) {
      stored = await this.sandbox.patch(stored, { spec: { nodeSelector: { edit: `${stored.metadata.generation}` } } });
    }
    if (status !== undefined) {
      // A binding's conditions stay as far behind its generation as the case has them.
      const lead = stored.kind.endsWith("ResourceBinding") ? stored.metadata.generation - wanted : 0;
      const shifted = rewrite(status, (key, value) =>
        key === "observedGeneration" && value ? Math.max(0, value + lead) : value,
      );
      if (how === "merge") await this.sandbox.patch(stored, { status: shifted });
      else await this.sandbox.apply({ ...stored, status: shifted });
    }
    if (deletionTimestamp) await this.sandbox.delete(stored, { keepFinalizers: true });
  }
}
