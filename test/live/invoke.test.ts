import { expect, test } from "vitest";
import { runCli, tempFile } from "../support/cli.ts";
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
