// A system that the engine has never heard of, run in virtual time. A Lamp's verdict is whatever its spec says.
import { onTestFinished } from "vitest";
import * as z from "zod";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { judge } from "../../../../lib/core/judge.ts";
import { oneKey } from "../../../../lib/core/links.ts";
import { metadata } from "../../../../lib/core/schema.ts";
import { declareKind, reconciler, type System } from "../../../../lib/core/system.ts";
import type { JournalEntry } from "../../../../lib/engine/journal/entry.ts";
import { readEntries } from "../../../../lib/engine/journal/read.ts";
import type { Roll } from "../../../../lib/engine/journal/roll.ts";
import type { Report } from "../../../../lib/engine/ports.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { childOf } from "../../../../lib/engine/signals.ts";
import { runPipeline } from "../../../../lib/process/pipeline.ts";
import { Time } from "../../../simulation/time.ts";
import type { Json } from "../../../support/sandbox.ts";

const kindOf = (kind: string) => ({
  group: "example.com",
  version: "v1",
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});
const [LAMP, BULB] = [kindOf("Lamp"), kindOf("Bulb")];
const lamp = z.object({ metadata, spec: z.any() });
const bulb = z.object({ metadata, spec: z.object({ watts: z.number() }) });

const lamps = reconciler({
  schema: lamp,
  gather: async (target, reader) => ({ target, bulbs: await reader.list(BULB, bulb, {}) }),
  decide: ({ target, bulbs }) => ({
    steps: [
      {
        verb: "update",
        part: "lamps",
        kind: LAMP,
        object: target.raw,
        section: "status",
        fields: { bulbs: bulbs.length },
      },
    ],
  }),
});

const kinds = [
  declareKind({
    kind: LAMP,
    selects: ({ metadata }) => !metadata.labels?.ignored,
    children: [{ kind: BULB, link: { childKeys: oneKey, parentKeys: oneKey } }],
    reconciler: lamps,
    judge: judge({
      schema: lamp,
      gather: (target, reader) => reader.list(BULB, bulb, {}).then(() => target.spec),
      verdict({ burnsOutAt, throws, ...spec }, { nowMs }) {
        if (throws) throw new Error(throws);
        const verdict = { health: "ready", state: "On", message: "it shines", causes: [], counts: {}, ...spec };
        return nowMs >= burnsOutAt
          ? { ...verdict, health: "failed", state: "Out" }
          : { ...verdict, changesAt: burnsOutAt };
      },
    }),
  }),
];

const lighting: System = {
  name: "lighting",
  kinds,
  parts: [
    {
      name: "lamps",
      kinds,
      owns: [{ kind: LAMP, fields: ["bulbs"] }],
      handOver: { by: "nothing", why: "nobody else writes it" },
    },
  ],
};

export const FAILED = { health: "failed", state: "Out" };
export const subjectOf = (name = "desk", namespace = "home") => ({
  group: "example.com",
  kind: "Lamp",
  namespace,
  name,
});
export const gist = ({ event, health, state }: JournalEntry) => `${event} ${health} ${state}`;

export function createRig() {
  const time = new Time();
  const clock = { now: () => time.now(), sleep: time.sleep.bind(time), random: () => 0 };
  const [cluster, store, reports] = [new MemoryCluster(clock), new MemoryStore(), [] as Report[]];
  const put = (kind: string, name: string, spec: Json, more: Json = {}) =>
    cluster.apply({ apiVersion: "example.com/v1", kind, metadata: { namespace: "home", name, ...more }, spec });
  const end = new AbortController();
  onTestFinished(() => end.abort());

  const rig = {
    time,
    clock,
    cluster,
    store,
    reports,
    put,
    roll: undefined as Roll | undefined,
    /** Sets what a Lamp's verdict says, and lets Rollcall see it. */
    async set(spec: Json, name = "desk", more: Json = {}) {
      put("Lamp", name, spec, more);
      await time.pass(3_000);
    },
    async remove(name = "desk", namespace = "home") {
      await cluster.delete(LAMP, (await cluster.get(LAMP, { namespace, name })) as Json);
      await time.pass(3_000);
    },
    /** Oldest first. */
    entries: async (name?: string, namespace?: string) =>
      (await readEntries(store, subjectOf(name, namespace))).reverse(),
    story: async (name?: string, namespace?: string) => (await rig.entries(name, namespace)).map(gist),
    /** Resolves to the function that stops it. */
    async start({ journal, write = false, ...options }: Json = {}) {
      const stop = childOf(end.signal);
      const running = runPipeline({
        systems: [lighting],
        selection: select([lighting], { write }),
        cluster,
        store,
        clock,
        report: (line) => reports.push(line),
        holder: "test",
        resyncMs: Infinity,
        signal: stop.signal,
        journal: { hub: "hub", onRoll: (roll) => Object.assign(rig, { roll }), ...journal },
        ...options,
      });
      await time.pass(3_000);
      return async () => {
        stop.abort();
        await time.pass(1_000);
        await running;
      };
    },
  };
  return rig;
}
