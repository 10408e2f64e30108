// A hub's page for each audience. Those who may see the same share one.
import { createHash } from "node:crypto";
import { groupKindOf, groupOf, type Kind, resourceOf } from "../../core/objects.ts";
import { judgesOf } from "../../core/system.ts";
import { upsert } from "../../core/values.ts";
import { someOf } from "../../core/words.ts";
import type { IncidentWithTimeline } from "../incidents/timeline.ts";
import { extrasFrom } from "../report/extras.ts";
import { hubOf } from "../report/hub.ts";
import { pack } from "../report/packing.ts";
import type { Assessment } from "../status/assessment.ts";
import { together } from "../truth/coverage.ts";
import { barringPast, type MayList, Restricted, type Scope, scopesOf } from "./access.ts";
import type { Feed } from "./feed.ts";
import type { Surveyed, Surveyor } from "./surveyor.ts";

export interface Page {
  /** Equal for equal content. */
  readonly version: string;
  readonly packed: string;
}

/** What of the store is kept from a viewer. */
interface Withheld {
  /** By `scopeKey`. */
  readonly scopes: ReadonlySet<string>;
  /** For lack of the right to list these. */
  readonly resources: readonly string[];
  /** The incidents that `scopes` was worked out for. The store may have more by now. */
  readonly incidents: readonly IncidentWithTimeline[] | undefined;
}

/** Stands for what concerns the hub as a whole, such as the incident that Rollcall cannot see it. */
const WHOLE_HUB = "";

function scopeKey(scope: Scope): string {
  return `${groupKindOf(scope)} ${scope.namespace ?? ""} ${scope.isOnlyNamed ?? ""}`;
}

function scopeOf({ apiVersion, kind, namespace }: Assessment): Scope {
  return { group: groupOf(apiVersion), kind, namespace };
}

function clusterKindsOf({ systems }: Surveyed): Kind[] {
  return systems.flatMap(judgesOf).flatMap(({ kind, isCluster }) => (isCluster ? kind : []));
}

export class Pages {
  /** Of the feed's own survey, by what is withheld. */
  readonly #shared = new Map<string, Page>();
  #revision = -1;

  constructor(readonly feed: Feed) {}

  /** All that the server itself may read. */
  whole(surveyed: Surveyed): Page {
    return this.#share(surveyed, { scopes: new Set(), resources: [], incidents: this.feed.past?.incidents });
  }

  /** `surveyor` is the viewer's own, for when they may not list all that the feed's survey has read. */
  async allowed(surveyed: Surveyed, mayList: MayList, surveyor: Surveyor): Promise<Page> {
    const rights = await Promise.all([...this.feed.kindsRead.values()].map((kind) => mayList(kind)));
    if (rights.length > 0 && rights.every(Boolean))
      return this.#share(surveyed, await this.#withheld(surveyed, mayList));
    const source = new Restricted(surveyed.source, mayList);
    // The store's checkpoints and ages come from objects of every kind.
    const question = { ...surveyed, source, listed: source.visible, store: undefined };
    const own = await surveyor.survey(question, this.feed.store);
    const withheld = await this.#withheld(own, mayList);
    const warnings = ["This is only what your token may list. The hub may hold more.", ...own.warnings];
    return this.#build({ ...own, warnings }, { ...withheld, scopes: new Set([...withheld.scopes, WHOLE_HUB]) });
  }

  async #withheld(surveyed: Surveyed, mayList: MayList): Promise<Withheld> {
    const incidents = this.feed.past?.incidents;
    const judges = new Map(surveyed.systems.flatMap(judgesOf).map((judge) => [groupKindOf(judge.kind), judge]));
    const shown = new Map(surveyed.assessments.map(scopeOf).map((scope) => [scopeKey(scope), scope]));
    const told = (incidents ?? []).flatMap((incident) => scopesOf(incident, clusterKindsOf(surveyed)));
    const [scopes, resources] = [new Set<string>(), new Set<string>()];
    for (const [key, scope] of new Map([...shown, ...told.map((one) => [scopeKey(one), one] as const)])) {
      const judge = judges.get(groupKindOf(scope));
      const quoted = judge && scope.isOnlyNamed ? { kind: judge.kind } : judge;
      const barring = quoted && (await barringPast(quoted, scope.namespace, surveyed.source, mayList));
      if (barring?.length === 0) continue;
      scopes.add(key);
      // Naming what bars an incident would tell that there is one.
      if (incidents && shown.has(key)) for (const kind of barring ?? []) resources.add(resourceOf(kind));
    }
    return { scopes, resources: [...resources].sort(), incidents };
  }

  #share(surveyed: Surveyed, withheld: Withheld): Page {
    const { feed } = this;
    if (surveyed !== feed.surveyed || withheld.incidents !== feed.past?.incidents)
      return this.#build(surveyed, withheld);
    if (this.#revision !== feed.revision) this.#shared.clear();
    this.#revision = feed.revision;
    const key = JSON.stringify([[...withheld.scopes], withheld.resources]);
    return upsert(this.#shared, key, () => this.#build(surveyed, withheld));
  }

  #build(surveyed: Surveyed, { scopes, resources, incidents: checked }: Withheld): Page {
    const { past, coverage: whole } = this.feed;
    // A warning of damage names the object whose entry it is.
    const isTold = scopes.size === 0 || whole.complete;
    const coverage = isTold ? whole : { warnings: ["Some of the store is damaged."], complete: false };
    const isAllowed = (scope: Scope): boolean => !scopes.has(scopeKey(scope));
    const incidents = checked?.filter((incident) =>
      incident.objects.length > 0
        ? scopesOf(incident, clusterKindsOf(surveyed)).every(isAllowed)
        : !scopes.has(WHOLE_HUB),
    );
    const note = `Some timelines and incidents are left out, since they may quote ${someOf(resources, 6)}, which your token may not list.`;
    const notes = { warnings: resources.length > 0 ? [note] : [], complete: true };
    const extras = extrasFrom(surveyed.details, past, surveyed.nowMs, (item) => isAllowed(scopeOf(item)));
    const hub = hubOf({ ...surveyed, ...together(surveyed, notes, coverage) }, extras, incidents);
    // The time is sent apart, so that a survey which finds nothing new costs the viewers nothing.
    const packed = pack({ hubs: [{ ...hub, time: "" }], failures: [] });
    return { version: createHash("sha256").update(packed).digest("base64url").slice(0, 16), packed };
  }
}
