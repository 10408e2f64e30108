import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runCli, tempFile, tempFolder } from "../support/cli.ts";
import { samples } from "../support/samples.ts";

test.each(["text", "json"])(
  "invoke prints a plan as %s, with the cluster's control characters spelled out",
  async (format) => {
    const objects = JSON.stringify({ apiVersion: "v1", kind: "List", items: samples("fleet-status") });
    const file = tempFile("objects.json", objects.replace("Available", "\u009b2J\u202eAvailable"));

    const { code, stdout } = await runCli(["invoke", "fleet-status", "bundle/apps-web", "-f", file, "-o", format]);

    expect(code).toBe(0);
    expect(stdout).toMatch(/2J.+Available: 0\/1/);
    expect(stdout).not.toMatch(/[\u009b\u202e]/);
  },
);

const sampleEvent = (name: string) => JSON.parse(readFileSync(`functions/${name}/event.json`, "utf8"));

test("it plans on a machine without a state folder, at the time that it is given", async () => {
  const args = [
    "invoke",
    "fleet-status",
    "--sample",
    "--state",
    `${tempFolder()}/none`,
    "--now",
    "2031-01-02T03:04:05Z",
  ];
  expect(await runCli(args)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/would patch Bundle.*2031-01-02/s),
  });
});

test("it replays what SQS's command line prints, a recording and a function's log", async () => {
  const { Records } = sampleEvent("fleet-status");
  const lines = [
    { system: "rollout-gate", ...sampleEvent("rollout-gate") },
    { level: "INFO", system: "fleet-status", message: "another line" },
    ...Records.map((record) => ({ system: "fleet-status", Records: [record] })),
  ].map((line) => JSON.stringify(line));
  const forms = [
    JSON.stringify({ Messages: Records.map(({ messageId, body }) => ({ MessageId: messageId, Body: body })) }),
    lines.join("\n"),
    JSON.stringify({ events: ["START RequestId: 1", ...lines].map((message) => ({ message })) }),
  ];
  for (const form of forms) {
    const args = ["--event", tempFile("event.json", form), "-f", "functions/fleet-status/objects.yaml", "-o", "json"];
    const { code, stdout } = await runCli(["invoke", "fleet-status", ...args]);
    expect([code, JSON.parse(stdout).outcomes.map(({ target }) => target.kind)]).toEqual([0, ["Bundle", "GitRepo"]]);
  }
});
