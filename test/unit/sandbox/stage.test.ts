import { expect, test, vi } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { gitRepo } from "../../../lib/sandbox/demo/shop.ts";
import { Stage } from "../../../lib/sandbox/demo/stage.ts";
import { GIT_REPO } from "../../../lib/systems/fleet/kinds.ts";

test("a scene deletes an object that is written between its read and its delete", async () => {
  const cluster = new MemoryCluster();
  const stage = new Stage(cluster, () => {});
  await stage.create(gitRepo);
  vi.spyOn(cluster, "delete").mockImplementationOnce(async (kind, object) => {
    await stage.setStatus(gitRepo, { commit: "later" });
    return cluster.delete(kind, object);
  });

  await stage.delete(gitRepo);

  expect(await cluster.get(GIT_REPO, gitRepo.metadata)).toBeUndefined();
});
