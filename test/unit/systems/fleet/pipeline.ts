// Fleet's routing, passes and journal in memory, one change at a time, with a record of what each has cost.
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { keyOf, refOf, refTo } from "../../../../lib/core/objects.ts";
import { declarationsOf } from "../../../../lib/core/system.ts";
import { watchesOf } from "../../../../lib/core/watches.ts";
import { systemClock } from "../../../../lib/engine/clock.ts";
import { readLatest } from "../../../../lib/engine/journal/read.ts";
import { encodeMessage } from "../../../../lib/engine/message.ts";
import { GRACE_MS } from "../../../../lib/engine/pass/mending.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { Router } from "../../../../lib/engine/watcher/router.ts";
import { createWorker } from "../../../../lib/engine/worker.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { edited } from "../../../support/rollout.ts";
import type { Json } from "../../../support/sandbox.ts";
import { NOW_MS, refusing } from "./support.ts";

const watches = watchesOf(fleetStatus.parts);
const watchOf = (object: Json): Json => watches.find(({ kind }) => kind.kind === object.kind);

export async function pipeline(objects: Json[], { write = true, forbidden = [] as string[] } = {}) {
  let nowMs = NOW_MS;
  let duringWait = () => {};
  const clock = {
    ...systemClock,
    now: () => nowMs,
    sleep: async (ms: number) => (ms >= GRACE_MS ? duringWait() : undefined),
  };
  const cluster = new MemoryCluster(clock);
  const store = new MemoryStore();
  const reports: Json[] = [];
  const report = (line: Json) => void reports.push(line);
  const router = new Router(declarationsOf(fleetStatus.parts), undefined, report);
  const guarded = refusing(cluster, forbidden);
  let cost = { woken: [] as string[], rebuilt: [] as string[], reads: [] as string[] };
  const counted =
    (verb: string) =>
    (kind: Json, ...rest: unknown[]) => {
      cost.reads.push(`${verb} ${kind.kind}`);
      return guarded[verb](kind, ...rest);
    };

  /** Each message finds a cold function, which has only the store. Rollcall's own writes are not routed on. */
  async function deliver(routes: Json[], changed: Json[]) {
    cost = { woken: [], rebuilt: [], reads: [] };
    for (const route of new Map(routes.map((item) => [keyOf(item), item])).values()) {
      const { rebuild = false } = route;
      cost.woken.push(keyOf(route));
      if (rebuild) cost.rebuilt.push(keyOf(route));
      const work = createWorker({
        system: fleetStatus,
        selection: select([fleetStatus], { write }),
        cluster: { ...guarded, get: counted("get"), list: counted("list") },
        journal: { hub: "hub" },
        store,
        clock,
        report,
      });
      const linked = (route.linked ?? []).map((object) => ({ ...object, resourceVersion: cluster.version }));
      const message = { target: refTo(route, route), rebuild, changed: [...changed, ...linked] };
      const messages = encodeMessage(fleetStatus.name, message);
      await work(messages.map((message) => ({ ...message, id: "1" })));
    }
    return cost;
  }

  const stored = (object: Json): Promise<Json> => cluster.get(watchOf(object).kind, object.metadata);
  const announce = (type: Json, object: Json) =>
    deliver(router.route(type, object), [{ ...refOf(object), resourceVersion: cluster.version }]);

  for (const object of objects) cluster.apply(object);
  for (const object of cluster.objects()) router.learn(object);
  const start = await deliver(
    router.targets().map((target) => ({ ...target, rebuild: true })),
    [],
  );

  return {
    start,
    store,
    reports,
    stored,
    /** Creates the object, or applies a merge patch to it. */
    async change(object: Json, patch: object = {}) {
      const before = await stored(object);
      cluster.apply(edited(before ?? object, patch));
      return announce(before ? "MODIFIED" : "ADDED", await stored(object));
    },
    /** A change that the watcher sees, and whose messages are still on their way. */
    async miss(object: Json, patch: object) {
      cluster.apply(edited(await stored(object), patch));
      router.route("MODIFIED", await stored(object));
    },
    async remove(object: Json) {
      const before = await stored(object);
      await cluster.delete(watchOf(object).kind, before);
      return announce("DELETED", before);
    },
    /** Has another writer patch an object while a pass waits for it. */
    duringGrace(object: Json, patch: object) {
      duringWait = async () => void (await stored(object).then((before) => cluster.apply(edited(before, patch))));
    },
    pass(minutes: number) {
      nowMs += minutes * 60_000;
    },
    /** As a timer does. */
    wake: (object: Json) => deliver([refOf(object)], []),
    /** The state in the journal's latest entry. */
    async told({ kind, metadata }: Json) {
      const entries = [...(await readLatest(store)).values()];
      return entries.find((entry) => entry.kind === kind && entry.name === metadata.name)?.state;
    },
  };
}

/** The Bundle as a server shows it, with the fields of its spec among the managed ones. */
export function managed(bundle: Json): Json {
  const fieldsOf = (value: Json): Json =>
    Array.isArray(value) || typeof value !== "object"
      ? {}
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [`f:${key}`, fieldsOf(item)]));
  return edited(bundle, {
    metadata: { managedFields: [{ manager: "fleet", fieldsV1: fieldsOf({ spec: bundle.spec }) }] },
  });
}
