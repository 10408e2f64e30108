// What the words in a status mean, whichever operator wrote them.
import { LRUCache } from "lru-cache";

export type Tone = "paused" | "bad" | "busy" | "good";

/** Longer text is a log or a stack trace, whose start says enough. */
const READ_LENGTH = 400;

function anyOf(words: string): string {
  return `(?:${words
    .trim()
    .split(/\s*,\s*/)
    .join("|")})`;
}

/** One of the words, anywhere, unless it is denied as in `NoErrors` or `NotPaused`. */
function mention(words: string): RegExp {
  return new RegExp(`(?<!\\b(?:no|not|non|without|zero|0) )\\b${anyOf(words)}\\b`);
}

const FAULTS = `fail, fails, failed, failing, failures?, err, errors?, errored, invalid, degraded, unhealthy, stalled,
  stuck, rejected, denied, refused, forbidden, unauthori[sz]ed, crash(?:ed|ing)?, back ?off, timed out, exceeded,
  unreachable, broken, fatal, exception, aborted, lost, faulted, faulty, corrupt(?:ed)?, misconfigured, unrecoverable,
  unsuccessful, non ?compliant, unable, cannot, can t, could not, couldn t`;
/** These explain why something is not ready. As the name of a true condition they are often only a remark. */
const LACKS = `missing, not found, timeout, expired, revoked, conflict(?:s|ed|ing)?, mismatch, unsupported, insufficient,
  not allowed, not permitted, not supported, unschedulable, terminal, critical, bad, malformed, violations?, offline,
  disconnected, already exists, limit reached, red`;
const ACTIVITIES = `progressing, in ?progress, reconciling, pending, waiting, awaiting, queued, creating, provisioning,
  initiali[sz]ing, installing, deploying, updating, upgrading, issuing, scaling, resizing, rolling, migrating, starting,
  restarting, stopping, deleting, terminating, draining, restoring, recovering, bootstrapping, configuring, applying,
  syncing, processing, preparing, building, unpacking`;
const ACHIEVEMENTS = `ready, available, healthy, succeeded, success, successful, completed?, deployed, installed,
  established, provisioned, synced, synchroni[sz]ed, in sync, up to date, reconciled, applied, programmed, valid`;

const FAULT = mention(FAULTS);
const LACK = mention(LACKS);
const PAUSE = mention("paused?, suspend(?:ed)?, hibernat(?:ed|ion|ing), stopped, halted");
const ACTIVITY = mention(ACTIVITIES);
const UNFINISHED = new RegExp(
  `\\b(?:(?:not|un) ?${anyOf(`${ACHIEVEMENTS}, running, started`)}|out of sync|outdated|yellow|warn(?:ing)?|partial(?:ly)?)\\b|^(?:new|init|scheduled|submitted)$`,
);
/** Any other activity that opens or ends a phase, such as `Promoting`. */
const GERUND = /^[a-z]{3,}ing\b|\b[a-z]{3,}ing$/;
const STEADY = /\b(?:running|serving|listening|streaming|passing|existing|working|operating|monitoring|nothing)\b/;
const GOOD = new RegExp(
  `^(?:(?:health|cluster|state|phase|status) )?${anyOf(`${ACHIEVEMENTS}, running, active, bound, online, ok, green, compliant, stable, done, connected, serving, passed`)}$`,
);
const ENDS_WELL = new RegExp(`(?<!\\bnot )\\b${anyOf(`${ACHIEVEMENTS}, running, active, finished, done, expected`)}$`);
const NAMES_A_GOAL = new RegExp(
  `(?<!\\bnot )\\b${anyOf(`${ACHIEVEMENTS}, accepted, admitted, configured, resolved`)}$`,
);

const SPLIT = new LRUCache<string, string>({ max: 2_000 });

/** `HEALTH_OK`, `healthOk` and `Health-OK` all give `health ok`. */
export function wordsOf(text: string): string {
  const start = text.slice(0, READ_LENGTH);
  const known = SPLIT.get(start);
  if (known !== undefined) return known;
  const words = start
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();
  SPLIT.set(start, words);
  return words;
}

/** Of a phase or a reason. Only a plain word is good: `Ready`, but not `ReadyForReview`. */
export function toneOf(text: string): Tone | undefined {
  const words = wordsOf(text);
  if (FAULT.test(words)) return "bad";
  if (PAUSE.test(words)) return "paused";
  if (/^(?:waiting|pending|awaiting)\b/.test(words)) return "busy";
  if (LACK.test(words)) return "bad";
  if (GOOD.test(words)) return "good";
  if (UNFINISHED.test(words)) return "busy";
  if (ENDS_WELL.test(words)) return undefined;
  return ACTIVITY.test(words) || (GERUND.test(words) && !STEADY.test(words)) ? "busy" : undefined;
}

/** What a condition of this name says when it is true. `good` is a goal that is reached, such as `CertificatesReady`. */
export function toneOfType(type: string): Tone | undefined {
  const words = wordsOf(type);
  if (NAMES_A_GOAL.test(words)) return "good";
  // A setting such as `PauseEnabled` or `ScalingLimited` tells of no state.
  if (/\b(?:enabled|allowed|supported|active|limited|free)$/.test(words)) return undefined;
  if (FAULT.test(words) || /\b(?:not ready|unavailable|terminal|conflicted|fallback|orphan(?:ed)?)$/.test(words))
    return "bad";
  if (PAUSE.test(words)) return "paused";
  return ACTIVITY.test(words) ? "busy" : undefined;
}

/** Whether free text tells of a fault. */
export function tellsOfFault(message: string): boolean {
  return FAULT.test(wordsOf(message));
}

/** Whether a reason such as `NewReplicaSetAvailable` says that the work is over. */
export function endsWell(reason: string): boolean {
  return ENDS_WELL.test(wordsOf(reason));
}
