// test/fixtures/release-* holds a scan of a table and a history export, as each release wrote them. Users have such
// data, so those files never change: a release with a new format adds a folder.
import { readdirSync, readFileSync } from "node:fs";
import { PutItemCommand } from "@aws-sdk/client-dynamodb";
import { describe, expect, onTestFinished, test } from "vitest";
import { createDynamoStore } from "../../../../lib/adapters/aws/dynamo-store.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { loadState } from "../../../../lib/engine/state/state.ts";
import { readLease } from "../../../../lib/engine/watcher/lease.ts";
import { controlPlaneVersion } from "../../../../lib/systems/hypershift/index.ts";
import { startDynalite } from "../../../support/dynalite.ts";
import { archivedClusters, importClusters } from "../../../support/history.ts";
import { controlPlane, release } from "../../../support/hypershift.ts";
import { passesOf } from "../../../support/passes.ts";

const fixtures = new URL("../../../fixtures/", import.meta.url);

describe.each(readdirSync(fixtures).filter((name) => name.startsWith("release-")))("%s", (folder) => {
  const read = (file) => JSON.parse(readFileSync(new URL(`${folder}/${file}`, fixtures), "utf8"));
  const exported = read("history.json");

  async function openTable() {
    const { client, table, stop } = await startDynalite();
    onTestFinished(stop);
    for (const Item of read("table.json").Items) await client.send(new PutItemCommand({ TableName: table, Item }));
    return createDynamoStore({ client, table, clusterName: "prod" });
  }

  test("its table opens, and its entries are found under the same keys", async () => {
    const store = await openTable();
    expect(await archivedClusters(store)).toEqual(exported.clusters);
    expect(await importClusters(store, exported.clusters)).toBe(0);
    expect((await readLease(store)).holder).toBe("watcher-1");
    const partition = "state/control-plane-version/HostedControlPlane clusters-dune/dune";
    expect((await loadState(store, partition)).state.wrote).toBeDefined();
  });

  test("its table gives a restored cluster its history back", async () => {
    const world = passesOf(controlPlaneVersion({}), await openTable());
    world.apply(controlPlane("dune", release("4.21.0").image));
    await world.pass("2027-01-01T00:00:00Z");
    expect(world.find("HostedControlPlane").status.controlPlaneVersion.history).toEqual(exported.clusters[0].history);
  });

  test("its export imports", async () => {
    const store = new MemoryStore();
    expect(await importClusters(store, exported.clusters)).toBe(4);
    expect(await archivedClusters(store)).toEqual(exported.clusters);
  });
});
