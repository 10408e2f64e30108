// The runtime on Lambda.
import { readFileSync } from "node:fs";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { clientConfig } from "../adapters/aws/client-config.ts";
import { createDynamoStore } from "../adapters/aws/dynamo-store.ts";
import { senderName } from "../adapters/aws/sender.ts";
import { createRegistry, registrySettings } from "../adapters/registry/index.ts";
import { systemClock } from "../engine/clock.ts";
import { type Environment, readEnvironment } from "./environment.ts";
import type { Runtime } from "./handler.ts";
import { lazyCluster, signIn } from "./sign-in.ts";
import { createTelemetry } from "./telemetry.ts";

export function deployedRuntime(environment: Environment = readEnvironment()): Runtime {
  const { ROLLCALL_TABLE: table, ROLLCALL_CLUSTER: clusterName, ROLLCALL_RELEASES: releases } = environment;
  const store = createDynamoStore({ client: new DynamoDBClient(clientConfig()), table, clusterName });
  const registry = registrySettings(process.env);
  const silentMinutes = environment.ROLLCALL_SILENT_AFTER_MINUTES;
  return {
    ...createTelemetry(table),
    cluster: lazyCluster(() => signIn(environment)),
    store,
    clock: systemClock,
    sender: senderName(table, clusterName),
    recordsEvents: environment.ROLLCALL_RECORD_EVENTS,
    journal: { hub: clusterName, silentAfterMs: silentMinutes && silentMinutes * 60_000 },
    choice: { only: environment.ROLLCALL_ONLY, write: environment.ROLLCALL_WRITE },
    services: {
      kinds: environment.ROLLCALL_KINDS,
      // The file was checked when it was packaged.
      releases: releases ? JSON.parse(readFileSync(releases, "utf8")) : undefined,
      registry: registry && createRegistry({ ...registry, store }),
    },
  };
}
