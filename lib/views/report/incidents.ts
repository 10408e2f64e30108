// Incidents, as the page is given them.
import type { Happening, IncidentWithTimeline } from "../incidents/timeline.ts";
import type { IncidentCard, Moment } from "./data.ts";

/** `rollcall incidents ID` has the rest. */
const MOST_ENTRIES = 100;

const OWN_EVENTS: Partial<Record<Happening["event"], string>> = {
  began: "Began",
  opened: "Incident opened",
  updated: "Incident grew",
  ended: "Ended",
  resolved: "Incident resolved",
};

function momentOf({ time, event, object, health, state, message, revision }: Happening): Moment {
  return { time, subject: object ?? OWN_EVENTS[event] ?? event, health, state, message, revision };
}

function cardOf(incident: IncidentWithTimeline): IncidentCard {
  const { id, severity, summary, cause, began, ended, state, clusters, command, timeline } = incident;
  const newest = new Set(timeline.filter(({ object }) => object).slice(-MOST_ENTRIES));
  return {
    id,
    severity,
    summary,
    cause: { health: cause.health, state: cause.state, message: cause.message },
    began,
    ended,
    isOpen: state === "open",
    members: clusters,
    command,
    timeline: timeline.filter((one) => !one.object || newest.has(one)).map(momentOf),
  };
}

/** The open ones first, the critical among them ahead, and otherwise as given. */
export function incidentCards(incidents: readonly IncidentWithTimeline[]): IncidentCard[] {
  const rankOf = ({ isOpen, severity }: IncidentCard): number => (isOpen ? Number(severity !== "critical") : 2);
  return incidents.map(cardOf).sort((a, b) => rankOf(a) - rankOf(b));
}
