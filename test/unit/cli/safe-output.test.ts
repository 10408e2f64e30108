import { load } from "js-yaml";
import { expect, onTestFinished, test, vi } from "vitest";
import { createJsonLog } from "../../../lib/lambda/telemetry.ts";
import { runCli, tempFile } from "../../support/cli.ts";

const CONTROLS = "a\u009b\u202e\u061c\u200f\u007f\u{e0041}b";
const RAW = /[^\n -~]/;

const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, data: { password: "aHVudGVyMg==" } };
const holder = (name: string, rest: object) => ({
  apiVersion: "a.example/v1",
  kind: "Holder",
  metadata: { name },
  ...rest,
});
const compute = async (objects: object[], ...flags: string[]) =>
  (await runCli(["compute", "-f", tempFile("dump.json", JSON.stringify(objects)), ...flags])).stdout;

test("compute leaves out the values of Secrets wherever they are, unless asked", async () => {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(secret) };
  const objects = [
    { ...secret, metadata: { name: "db", annotations }, stringData: { token: "aHVudGVyMg==" } },
    holder("snapshot", { spec: { selectedResources: [secret] } }),
    holder("envelope", { data: { "db.yaml": "kind: Secret\ndata: {a: aHVudGVyMg==}", other: "stays" } }),
    holder("drifts", {
      status: {
        modifiedStatus: [{ kind: "Secret", patch: JSON.stringify({ data: secret.data }) }],
        conditions: [{ message: `secret.v1 shop/db modified ${JSON.stringify({ data: secret.data })}` }],
        driftedPlacements: [{ kind: "Secret", observedDrifts: [{ path: "/data/a", valueInHub: "aHVudGVyMg==" }] }],
        work: { identifier: { kind: "Secret" }, diffs: [{ path: "/data/a", valueInMember: "aHVudGVyMg==" }] },
      },
    }),
  ];
  const [plain, asked] = await Promise.all([compute(objects), compute(objects, "--show-secrets")]);
  expect(plain).not.toContain("aHVudGVy");
  expect(plain).toMatch(/password: \(hidden\).*other: stays/s);
  expect(load(asked).items).toEqual(objects);
});

test.each(["yaml", "json"])("compute's %s spells out controls, and keeps the value", async (format) => {
  const objects = [holder("a", { data: { [CONTROLS]: CONTROLS } }), holder("b", {})];
  const text = await compute(objects, "-o", format);
  expect(text).not.toMatch(RAW);
  expect(load(text).items).toEqual(objects);
});

test("so does the JSON log", () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  createJsonLog("rollcall").report({ level: "info", event: "failed", message: CONTROLS, object: CONTROLS });
  const line = write.mock.calls.map(([text]) => text).join("");
  expect(line).not.toMatch(RAW);
  expect(JSON.parse(line).object).toMatch(/^a\\u009b\\u202e/);
});
