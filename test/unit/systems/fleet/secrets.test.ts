import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { hideInMessage } from "../../../../lib/core/secret-values.ts";
import { withoutSecrets } from "../../../../lib/systems/fleet/secrets.ts";
import { runCli, tempFile } from "../../../support/cli.ts";
import { list } from "../../../support/estate.ts";
import { computed, diffOf, statusOf } from "../../../support/inspect.ts";
import { names } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";
import { pipeline } from "./pipeline.ts";
import { fleet, NOW_MS } from "./support.ts";

const VALUE = "aHVudGVyMg";
const patch = JSON.stringify({ data: { password: VALUE, old: null } });
const shown = '{"data":{"password":"(hidden)","old":null}}';
const drift = (text) => `secret.v1 shop/db modified ${text}`;
const escaped = (text) => JSON.stringify(text).slice(1, -1);
const other = 'configmap.v1 shop/web modified {"data":{"theme":"dark"}}';

test.each([
  ["a whole patch", `${other}; ${drift(patch)}; ${other}`, `${other}; ${drift(shown)}; ${other}`],
  ["an escaped one", `"${escaped(drift(patch))}" again`, `"${drift(shown)}" again`],
  ["a cut one", drift(patch.slice(0, 26)), drift("(hidden) keys: data, password")],
  ["one that is no JSON", drift(`password: ${VALUE}`), drift("(hidden)")],
  [
    "a JSON Patch",
    drift(`[{"op":"add","path":"/data/key","value":"${VALUE}"}]`),
    drift('[{"op":"add","path":"/data/key","value":"(hidden)"}]'),
  ],
  [
    "Helm's error",
    `cannot patch "db" with kind Secret: Invalid value: "${escaped(patch)}": illegal base64`,
    `cannot patch "db" with kind Secret: Invalid value: "${shown}": illegal base64`,
  ],
  [
    "an object before its kind",
    `bad {"data":{"key":"${VALUE}"},"kind":"Secret"}`,
    'bad {"data":{"key":"(hidden)"},"kind":"(hidden)"}',
  ],
  ["Go's print of a map", `Secret "db" is invalid: map[data:map[key:${VALUE}]]`, 'Secret "db" is invalid: (hidden)'],
  [
    "no values",
    'secrets "db" not found; secret.v1 shop/db missing',
    'secrets "db" not found; secret.v1 shop/db missing',
  ],
  [
    "another kind",
    'sealedsecret.bitnami.com a/b modified {"spec":1}',
    'sealedsecret.bitnami.com a/b modified {"spec":1}',
  ],
])("a message with %s", (_, message, expected) => {
  expect(hideInMessage(message)).toBe(expected);
  expect(hideInMessage(expected)).toBe(expected);
});

test("no value shows, however it is written, escaped and cut, and whatever stands around it", () => {
  const noise = fc.string({ unit: fc.constantFrom(...'"\\{}[]:,; a', " modified ", "x.v1 y modified "), maxLength: 6 });
  const value = fc
    .tuple(noise, noise, fc.boolean())
    .map(([a, b, nested]) => (nested ? JSON.stringify({ [VALUE]: a }) : a + VALUE + b));
  const leaks = fc.property(value, value, fc.nat(3), fc.nat(200), fc.nat(other.length), (a, b, depth, end, lead) => {
    const secret = JSON.stringify({ metadata: { annotations: { copy: a } }, data: { key: b } });
    let message = `${other.slice(0, lead)}; ${drift(secret.slice(0, end))}; ${drift(secret)}`;
    for (let level = 0; level < depth; level++) message = escaped(message);
    const item = { kind: "Secret", patch: secret.slice(0, end) };
    expect(JSON.stringify(withoutSecrets({ message, item }))).not.toContain(VALUE);
  });
  fc.assert(leaks, { seed: 14, numRuns: 3000 });
});

test("a patch of Fleet v0.10, below its resource, is hidden too", () => {
  expect(withoutSecrets({ kind: "Secret", perClusterState: [{ patch }] }).perClusterState).toEqual([{ patch: shown }]);
});

const drifted = (text) => ({
  status: {
    nonModified: false,
    modifiedStatus: [{ apiVersion: "v1", kind: "Secret", namespace: "shop", name: "db", patch: text }],
  },
});
const hub = (clusters) =>
  fleet
    .all(clusters, 1)
    .map((object) => (object.kind === "BundleDeployment" ? edited(object, drifted(patch)) : object));

test("status and diff name the key and not the value", async () => {
  for (const output of [await statusOf(hub(2), { at: NOW_MS }), await diffOf(hub(2))]) {
    expect(JSON.stringify(output)).toContain("password");
    expect(JSON.stringify(output)).not.toContain(VALUE);
  }
});

test("invoke shows a patch with the key and not the value", async () => {
  const file = tempFile("hub.json", JSON.stringify(list(hub(1))));
  const { stdout } = await runCli(["invoke", "fleet-status", "bundle/b0", "-f", file, "-o", "json"]);
  expect(stdout).toContain("password");
  expect(stdout).not.toContain(VALUE);
});

test("the written status has Fleet's text, at the price of a few reads, and neither store nor log has the value", async () => {
  const put = vi.spyOn(MemoryStore.prototype, "put");
  const { change, wake, stored, reports } = await pipeline(hub(60));
  const parents = [fleet.bundle("b0"), fleet.gitRepo(), fleet.group()];
  await change(fleet.deployment("b0", "c0"), drifted(patch.replace("old", "older")));
  await change(fleet.cluster("c0"));
  await change(parents[0]);
  for (const parent of parents) {
    const { reads } = await wake(parent);
    expect(reads.filter((read) => !read.startsWith("get"))).toEqual([]);
    expect(reads.length).toBeLessThanOrEqual(12);
  }
  const objects = await Promise.all(
    [...parents, ...names("c", 60).flatMap((name) => [fleet.cluster(name), fleet.deployment("b0", name)])].map(stored),
  );
  expect(await computed(objects)).toEqual(objects);
  for (const object of objects) expect(JSON.stringify(object.status)).toContain(VALUE);
  expect(JSON.stringify(put.mock.calls)).toContain("password");
  expect(JSON.stringify([put.mock.calls, reports])).not.toContain(VALUE);
  put.mockRestore();
});
