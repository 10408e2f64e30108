// The incident that `alert test` sends. It says that it is a test, and is critical so that it reaches a pager too.
import { idOf, noticeOf } from "../../engine/incidents/fold.ts";
import type { Incident, Notice, Step } from "../../engine/incidents/incident.ts";
import { messageOf } from "../../engine/incidents/wording.ts";
import { entryTime } from "../../engine/journal/entry.ts";

/** Its opening and its end, so that it leaves no page open. */
export function sampleNotices(hub: string, nowMs: number): [opened: Notice, resolved: Notice] {
  const time = entryTime(nowMs);
  const step = (event: Step["event"], summary: string): Step => ({
    event,
    time,
    severity: "critical",
    clusterCount: 0,
    summary,
  });
  const ending = step("resolved", "Resolved: the test of Rollcall's alerts is over");
  const words = {
    summary: ending.summary,
    cause: {
      key: "test",
      health: "failed" as const,
      state: "Test",
      message: "sent by rollcall alert test; a real alert has the error here",
    },
    command: "rollcall incidents",
  };
  const incident: Incident = {
    id: idOf(hub, "test", time),
    hub,
    state: "resolved",
    severity: "critical",
    message: messageOf(words),
    ...words,
    clusters: [],
    clusterCount: 0,
    peakClusters: 0,
    objects: [],
    sources: [],
    labels: {},
    revisions: [],
    began: time,
    opened: time,
    ended: time,
    resolved: time,
    steps: [step("opened", "This is a test of Rollcall's alerts, and nothing is broken"), ending],
  };
  return [noticeOf(incident, 0), noticeOf(incident, 1)];
}
