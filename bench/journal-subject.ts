// What `rollcall run --write` runs, with the journal or without: the program itself has no switch for it.
// Usage: node --import tsx bench/journal-subject.ts KUBECONFIG STATE with|without

import { logReport } from "../lib/cli/print/log.ts";
import { connect } from "../lib/cli/wiring/connect.ts";
import { openStore } from "../lib/cli/wiring/store.ts";
import { systemClock } from "../lib/engine/clock.ts";
import { select } from "../lib/engine/selection.ts";
import { stopSignal } from "../lib/process/lifetime.ts";
import { runPipeline } from "../lib/process/pipeline.ts";
import { keepHeapSmall, spareCpu } from "../lib/process/v8-settings.ts";
import { createSystems } from "../lib/systems/index.ts";

/** The driver's agents checked in once, long ago. Were they offline, the storm would change no verdict. */
const A_CENTURY_MS = 100 * 365 * 86_400_000;

spareCpu();
keepHeapSmall();
const [kubeconfig, state, mode] = process.argv.slice(2);
const systems = createSystems();
const { store, close } = await openStore({ state, clusterName: "hub" }, "run");
await runPipeline({
  systems,
  selection: select(systems, { write: true }),
  cluster: (await connect({ kubeconfig })).cluster,
  store,
  clock: systemClock,
  report: logReport,
  resyncMs: Infinity,
  holder: "bench",
  signal: stopSignal(),
  journal: mode === "with" ? { hub: "hub", silentAfterMs: A_CENTURY_MS } : undefined,
});
await close();
