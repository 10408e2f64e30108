import { expect, test } from "vitest";
import { describeSelection, select } from "../../../lib/engine/selection.ts";
import { createSystems } from "../../../lib/systems/index.ts";

test("a bare --write does not claim to write a part that only judges", () => {
  const selection = select(createSystems(), { only: ["bundle", "envelope-repair", "argo-cd"], write: true });

  expect(describeSelection(selection)).toBe("writing bundle; only observing envelope-repair, argo-cd.");
});
