// Open and recent incidents, each of which opens on its timeline.
import type { IncidentCard, Moment } from "../data.ts";
import { memberChips, messageView } from "./causes.ts";
import { badge, el, fold, keyed, mark, paged } from "./dom.ts";
import type { Scene } from "./scene.ts";
import { linkWhileOpen, type View } from "./view.ts";
import { lasted, revisionOf, timeOf } from "./words.ts";

const FIRST = { resolved: 3, moments: 30 };

function momentView({ time, subject, health, state = "", message, revision }: Moment): HTMLElement {
  return el(
    "div",
    "moment",
    el("time", { class: "fact", datetime: time }, timeOf(time)),
    el(
      "div",
      "line",
      health ? mark(health) : el("span", { class: "mark step", "aria-hidden": "true" }, "●"),
      el("b", "", subject),
      health && badge({ health, state }),
      messageView(message),
      revision && el("span", "fact", revisionOf(revision)),
    ),
  );
}

function incidentView(incident: IncidentCard, scene: Scene, isPicked: boolean): HTMLElement {
  const { id, severity, summary, cause, began, ended, isOpen, members, command, timeline } = incident;
  const duration = lasted(began, ended ?? scene.hub.time);
  const headline = el(
    "div",
    "line",
    mark(isOpen ? cause.health : "ready"),
    badge(isOpen ? { health: cause.health, state: `Open, ${severity}` } : { health: "ready", state: "Resolved" }),
    el("b", "message", summary),
    el("span", "fact", ended ? `lasted ${duration}, until ${timeOf(ended)}` : duration && `for ${duration}`),
  );
  const body = (): HTMLElement[] => [
    el("p", "", badge(cause), " ", messageView(cause.message)),
    memberChips(members, scene),
    el("p", "hint", `Incident ${id}. Next: `, el("code", "whole", command)),
    paged(timeline, FIRST.moments, momentView, "moments"),
  ];
  const details = fold("", [headline], body, isPicked);
  linkWhileOpen(details, "incident", id);
  return keyed(id, el("article", isPicked ? "card incident picked" : "card incident", details));
}

export function incidentList(incidents: readonly IncidentCard[], scene: Scene, view: View): HTMLElement {
  const open = Math.min(10, incidents.filter(({ isOpen }) => isOpen).length);
  const first = Math.max(open + FIRST.resolved, incidents.findIndex(({ id }) => id === view.incident) + 1);
  return paged(incidents, first, (incident) => incidentView(incident, scene, incident.id === view.incident));
}
