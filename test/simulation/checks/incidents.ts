// Each lasting cause has exactly one incident, no symptom has one, each resolves, and the sink has had every step.
import { describe, isKind } from "../../../lib/core/objects.ts";
import { declarationsOf, type System } from "../../../lib/core/system.ts";
import { groupBy } from "../../../lib/core/values.ts";
import type { Verdict } from "../../../lib/core/verdict.ts";
import { factsAfter } from "../../../lib/engine/incidents/facts.ts";
import type { Holds, Incident, Notice } from "../../../lib/engine/incidents/incident.ts";
import { CURSORS, TRACKS } from "../../../lib/engine/incidents/layout.ts";
import { type Observed, survey } from "../../../lib/engine/incidents/outbreaks.ts";
import { readIncidents } from "../../../lib/engine/incidents/read.ts";
import { subjectKey } from "../../../lib/engine/journal/entry.ts";
import { statelessReader } from "../../../lib/engine/pass/plan.ts";
import { judgeObject } from "../../../lib/engine/verdicts.ts";
import type { World } from "../world.ts";

/** Short enough for incidents to open and resolve while faults strike. */
export const HOLDS: Holds = { alertAfterMs: 2_000, stuckAfterMs: 8_000, resolveAfterMs: 3_000 };
/** For the holds, a sink's backoff, and a first sight by a clock that was a little ahead. */
const PATIENCE_MS = 120_000;
const STEP_MS = 3_000;

type Systems = readonly System[];
type Judged = Observed & { readonly verdict: Verdict };

/** Every target as the cluster has it now, with nothing taken from the store's journal. */
async function judgeAll(world: World, systems: Systems): Promise<Judged[]> {
  const judged: Judged[] = [];
  const nowMs = world.time.now();
  for (const { kind, judge, selects, isCluster } of systems.flatMap(({ parts }) => declarationsOf(parts))) {
    for (const object of world.cluster.objects()) {
      if (!judge || !isKind(object, kind) || selects?.(object) === false) continue;
      const { verdict } = await judgeObject(judge, object, statelessReader(world.cluster, world.store), {
        nowMs,
        brief: true,
      });
      const { metadata } = object;
      const subject = { group: kind.group, kind: kind.kind, namespace: metadata.namespace, name: metadata.name };
      if (verdict)
        judged.push({ subject, verdict, facts: factsAfter(undefined, verdict, { metadata, isCluster }, nowMs) });
    }
  }
  return judged;
}

/** Read off the verdicts alone, so that it also holds the grouping to account. */
function misjudged(judged: readonly Judged[], open: readonly Incident[]): string | undefined {
  // A symptom that some object has with no cause beside it may rightly be told.
  const orphans = new Set(
    judged.flatMap(({ facts: { faults } }) =>
      faults.every(({ symptom }) => symptom) ? faults.map(({ key }) => key) : [],
    ),
  );
  for (const { subject, verdict, facts } of judged) {
    const deliveries = subject.kind === "Bundle" ? (verdict.deliveries ?? []) : [];
    const own = open.filter(({ objects }) => objects.some((one) => subjectKey(one) === subjectKey(subject)));
    for (const { cluster, state } of deliveries.filter(({ health, symptom }) => health === "failed" && !symptom)) {
      const told = own.some((incident) => incident.cause.state === state && incident.clusters.includes(cluster));
      if (!told) return `no incident tells that ${describe(subject)} has failed on ${cluster}`;
    }
    const hasCause = facts.faults.some(({ symptom }) => !symptom);
    const excused = facts.faults.find(
      ({ key, symptom, deliberate }) =>
        (deliberate || (symptom && hasCause)) &&
        own.some(({ cause }) => cause.key === key) &&
        !(symptom && orphans.has(key)),
    );
    if (excused) return `the symptom ${excused.state} of ${describe(subject)} has an incident`;
    if (
      ["GitRepo", "HelmOp", "ClusterGroup"].includes(subject.kind) &&
      own.some(({ peakClusters }) => peakClusters > 0)
    )
      return `${describe(subject)} has an incident for what it is only the parent of`;
  }
  return undefined;
}

async function unsettled(world: World, systems: Systems, open: readonly Incident[]): Promise<string | undefined> {
  const judged = await judgeAll(world, systems);
  const { outbreaks, obscured } = survey(judged, world.time.now());
  const missing = [...outbreaks.values()].find(({ key }) => !open.some(({ cause }) => cause.key === key));
  if (missing) return `the lasting cause ${missing.state} has no incident`;
  const isHidden = ({ objects, clusters }: Incident) =>
    [...objects.map(subjectKey), ...clusters].some((name) => obscured.has(name));
  const stale = open.find((incident) => !outbreaks.has(incident.cause.key) && !isHidden(incident));
  if (stale) return `${stale.id} does not resolve, though its cause ${stale.cause.state} is gone`;
  const wrong = open.find(
    ({ cause, clusters }) => (outbreaks.get(cause.key)?.clusters ?? clusters).join() !== clusters.join(),
  );
  return wrong ? `${wrong.id} names the wrong clusters` : misjudged(judged, open);
}

/** Returns the check for when everything has come to rest. */
export function checkIncidents(world: World, systems: Systems): () => Promise<void> {
  const violate = (detail: string) => world.violate("incidents", detail);
  /** Every incident that was ever stored, as it last was. */
  const stored = new Map<string, Incident>();
  /** In the order in which the sink first had them. */
  const received = new Map<string, Notice>();
  /** When each notice's acknowledgement was stored, in steady time. */
  const acknowledged = new Map<string, number>();

  world.on("alerted", (notices, startedMs) => {
    for (const notice of notices) {
      world.count(received.has(notice.id) ? "alert sent again" : `alert: ${notice.event}`);
      received.set(notice.id, notice);
      if ((acknowledged.get(notice.id) ?? Infinity) < startedMs) violate(`a restart has sent ${notice.id} again`);
    }
  });

  world.on("stored", ({ partition, id }, value) => {
    for (let step = 1; partition === CURSORS && step <= value; step++) {
      const notice = `${id.split("/")[0]}.${step}`;
      if (!acknowledged.has(notice)) acknowledged.set(notice, world.time.elapsedMs);
    }
    const incident: Incident | undefined = partition === TRACKS ? value?.incident : undefined;
    if (!incident) return;
    const before = stored.get(incident.id);
    if (before?.steps.some(({ time }, index) => incident.steps[index]?.time !== time))
      violate(`${incident.id} has lost a step`);
    stored.set(incident.id, incident);
    const twins = [...stored.values()].filter(({ cause, resolved }) => cause.key === id && !resolved);
    if (twins.length > 1) violate(`the cause ${incident.cause.state} has two incidents at once`);
  });

  async function problem(): Promise<string | undefined> {
    const recorded = await readIncidents(world.store);
    const sent = groupBy(received.values(), ({ incident }) => incident.id);
    for (const { id, steps } of stored.values()) {
      if (recorded.find((incident) => incident.id === id)?.steps.length !== steps.length) return `${id} is forgotten`;
      const times = (list: readonly { time: string }[] = []) => list.map(({ time }) => time).join();
      if (times(sent.get(id)) !== times(steps)) return `the sink has not had the steps of ${id} in order`;
    }
    return unsettled(
      world,
      systems,
      recorded.filter(({ resolved }) => !resolved),
    );
  }

  return async () => {
    let found = await problem();
    for (let waitedMs = 0; found && waitedMs < PATIENCE_MS && !world.violation; waitedMs += STEP_MS) {
      await world.time.pass(STEP_MS);
      found = await problem();
    }
    if (found) violate(found);
  };
}
