import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NoStore } from "../../../lib/adapters/disk/errors.ts";
import { openStore, openStoreOrEmpty } from "../../../lib/cli/wiring/store.ts";
import { runCli, tempFolder } from "../../support/cli.ts";

const key = { partition: "archive/a", id: "1" };
const kubeconfig = join(tempFolder(), "absent");

async function folderOf(...hubs: string[]) {
  const state = tempFolder();
  for (const clusterName of hubs) {
    const { store, close } = await openStore({ state, clusterName }, "write");
    for (const id of ["1", "2", "3"]) await store.put({ ...key, id }, `${clusterName} ${id}`);
    await close();
  }
  return state;
}

test("a store that does not exist is an error for an export, and is not made", async () => {
  const state = join(tempFolder(), "typo");

  const result = await runCli(["history", "export", "--state", state, "--cluster-name", "prod"]);

  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(`no store in ${state}`) });
  expect((await openStoreOrEmpty({ state, kubeconfig })).missing).toBeInstanceOf(NoStore);
  expect(existsSync(state)).toBe(false);
});

test("one that holds only other hubs names them, and says how to choose", async () => {
  const state = await folderOf("https://old:6443", "lab");
  const named = /holds https:\/\/old:6443, lab\./;

  await expect(openStore({ state, clusterName: "https://new:6443" }, "read")).rejects.toMatchObject({
    hubs: ["https://old:6443", "lab"],
    message: expect.stringMatching(`${named.source} Choose with --cluster-name`),
  });
  await expect(openStore({ state, kubeconfig, filename: ["dump.json"] }, "read")).rejects.toThrow(named);
});

test("for files, its only hub needs neither a name nor a kubeconfig", async () => {
  const flags = { state: await folderOf("prod"), kubeconfig };

  const { store, close } = await openStore({ ...flags, filename: ["dump.json"] }, "read");

  expect((await store.get(key).finally(close)).value).toBe("prod 1");
  await expect(openStore(flags, "read")).rejects.toThrow(/absent.*--cluster-name: .* holds prod\./);
});

test("verify finds a changed value, and salvage saves the rest and names the gap", async () => {
  const [state, saved] = [await folderOf("prod"), join(tempFolder(), "saved")];
  const file = join(state, "store/rollcall.db");
  writeFileSync(file, readFileSync(file, "latin1").replaceAll("prod 2", "prod 7"), "latin1");

  const refused = await runCli(["state", "verify", "--state", state]);
  const salvaged = await runCli(["state", "salvage", saved, "--state", state]);
  const again = await runCli(["state", "salvage", saved, "--state", state]);
  const verified = await runCli(["state", "verify", "--state", saved, "-o", "json"]);

  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(`${file} is damaged.*state salvage`) });
  expect(salvaged.code).toBe(1);
  expect(salvaged.stdout).toMatch(/after {2}prod: archive\/a: 1\n {2}before prod: archive\/a: 3\nSaved 2 items/);
  expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining("holds a store already") });
  expect(JSON.parse(verified.stdout)).toEqual({ folder: saved, items: 2, hubs: ["prod"] });
});
