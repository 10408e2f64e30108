// The life of one cause: from its track so far, what is there now, and the time, to its next track. Pure.
import { createHash } from "node:crypto";
import * as z from "zod";
import { cutText } from "../../core/words.ts";
import { entryTime, MAX_TEXT_LENGTH, type Subject, subjectKey } from "../journal/entry.ts";
import { type Holds, type Incident, incidentSchema, type Notice, type Step } from "./incident.ts";
import { isUrgent, type Outbreak, type Survey } from "./outbreaks.ts";
import { type Portrait, portraitOf, someObjects } from "./portrait.ts";
import { messageOf, resolutionOf, summaryOf, timelineCommand } from "./wording.ts";

/** Times are epoch milliseconds, so that a track does not change while its cause merely lasts. */
export const trackSchema = z.object({
  beganMs: z.number(),
  /** How long it had been there before it last went away. */
  spentMs: z.number(),
  /** Since when it has been there without a break. Absent while it is gone. */
  presentMs: z.number().optional(),
  /** Since when it has been seen to be gone. */
  goneMs: z.number().optional(),
  incident: incidentSchema.optional(),
  /** The incident at its widest, for when it resolves. */
  peak: incidentSchema.pick({ summary: true, clusters: true, labels: true }).optional(),
});
export type Track = z.output<typeof trackSchema>;

export interface Moment extends Holds {
  readonly hub: string;
  readonly nowMs: number;
  readonly survey: Survey;
  /** Whether what the survey says of this object is current. `seenMs` is when the journal learned it. */
  sees(object: Subject, seenMs?: number): boolean;
}

export function idOf(hub: string, key: string, opened: string): string {
  const digits = opened.replace(/\D/g, "");
  const hash = createHash("sha256")
    .update(JSON.stringify([hub, key, opened]))
    .digest("hex");
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${hash.slice(0, 6)}`;
}

function told(incident: Incident, event: Step["event"], time: string): Incident {
  const { severity, clusterCount, summary } = incident;
  return { ...incident, steps: [...incident.steps, { event, time, severity, clusterCount, summary }] };
}

/** Later than the incident's last step, even if this watcher's clock says otherwise. */
function timeAfter({ steps }: Incident, nowMs: number): string {
  return entryTime(Math.max(nowMs, Date.parse((steps.at(-1) as Step).time) + 1));
}

function worded<T extends Pick<Incident, "summary" | "cause" | "command">>(incident: T): T & { message: string } {
  return { ...incident, message: messageOf(incident) };
}

function opened({ headline, ...portrait }: Portrait, beganMs: number, { hub, nowMs }: Moment): Incident {
  const [time, began] = [entryTime(nowMs), entryTime(Math.min(beganMs, nowMs))];
  const summary = summaryOf(headline, { ...portrait, began }, time);
  const id = idOf(hub, portrait.cause.key, time);
  const incident = {
    id,
    hub: cutText(hub, MAX_TEXT_LENGTH),
    state: "open" as const,
    summary,
    ...portrait,
    began,
    opened: time,
    steps: [],
  };
  return told(worded({ ...incident, peakClusters: portrait.clusterCount }), "opened", time);
}

/** It is told again if its clusters have doubled or its severity has risen since it was last told. */
function updated(before: Incident, { headline, ...portrait }: Portrait, { nowMs, alertAfterMs }: Moment): Incident {
  const last = before.steps.at(-1) as Step;
  const severity = before.severity === "critical" ? "critical" : portrait.severity;
  const hasGrown = severity !== last.severity || portrait.clusterCount >= Math.max(1, 2 * last.clusterCount);
  const time = hasGrown && nowMs - Date.parse(last.time) >= alertAfterMs ? timeAfter(before, nowMs) : undefined;
  const merged = {
    ...before,
    ...portrait,
    severity,
    peakClusters: Math.max(before.peakClusters, portrait.clusterCount),
    objects: someObjects([...before.objects, ...portrait.objects]),
    sources: someObjects([...before.sources, ...portrait.sources]),
    revisions: [...new Set([...before.revisions, ...portrait.revisions])].slice(0, 10),
    lastGoodRevision: before.revisions.length > 0 ? before.lastGoodRevision : portrait.lastGoodRevision,
  };
  const incident = worded({ ...merged, summary: summaryOf(headline, merged, entryTime(nowMs)) });
  return time ? told(incident, "updated", time) : incident;
}

function resolved({ incident: open, peak, goneMs = 0 }: Track & { incident: Incident }, moment: Moment): Incident {
  const time = timeAfter(open, moment.nowMs);
  const incident: Incident = {
    ...open,
    ...peak,
    // A rise that was never told has paged nobody.
    severity: (open.steps.at(-1) as Step).severity,
    state: "resolved",
    command: timelineCommand(open.id),
    clusterCount: open.peakClusters,
    ended: entryTime(goneMs),
    resolved: time,
    ...(moment.survey.silenced.has(open.cause.key) && { silenced: true }),
  };
  return told(worded({ ...incident, summary: resolutionOf(incident.summary, incident) }), "resolved", time);
}

/** When a cause that stays will open its incident. A wait starts anew with each progress; other causes add up. */
export function opensAt(track: Track, outbreak: Outbreak, holds: Holds): number {
  const { presentMs = Infinity, spentMs } = track;
  if (outbreak.health === "waiting") return (outbreak.seenMs ?? presentMs) + holds.stuckAfterMs;
  return presentMs - spentMs + (isUrgent(outbreak) ? holds.alertAfterMs : holds.stuckAfterMs);
}

function present(before: Track | undefined, outbreak: Outbreak, moment: Moment): Track | undefined {
  const { nowMs, survey } = moment;
  const { seenMs = nowMs, beganMs = seenMs } = outbreak;
  const { goneMs = -Infinity, ...rest } = before ?? { beganMs, spentMs: 0 };
  const track: Track = { ...rest, presentMs: before?.presentMs ?? Math.min(nowMs, Math.max(seenMs, goneMs)) };
  if (!outbreak.shares.every(({ object, fault }) => moment.sees(object.subject, fault.seenMs))) return before && track;
  if (!track.incident && nowMs < opensAt(track, outbreak, moment)) {
    // The journal knows how long a wait has stood still, so a healthy rollout stores nothing here.
    return outbreak.health === "waiting" && outbreak.seenMs !== undefined ? undefined : track;
  }
  const portrait = portraitOf(outbreak, survey);
  const incident = track.incident ? updated(track.incident, portrait, moment) : opened(portrait, track.beganMs, moment);
  const { summary, clusters, labels, clusterCount, peakClusters } = incident;
  return { ...track, incident, peak: clusterCount === peakClusters ? { summary, clusters, labels } : track.peak };
}

/** A cause that is no longer reported has not gone if what had it cannot be looked at. */
function isOutOfSight({ objects, clusters, cause }: Incident, { survey, sees }: Moment): boolean {
  if (!objects.every((object) => sees(object))) return true;
  if (survey.silenced.has(cause.key)) return false;
  const isObscured = (name: string): boolean => survey.obscured.has(name);
  return objects.map(subjectKey).some(isObscured) || (clusters.length > 0 && clusters.every(isObscured));
}

function absent(before: Track, moment: Moment): Track | undefined {
  const { nowMs, resolveAfterMs } = moment;
  const { presentMs = nowMs, goneMs = nowMs, ...rest } = before;
  const { incident } = rest;
  if (incident && isOutOfSight(incident, moment)) return rest;
  const track = { ...rest, spentMs: rest.spentMs + Math.max(0, nowMs - presentMs), goneMs };
  if (nowMs - goneMs < resolveAfterMs) return track;
  return incident && { ...track, peak: undefined, incident: resolved({ ...track, incident }, moment) };
}

/** Undefined once there is nothing to remember. A track whose incident has resolved is filed, and not folded again. */
export function nextTrack(track: Track | undefined, outbreak: Outbreak | undefined, moment: Moment): Track | undefined {
  return outbreak ? present(track, outbreak, moment) : track && absent(track, moment);
}

/** The incident's step of this index, with the incident as that step left it. */
export function noticeOf(incident: Incident, index: number): Notice {
  const { event, time, ...then } = incident.steps[index] as Step;
  const id = `${incident.id}.${index + 1}`;
  if (event === "resolved") return { id, event, time, incident };
  const { ended, resolved, silenced, ...open } = incident;
  const steps = incident.steps.slice(0, index + 1);
  return { id, event, time, incident: worded({ ...open, ...then, state: "open" as const, steps }) };
}
