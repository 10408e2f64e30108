// Fleet on a hub in memory, in virtual time: GitRepo `apps`, whose Bundles reach clusters of which two in three are prod.
import { onTestFinished } from "vitest";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { applyMergePatch, timestamp } from "../../../../lib/core/values.ts";
import type { Notices } from "../../../../lib/engine/incidents/incident.ts";
import type { Appetite } from "../../../../lib/engine/incidents/outlet.ts";
import { readIncidents } from "../../../../lib/engine/incidents/read.ts";
import { SILENCE_ANNOTATION } from "../../../../lib/engine/incidents/silence.ts";
import type { Roll } from "../../../../lib/engine/journal/roll.ts";
import type { Report } from "../../../../lib/engine/ports.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { childOf } from "../../../../lib/engine/signals.ts";
import { runPipeline } from "../../../../lib/process/pipeline.ts";
import { createSystems } from "../../../../lib/systems/index.ts";
import { Time } from "../../../simulation/time.ts";
import { applied } from "../../../support/journal.ts";
import { fleetLabels, names, workspace } from "../../../support/live-fleet.ts";
import type { Json } from "../../../support/sandbox.ts";

export const [GOOD, BAD] = ["9f31c07", "4be2a1d"].map((start) => start.padEnd(40, "e")) as [string, string];
export const MINUTE = 60_000;
export const DENIED = 'admission webhook "policy.example.com" denied the request';

export function recorder(id = "sink", appetite: Appetite = {}) {
  const sink = {
    id,
    name: id,
    ...appetite,
    got: [] as Notices[],
    /** What it does before it takes a request. */
    before: (): unknown => undefined,
    async send(notices: Notices) {
      await sink.before();
      sink.got.push(notices);
    },
    /** Each request as `opened critical 40`. */
    story: () =>
      sink.got.map((all) =>
        all.map(({ event, incident }) => `${event} ${incident.severity} ${incident.clusterCount}`).join(", "),
      ),
  };
  return sink;
}

export function createHub(clusterCount = 6, bundles = ["apps-web"]) {
  const time = new Time();
  const clock = { now: () => time.now(), sleep: time.sleep.bind(time), random: () => 0 };
  const [cluster, store, reports] = [new MemoryCluster(clock), new MemoryStore(), [] as Report[]];
  const fleet = workspace("fleet-default", time.now());
  const clusters = names("shop-", clusterCount);
  const prod = clusters.filter((_, index) => index % 3 < 2);
  const end = new AbortController();
  onTestFinished(() => end.abort());

  const edit = (like: Json, patch: Json) => {
    const { kind, metadata } = like;
    const isIt = (object: Json) =>
      object.kind === kind &&
      object.metadata.name === metadata.name &&
      object.metadata.namespace === metadata.namespace;
    cluster.apply(applyMergePatch([...cluster.objects()].find(isIt) ?? like, patch) as Json);
  };
  const commit = (revision: string) => {
    const metadata = { labels: fleetLabels({ commit: revision }) };
    edit(fleet.gitRepo(), { status: { commit: revision, observedGeneration: 1 } });
    for (const bundle of bundles) {
      edit(fleet.bundle(bundle), { metadata });
      for (const name of clusters) edit(fleet.deployment(bundle, name), { metadata });
    }
  };
  edit(fleet.group(), {});
  for (const name of clusters) edit(fleet.cluster(name, prod.includes(name) ? "prod" : "staging"), {});
  commit(GOOD);

  const hub = {
    ...{ time, cluster, store, reports, fleet, clusters, prod, edit, commit },
    sink: recorder(),
    roll: undefined as Roll | undefined,
    pass: (ms: number) => time.pass(ms),
    /** The agents of these clusters report an error, or with none that all is applied. */
    report(on: readonly string[], error?: string, bundle = bundles[0] as string) {
      for (const name of on) edit(fleet.deployment(bundle, name), applied(error));
    },
    /** These have yet to apply what they were given. */
    lag(on: readonly string[], bundle = bundles[0] as string) {
      for (const name of on)
        edit(fleet.deployment(bundle, name), { status: { appliedDeploymentID: "s-0", conditions: null } });
    },
    silence: (object: Json, until: number | string | null) =>
      edit(object, {
        metadata: {
          annotations: { [SILENCE_ANNOTATION]: typeof until === "number" ? timestamp(time.now() + until) : until },
        },
      }),
    incidents: () => readIncidents(store),
    /** Resolves to the function that stops it. */
    async start({
      journal,
      systems = createSystems().filter(({ name }) => name === "fleet-status"),
      ...incidents
    }: Json = {}) {
      const stop = childOf(end.signal);
      const running = runPipeline({
        ...{ systems, cluster, store, clock, holder: "test", resyncMs: Infinity, signal: stop.signal },
        selection: select(systems, {}),
        report: (line) => reports.push(line),
        journal: {
          hub: "prod",
          silentAfterMs: 24 * 60 * MINUTE,
          onRoll: (roll) => Object.assign(hub, { roll }),
          incidents: { sinks: [hub.sink], ...incidents },
          ...journal,
        },
      });
      await time.pass(3_000);
      return async () => {
        stop.abort();
        await time.pass(1_000);
        await running;
      };
    },
  };
  return hub;
}
