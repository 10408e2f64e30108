import { defineConfig } from "vitest/config";

const env = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  ROLLCALL_NO_REGISTRY: "1",
};

/** Suites that start servers or keep a core busy, by how many of their files run at once. */
const suites = {
  simulation: 2,
  live: 3,
  contract: 3,
  conformance: 1,
  faults: 2,
  aws: 1,
  gate: 1,
  registry: 1,
  browser: 1,
  package: 1,
  upgrade: 1,
  alerts: 1,
  chart: 1,
  takeover: 2,
  kubectl: 1,
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/unit/**/*.test.ts"],
          env,
          maxWorkers: 2,
          sequence: { groupOrder: 2 },
          testTimeout: 60_000,
        },
      },
      ...Object.entries(suites).map(([name, maxWorkers]) => ({
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          env,
          maxWorkers,
          sequence: { groupOrder: maxWorkers },
          testTimeout: 300_000,
          hookTimeout: 900_000,
          expect: { poll: { timeout: 60_000, interval: 100 } },
        },
      })),
    ],
  },
});
