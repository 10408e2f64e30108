import { setMaxListeners } from "node:events";
import { SQSClient } from "@aws-sdk/client-sqs";
import type { Context } from "aws-lambda";
import * as z from "zod";
import { stackAlertSinks } from "../adapters/alerts/stack-sinks.ts";
import { clientConfig } from "../adapters/aws/client-config.ts";
import { queueName } from "../adapters/aws/names.ts";
import { claimQueues, sharedStore } from "../adapters/aws/queue-claims.ts";
import { createSqsQueue } from "../adapters/aws/sqs-queue.ts";
import { stackSink } from "../adapters/notify/stack-sink.ts";
import type { System } from "../core/system.ts";
import { DEFAULT_RESYNC_MS } from "../engine/clock.ts";
import type { IncidentSettings } from "../engine/incidents/tracker.ts";
import { readCensus } from "../engine/journal/roll.ts";
import type { Reporter } from "../engine/ports.ts";
import { select } from "../engine/selection.ts";
import { reportHolds } from "../engine/takeover/schedule.ts";
import { LEASE_MS, readLease } from "../engine/watcher/lease.ts";
import { runWatcher } from "../engine/watcher/watcher.ts";
import type { Services } from "../systems/index.ts";
import { deployedRuntime } from "./deployed.ts";
import { type Environment, readEnvironment } from "./environment.ts";
import { defineHandler, type Handler, type WatcherRuntime } from "./handler.ts";
import { withDeployedRules } from "./rules.ts";
import { shiftAt } from "./shift.ts";

/** Time to send what is held and save the cursors. */
const HANDOVER_MS = 30_000;
const HOLDER_PREFIX = "lambda/";

/** A scheduled event. `detail.seconds` cuts short a run that is started by hand. */
const eventSchema = z.object({ detail: z.object({ seconds: z.number().positive() }) });

interface WatcherResult {
  /** Whether this invocation held the lease. */
  readonly watched: boolean;
}

export type WatcherHandler = Handler<unknown, WatcherResult, WatcherRuntime>;

export function watcherHandler(systems: (services?: Services) => readonly System[]): WatcherHandler {
  // A rule decides which changes of an object are news to its parent.
  const deployed = (): Promise<WatcherRuntime> => withDeployedRules(deployedWatcher(systems()));
  return defineHandler(deployed, (runtime) => {
    const all = systems(runtime.services);
    const selection = select(all, runtime.choice);
    return async (event, context) => {
      const { clock } = runtime;
      const now = clock.now();
      const shift = shiftAt(now);
      const active = await activeWatcher(runtime);
      await runtime.claimQueues?.();
      if (active && !active.startsWith(HOLDER_PREFIX)) await reportHolds(runtime, all, selection);
      // A watcher that is a process has no shift, and needs no relief.
      if (active && !(shift.relieves && active.startsWith(HOLDER_PREFIX))) return { watched: false };

      const stop = new AbortController();
      setMaxListeners(0, stop.signal);
      let watched = false;
      const report: Reporter = (line) => {
        watched ||= line.event === "heartbeat" || line.event === "watching";
        runtime.report(line);
      };
      const runMs = Math.min(shift.endsAt - now, allowedMs(event, context));
      void clock.sleep(runMs, stop.signal).then(() => stop.abort());
      void clock.sleep(shift.giveUpAt - now, stop.signal).then(() => watched || stop.abort());
      const holder = HOLDER_PREFIX + context.awsRequestId;
      try {
        await runWatcher({ ...runtime, systems: all, selection, report, holder, signal: stop.signal });
      } finally {
        stop.abort();
      }
      return { watched };
    };
  });
}

function deployedWatcher(systems: readonly System[]): WatcherRuntime {
  const environment = readEnvironment();
  const { ROLLCALL_TABLE: prefix, ROLLCALL_RESYNC_MINUTES: minutes, ROLLCALL_RETAIN_DAYS: days } = environment;
  const { ROLLCALL_NOTIFY: notify, ROLLCALL_NOTIFY_SECRET_ID: secretId } = environment;
  const runtime = deployedRuntime(environment);
  const claimant = {
    shared: sharedStore(prefix),
    clock: runtime.clock,
    clusterName: environment.ROLLCALL_CLUSTER,
    queues: systems.map(({ name }) => queueName(prefix, name)),
    overrides: true,
  };
  return {
    ...runtime,
    claimQueues: () => claimQueues(claimant),
    queue: createSqsQueue({
      client: new SQSClient(clientConfig()),
      prefix,
      clock: runtime.clock,
      sender: runtime.sender,
    }),
    journal: {
      hub: environment.ROLLCALL_CLUSTER,
      retainMs: days === undefined ? undefined : days * 86_400_000 || Infinity,
      incidents: incidentSettings(environment),
      sink: notify ? stackSink(notify, secretId) : undefined,
    },
    resyncMs: minutes === undefined ? DEFAULT_RESYNC_MS : minutes * 60_000 || Infinity,
  };
}

function incidentSettings(environment: Environment): IncidentSettings {
  const { ROLLCALL_ALERT: alert = "", ROLLCALL_LINK: link, ROLLCALL_NOTIFY_SECRET_ID: secretId } = environment;
  const ms = (minutes: number | undefined): number | undefined => minutes && minutes * 60_000;
  return {
    sinks: stackAlertSinks(alert, link || undefined, secretId),
    alertAfterMs: ms(environment.ROLLCALL_ALERT_AFTER_MINUTES),
    stuckAfterMs: ms(environment.ROLLCALL_STUCK_AFTER_MINUTES),
    resolveAfterMs: ms(environment.ROLLCALL_RESOLVE_AFTER_MINUTES),
  };
}

function allowedMs(event: unknown, context: Context): number {
  const remainingMs = context.getRemainingTimeInMillis();
  const seconds = eventSchema.safeParse(event).data?.detail.seconds ?? Number.POSITIVE_INFINITY;
  return Math.min(seconds * 1000, remainingMs - Math.min(HANDOVER_MS, remainingMs / 4));
}

/** Passes on the other's heartbeat and census, so that the alarms also cover a watcher whose output never reaches CloudWatch. */
async function activeWatcher({ store, clock, report }: WatcherRuntime): Promise<string | undefined> {
  const lease = await readLease(store);
  if (!lease || lease.released || Math.abs(clock.now() - lease.renewedAt) >= LEASE_MS) return undefined;
  const failures = Object.keys(lease.failing).length;
  report({ level: "debug", event: "heartbeat", message: `${lease.holder} is the active watcher`, failures });
  const census = lease.holder.startsWith(HOLDER_PREFIX) ? undefined : await readCensus(store);
  if (census) report({ level: "debug", event: "census", message: "census", census });
  return lease.holder;
}
