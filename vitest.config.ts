import { defineConfig } from "vitest/config";

const env = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  ROLLCALL_NO_REGISTRY: "1",
};

/** Suites that start servers or keep a core busy. Their files run one at a time. */
const serial = [
  "simulation",
  "live",
  "contract",
  "conformance",
  "faults",
  "aws",
  "gate",
  "registry",
  "browser",
  "package",
];

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], env, testTimeout: 60_000 } },
      ...serial.map((name, index) => ({
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          env,
          fileParallelism: false,
          sequence: { groupOrder: index + 1 },
          testTimeout: 300_000,
          hookTimeout: 900_000,
          expect: { poll: { timeout: 60_000, interval: 100 } },
        },
      })),
    ],
  },
});
