// What the page takes from the store: each object's recent entries, and the incidents. After the first time, only what
// is new is read.
import { groupBy, sameValue } from "../../core/values.ts";
import type { Incident } from "../../engine/incidents/incident.ts";
import { readIncidents } from "../../engine/incidents/read.ts";
import { type JournalEntry, subjectKey } from "../../engine/journal/entry.ts";
import { readLatest, readSpan } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";
import { type IncidentWithTimeline, withTimeline } from "../incidents/timeline.ts";
import type { Coverage } from "../truth/coverage.ts";
import type { Change } from "./data.ts";

/** These keep the page small. `rollcall history` and `rollcall incidents` have the rest. */
const MOST = { entries: 20_000, changesEach: 30, resolved: 50, incidentAgeMs: 30 * 86_400_000 };
/** Entries of different objects are not stored in the order of their times. */
const OVERLAP_MS = 10_000;
/** The objects' latest entries are read again this often, which also finds those that the overlap has missed. */
const LATEST_MS = 60_000;

function changeOf(entry: JournalEntry): Change {
  const { time, event, health, state, message, cause, revision, milestones = [], notReadySince, skipped } = entry;
  const reached = milestones.length > 0 && `reached ${Math.max(...milestones)}% of its clusters`;
  const words = [message, cause, reached].filter(Boolean).join("; ");
  const standing = { health, state, revision, message: words };
  return { time, standing, notReadySince, skipped, isGap: event === "gone" || undefined };
}

function isIn(namespace: string | undefined, { objects }: Incident): boolean {
  return !namespace || objects.length === 0 || objects.some((object) => (object.namespace ?? namespace) === namespace);
}

export class Past {
  /** By `subjectKey`, oldest first. */
  readonly changes = new Map<string, readonly Change[]>();
  /** By `subjectKey`. */
  latest = new Map<string, JournalEntry>();
  /** Newest first. */
  incidents: readonly IncidentWithTimeline[] = [];
  readonly #damage = new Set<string>();
  readonly #onDamaged = ({ message }: Error): void => void this.#damage.add(message);
  #newestMs: number | undefined;
  #latestReadAt = -Infinity;

  constructor(
    private readonly store: Store,
    private readonly namespace?: string | undefined,
  ) {}

  get coverage(): Coverage {
    return { warnings: [...this.#damage], complete: this.#damage.size === 0 };
  }

  /** Resolves to whether anything is new. `nowMs` is the time that the page shows. */
  async refresh(nowMs: number): Promise<boolean> {
    const [onDamaged, startedAt] = [this.#onDamaged, Date.now()];
    const sinceMs = this.#newestMs && this.#newestMs - OVERLAP_MS;
    const entries = await readSpan(this.store, { sinceMs, limit: MOST.entries, onDamaged });
    if (entries[0]) this.#newestMs = Math.min(startedAt, Date.parse(entries[0].time));
    // An object with no entry among the hub's newest still has its latest one.
    if (startedAt - this.#latestReadAt >= LATEST_MS) {
      this.latest = await readLatest(this.store, { onDamaged });
      this.#latestReadAt = startedAt;
      entries.push(...this.latest.values());
    }
    const changed = new Set<string>();
    for (const [key, own] of groupBy(entries, subjectKey)) if (this.#add(key, own)) changed.add(key);
    return (await this.#readIncidents(nowMs, changed)) || changed.size > 0;
  }

  /** Returns whether any of the entries is new. */
  #add(key: string, entries: readonly JournalEntry[]): boolean {
    for (const entry of entries) if (entry.time > (this.latest.get(key)?.time ?? "")) this.latest.set(key, entry);
    const known = this.changes.get(key) ?? [];
    const byTime = new Map([...known, ...entries.map(changeOf)].map((change) => [change.time, change]));
    const changes = [...byTime.values()].sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
    this.changes.set(key, changes.slice(-MOST.changesEach));
    return !sameValue(known, this.changes.get(key));
  }

  async #readIncidents(nowMs: number, changed: ReadonlySet<string>): Promise<boolean> {
    const span = { sinceMs: nowMs - MOST.incidentAgeMs, onDamaged: this.#onDamaged };
    const before = new Map(this.incidents.map((incident) => [incident.id, incident]));
    const found: IncidentWithTimeline[] = [];
    let resolved = 0;
    for (const incident of await readIncidents(this.store, span)) {
      if (!isIn(this.namespace, incident) || (incident.resolved && ++resolved > MOST.resolved)) continue;
      const known = before.get(incident.id);
      const hasNewEntries = [...incident.objects, ...incident.sources].some((one) => changed.has(subjectKey(one)));
      const isAsKnown = known && !hasNewEntries && sameValue(known, { ...incident, timeline: known.timeline });
      found.push(isAsKnown ? known : await withTimeline(this.store, incident));
    }
    const isNews = found.length !== before.size || found.some((incident) => before.get(incident.id) !== incident);
    if (isNews) this.incidents = found;
    return isNews;
  }
}
