// From `KIND=URL` to the sink that it names. A URL may be a secret, so no error quotes it.
import { unescape as percentDecoded } from "node:querystring";
import { UserError } from "../../core/errors.ts";
import { unknownWord } from "../../core/names.ts";
import type { Notices } from "../../engine/incidents/incident.ts";
import type { AlertSink, Appetite } from "../../engine/incidents/outlet.ts";
import { SinkError } from "../../engine/ports.ts";
import { incidentEvent } from "../notify/event.ts";
import { BadAnswer, poster } from "../notify/post.ts";
import { openChannel, TOPIC_ARN } from "../notify/sink.ts";
import { alertmanager } from "./alertmanager.ts";
import { type Format, linkOf } from "./format.ts";
import { pagerDuty } from "./pagerduty.ts";
import { slack } from "./slack.ts";
import { teams } from "./teams.ts";

const FORMATS: ReadonlyMap<string, Format> = new Map(
  Object.entries({ slack, teams, pagerduty: pagerDuty, alertmanager }),
);
const CLOUDEVENTS = "cloudevents";
const KINDS = [...FORMATS.keys(), CLOUDEVENTS];
/** A URL may hold a comma, so one counts only before the next kind. */
const SEPARATOR = new RegExp(`,?\\s+|,(?=(?:${KINDS.join("|")})=)`);
/** These are about the message itself. Any other refusal, such as that of a revoked URL, can be mended. */
const HOPELESS = [400, 413, 422];

export interface Destination {
  /** The kind, and from the second of that kind on its number: `slack-2`. */
  readonly id: string;
  readonly kind: string;
  readonly to: string;
}

export interface SinkSettings {
  /** Where `rollcall serve` shows incidents. */
  readonly link?: string | undefined;
  /** What CloudEvents are signed with. */
  readonly secret?: string | undefined;
}

export interface OpenSink extends AlertSink {
  /** As `send`, and resolves to the sink's answer. */
  ask(notices: Notices, signal: AbortSignal): Promise<string>;
}

/** Each text is one `KIND=URL`, or several with white space or commas between. */
export function parseDestinations(texts: readonly string[]): Destination[] {
  const settings = [...new Set(texts.flatMap((text) => text.split(SEPARATOR)).filter(Boolean))];
  const counts = new Map<string, number>();
  return settings.map((setting) => {
    // Only a short word is quoted, since anything else may be part of a URL.
    const [, word, to = ""] = /^([a-z-]{1,20})=(.*)$/i.exec(setting) ?? [];
    if (!word) throw new UserError(`Give each sink of alerts as KIND=URL, where KIND is one of: ${KINDS.join(", ")}.`);
    const kind = word.toLowerCase();
    if (!KINDS.includes(kind)) throw unknownWord("kind of sink", word, KINDS);
    const number = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, number);
    return { id: number > 1 ? `${kind}-${number}` : kind, kind, to };
  });
}

export function appetiteOf(kind: string): Appetite {
  const { digests, criticalOnly, gapMs, repeatMs } = FORMATS.get(kind) ?? {};
  return { digests, criticalOnly, gapMs, repeatMs };
}

function urlOf({ id, kind, to }: Destination): URL {
  const url = /^https?:\/\/[^\s/]\S*$/i.test(to) && URL.canParse(to) ? new URL(to) : undefined;
  const topic = kind === CLOUDEVENTS ? ", or the ARN of an SNS topic" : "";
  if (!url) throw new UserError(`The sink ${id} needs a URL that starts with https:// or http://${topic}.`);
  const { takesKey, defaultPath } = FORMATS.get(kind) ?? {};
  if (takesKey && !url.username) {
    throw new UserError(
      `The sink ${id} needs its integration key in its URL: https://KEY@events.pagerduty.com/v2/enqueue`,
    );
  }
  if (defaultPath && url.pathname === "/") url.pathname = defaultPath;
  return url;
}

/** @throws UserError unless the destination is one that its kind can send to. */
export function checkDestination(destination: Destination): void {
  if (destination.kind !== CLOUDEVENTS || !TOPIC_ARN.test(destination.to)) urlOf(destination);
}

/** @throws UserError unless it can be the address of a page. */
export function checkLink(link: string): string {
  const url = /^https?:\/\/[^\s/]\S*$/i.test(link.trim()) && URL.canParse(link) ? new URL(link) : undefined;
  if (url && !url.username && !url.password && url.href.length <= 1_000) return url.href;
  throw new UserError("The link must be a URL that starts with https:// or http:// and holds no password.");
}

async function askerOf(
  destination: Destination,
  { link, secret }: SinkSettings,
): Promise<Pick<OpenSink, "name" | "ask">> {
  checkDestination(destination);
  const format = FORMATS.get(destination.kind);
  if (!format) {
    const { name, publish } = await openChannel(destination.to, secret, { quotesSuccess: true });
    return { name, ask: ([notice], signal) => publish(incidentEvent(notice, linkOf(notice, { link })), signal) };
  }
  const url = urlOf(destination);
  const post = poster(url, { anonymous: format.takesKey, quotesSuccess: true });
  const key = percentDecoded(url.username);
  return {
    name: url.host,
    ask(notices, signal) {
      const body = JSON.stringify(format.body(notices, { link, key, nowMs: Date.now() }));
      return post(body, { "content-type": "application/json" }, signal);
    },
  };
}

export async function openAlertSink(destination: Destination, settings: SinkSettings = {}): Promise<OpenSink> {
  const { name, ask } = await askerOf({ ...destination, to: destination.to.trim() }, settings);
  return {
    ...appetiteOf(destination.kind),
    id: destination.id,
    name: `${destination.id} (${name})`,
    ask,
    async send(notices, signal) {
      await ask(notices, signal).catch((error) => {
        if (!(error instanceof BadAnswer)) throw error;
        throw new SinkError(error.message, error.retryAfterMs, HOPELESS.includes(error.status));
      });
    },
  };
}
