import { HEADS } from "../../lib/engine/journal/layout.ts";
import { ClusterError } from "../../lib/engine/ports.ts";
import type { Machinery, Moves } from "./moves.ts";
import { type Call, type Caught, type Trap, unavailable } from "./network.ts";
import type { Role } from "./process.ts";

type Aim = readonly [Role, Call["type"]];

const WRITE: Aim = ["worker", "write"];
const CHANGING: Aim[] = [WRITE, ["worker", "save"], ["watcher", "send"], ["watcher", "save"], ["watcher", "notify"]];
const LISTS: Aim[] = [
  ["worker", "list"],
  ["watcher", "list"],
];
const READS: Aim[] = [...LISTS, ["worker", "get"], ["watcher", "watch"], ["watcher", "discover"]];
const ANY: Aim[] = [...CHANGING, ...CHANGING, ...READS, ["worker", "list"], ["worker", "load"], ["watcher", "load"]];

/** Longer than a lease, and than the queue waits for a worker. */
const LONG_MS = 40_000;

/** A fault that strikes a single call, a few calls from now. */
function trap(
  name: string,
  aims: Aim[],
  spring: (call: Caught, on: Machinery) => Promise<unknown>,
  most = 1,
): Moves<Machinery> {
  const set = (on: Machinery) => {
    const { dice, network } = on;
    const [role, type] = dice.pick(aims);
    const skip = dice.below(dice.pick([1, 1, 3, 8]));
    network.traps.push({
      name,
      role,
      types: [type],
      skip,
      times: 1 + dice.below(most),
      spring: (call) => spring(call, on),
    });
  };
  return { [name]: [4, set] };
}

async function fail(call: Caught, error: Error): Promise<never> {
  await call.partly?.().catch(() => undefined);
  throw error;
}

function anyProcess({ dice, installation }: Machinery) {
  return dice.pick(installation.processes(dice.pick<Role>(["watcher", "worker"])));
}

function someConnections({ dice, installation }: Machinery) {
  const share = dice.pick([0.2, 0.5, 1]);
  return installation
    .processes("watcher")
    .flatMap(({ connections }) => [...connections].filter(() => dice.chance(share)));
}

const onCalls: Moves<Machinery> = {
  ...trap("crash before", ANY, async ({ process }) => process.crash()),
  ...trap("crash after", ANY, ({ process, serve }) => serve().finally(() => process.crash())),
  ...trap("lost reply", CHANGING, ({ serve }) => serve().then(() => Promise.reject(unavailable("No answer."))), 2),
  ...trap("5xx", ANY, (call) => fail(call, unavailable("503")), 4),
  ...trap("429", [...READS, WRITE], (call) => fail(call, unavailable("429", 3_000)), 4),
  ...trap("410", LISTS, (call) => fail(call, new ClusterError("Expired", "The continue token is too old."))),
  ...trap("slow request", ANY, ({ serve }, { world, dice }) =>
    world.time.sleep(dice.pick([2_000, LONG_MS])).then(serve),
  ),
  ...trap("slow reply", ANY, ({ serve }, { world, dice }) =>
    serve().finally(() => world.time.sleep(dice.pick([2_000, LONG_MS]))),
  ),
  // The queue gives up on the worker, another finds nothing to do, and only then does the first one's write arrive.
  ...trap("write outlives its cause", [WRITE], ({ serve }, { world, cluster }) => {
    cluster.undo();
    return world.time.sleep(LONG_MS).then(serve);
  }),
  // The worker dies between the journal and its state, and the next one finds the verdict that the state remembers.
  "entry outlives its cause": [
    4,
    ({ network, cluster }) =>
      network.traps.push({
        name: "entry outlives its cause",
        role: "worker",
        types: ["save"],
        partition: HEADS,
        skip: 0,
        times: 1,
        spring({ process, serve }) {
          cluster.undo();
          return serve().finally(() => process.crash());
        },
      }),
  ],
  ...trap(
    "409",
    [WRITE],
    ({ object, serve }, { cluster }) => {
      cluster.edit(object, { metadata: { annotations: { touched: cluster.version } } });
      return serve();
    },
    5,
  ),
};

const onProcesses: Moves<Machinery> = {
  crash: [2, (on) => anyProcess(on)?.crash()],
  freeze: [
    3,
    (on) => {
      const process = anyProcess(on);
      if (process) process.frozenUntil = on.world.time.elapsedMs + on.dice.pick([3_000, 20_000, LONG_MS]);
    },
  ],
  "second watcher": [3, ({ installation }) => installation.watchers.size < 2 && installation.startWatcher()],
  "hand-over": [
    3,
    ({ dice, installation }) => {
      dice.pick([...installation.watchers.values()])?.abort();
      if (installation.watchers.size < 3) installation.startWatcher();
    },
  ],
  "clock skew": [
    3,
    (on) => {
      const { dice, world } = on;
      const skewMs = dice.pick([-1, 1]) * dice.pick([700, 20_000, 400_000]);
      world.worstSkewMs = Math.max(world.worstSkewMs, Math.abs(skewMs));
      Object.assign(anyProcess(on) ?? {}, { skewMs });
    },
  ],
};

const onServices: Moves<Machinery> = {
  outage: [
    4,
    ({ dice, world, network }) => {
      const types = dice.pick<Trap["types"]>([
        ["send"],
        ["notify"],
        ["load", "save"],
        ["discover", "get", "list", "watch", "write"],
      ]);
      const until = world.time.elapsedMs + dice.pick([1_000, 8_000, 25_000]);
      const spring = () => Promise.reject(unavailable("No connection."));
      for (const role of dice.pick<Role[]>([["watcher"], ["worker"], ["watcher", "worker"]]))
        network.traps.push({ name: "outage", role, types, skip: 0, times: Infinity, until, spring });
    },
  ],
  disorder: [3, ({ dice, network }) => Object.assign(network, { disorder: dice.pick([0.1, 0.5]) })],
  "silent watch": [3, (on) => someConnections(on).map((open) => Object.assign(open, { silent: true }))],
  "lagging watch": [
    4,
    (on) => someConnections(on).map((open) => Object.assign(open, { lagMs: on.dice.pick([300, 6_000]) })),
  ],
  "broken watch": [2, (on) => someConnections(on).map((open) => open.break(unavailable("Connection reset.")))],
  compaction: [
    3,
    (on) => {
      on.cluster.compact();
      for (const open of someConnections(on)) open.break(unavailable("Connection reset."));
    },
  ],
  "lost checkpoints": [
    3,
    async ({ dice, world: { store } }) => {
      const share = dice.pick([0.3, 1]);
      for (const key of [...store.keys.values()]) {
        if (!key.partition.startsWith("state/") || !dice.chance(share)) continue;
        await (dice.chance(0.7) ? store.delete(key) : store.put(key, "garbage"));
      }
    },
  ],
  "lost cursors": [1, ({ world }) => world.store.delete({ partition: "watcher", id: "lease" })],
};

export const FAULTS: Moves<Machinery> = { ...onCalls, ...onProcesses, ...onServices };

/** Only the periodic resync heals these. */
export const RESTORES: Moves<Machinery> = {
  "etcd restore": [
    4,
    ({ cluster, dice }) => {
      const now = Number(cluster.version);
      cluster.restore(String(Math.max(cluster.oldest, now - dice.below(40))));
    },
  ],
  // Versions are then handed out again, so only the uid tells an object from its namesake. The server checks it for the
  // status of built-in kinds alone.
  ...trap("namesake of the same version", [WRITE], ({ object, serve }, { cluster }) => {
    const stored = cluster.find(object);
    const version = Number(stored?.metadata.resourceVersion) - 2;
    if (version >= cluster.oldest && stored.apiVersion === "apps/v1") {
      cluster.restore(String(version));
      cluster.put(stored);
    }
    return serve();
  }),
};
