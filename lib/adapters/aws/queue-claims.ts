// A table may hold several clusters, but a queue serves one. So whoever uses
// a queue notes its cluster in the table, and another cluster's processes keep away while that note is fresh.
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import * as z from "zod";
import { UserError } from "../../core/errors.ts";
import type { Clock, Store } from "../../engine/ports.ts";
import { clientConfig } from "./client-config.ts";
import { createDynamoStore } from "./dynamo-store.ts";

const PARTITION = "queue-claims";
const CHECK_MS = 60_000;
const RENEW_AFTER_MS = 90_000;
/** Several renewals may fail before a queue counts as free. */
const CLAIM_MS = 5 * 60_000;

const claimSchema = z.object({ clusterName: z.string(), renewedAt: z.number() });

class QueueTaken extends UserError {}

export interface Claimant {
  /** The part of the table that all its clusters share. */
  readonly shared: Store;
  readonly clock: Clock;
  readonly clusterName: string;
  /** By name. */
  readonly queues: readonly string[];
  /** For a stack, whose functions take from its queues whatever the table says. */
  readonly overrides?: boolean;
}

/** No cluster has the empty name. */
export function sharedStore(table: string): Store {
  return createDynamoStore({ client: new DynamoDBClient(clientConfig()), table, clusterName: "" });
}

/** @throws QueueTaken. */
export async function claimQueues(claimant: Claimant): Promise<void> {
  const { shared, clock, clusterName, queues, overrides } = claimant;
  const items = await shared.query(PARTITION);
  // All are checked before any is written, so that a refused process claims nothing.
  const due = queues.flatMap((id) => {
    const item = items.find((stored) => stored.id === id);
    const claim = claimSchema.safeParse(item?.value).data;
    const ageMs = claim ? clock.now() - claim.renewedAt : Infinity;
    if (claim?.clusterName === clusterName && ageMs < RENEW_AFTER_MS) return [];
    if (claim?.clusterName === clusterName || ageMs >= CLAIM_MS || overrides) return [{ id, item }];
    throw new QueueTaken(
      `SQS queue ${id} serves cluster ${claim?.clusterName}, not ${clusterName}. Give each cluster its own queues with --queue-prefix, or wait until the other has been stopped for ${CLAIM_MS / 60_000} minutes.`,
    );
  });
  for (const { id, item } of due) {
    const claim = { clusterName, renewedAt: clock.now() };
    const saved = await shared.put({ partition: PARTITION, id }, claim, { expect: item?.revision ?? null });
    if (!saved) return claimQueues(claimant);
  }
}

/** Renews the claims until the signal fires. Outages are waited out, so it rejects only with QueueTaken. */
export async function keepClaims(claimant: Claimant, signal: AbortSignal): Promise<void> {
  const { clock } = claimant;
  for (await clock.sleep(CHECK_MS, signal); !signal.aborted; await clock.sleep(CHECK_MS, signal)) {
    await claimQueues(claimant).catch((error) => {
      if (error instanceof QueueTaken) throw error;
    });
  }
}
