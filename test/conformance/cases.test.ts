import { afterAll, describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import { crdFiles, useSandbox } from "../support/sandbox.ts";
import { replay, Subject } from "./replay.ts";
import { type Case, readCases } from "./shared.ts";

/** Cases that a server cannot hold, with the words in which it refuses them. `compute` still runs them. */
const refused: Record<string, RegExp> = {
  "prune-oversized-history": /422 .*at most 100 items/,
  "legacy-state-spellings": /422 .*spec.state: Unsupported value/,
};

/** Cases that need a clock of their own. `compute` still runs them. */
const leftOut: Record<string, string> = {
  "timed-wait-boundary": "it waits an hour and a half, to the second",
  "stuck-and-recovers": "it waits five minutes, to the second",
};

const flags = {
  fleet: ["--write"],
  hypershift: ["--write"],
  kubefleet: ["--write=update-run,placement-status,envelope-repair"],
};

const sandbox = useSandbox({ crds: crdFiles("fleet", "hypershift", "kubefleet") });

describe.each(Object.entries(flags))("%s", (system, args) => {
  const subject = new Subject(sandbox, args);
  afterAll(() => subject.stop());

  for (const item of readCases(system)) {
    const { name } = item;
    if (name in leftOut) test.skip(`${name} is left out: ${leftOut[name]}`);
    else if (name in refused) {
      test(`${name} is refused by the CRD`, () =>
        expect(replay(sandbox, subject, item)).rejects.toThrow(refused[name]));
    } else {
      test(name, async () => {
        onTestFailed(() => console.error(subject.log.slice(-3000)));

        expect(await replay(sandbox, subject, item)).toBeGreaterThan(0);
      });
    }
  }

  test("the replay fails when the program only observes", async () => {
    await subject.stop();
    const observer = new Subject(sandbox, []);
    onTestFinished(() => observer.stop());

    await expect(replay(sandbox, observer, readCases(system)[0] as Case, 3000)).rejects.toThrow(/step at/);
  });
});
