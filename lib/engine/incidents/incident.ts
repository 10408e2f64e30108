// An incident, as it is stored, exported, printed and sent. Later releases must go on reading it.
import * as z from "zod";
import { HEALTHS } from "../../core/health.ts";

const SEVERITIES = ["warning", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Always in UTC with milliseconds, so that times sort as text. */
const time = z.iso.datetime({ precision: 3 });
const word = z.string().max(1_000);
const text = z.string().max(5_000);
const count = z.int().nonnegative();
const object = z.object({ group: word, kind: word.min(1), namespace: word.optional(), name: word.min(1) });

/** One time that people were told of an incident. */
const stepSchema = z.object({
  event: z.enum(["opened", "updated", "resolved"]),
  time,
  severity: z.enum(SEVERITIES),
  clusterCount: count,
  summary: text,
});
export type Step = z.output<typeof stepSchema>;

export const incidentSchema = z.object({
  /** `20260306-031400-7c41ab`: when it opened, so that IDs sort by time. */
  id: z.string().regex(/^\d{8}-\d{6}-[\da-f]{6}$/),
  hub: word,
  state: z.enum(["open", "resolved"]),
  /** The highest that it has had, so that whoever was paged also hears of the end. */
  severity: z.enum(SEVERITIES),
  /** `summary`, `cause.message` and `command`, a line each. */
  message: text,
  /** What is broken and how widely, in one sentence. */
  summary: text,
  /** The command to run next. */
  command: text,
  cause: z.object({
    key: word,
    health: z.enum(HEALTHS),
    state: word,
    message: text,
    /** Its clusters or objects differ in their words, and `message` is that of one. */
    isExample: z.literal(true).optional(),
  }),
  /** By ID: those that have it now or, once it is resolved, those that had it at its peak. A very long list is cut. */
  clusters: z.array(word),
  clusterCount: count,
  peakClusters: count,
  /** The objects whose cause it is or was. A very long list is cut. */
  objects: z.array(object),
  /** The objects that those belong to, such as a Bundle's GitRepo. */
  sources: z.array(object),
  /** Those that all its clusters share, and that no unaffected cluster has. */
  labels: z.record(word, word),
  /** The revisions that brought it. Empty if it came without a new revision. */
  revisions: z.array(word),
  lastGoodRevision: word.optional(),
  /** When the cause was first there. */
  began: time,
  opened: time,
  /** When the cause was last there. It resolves `--resolve-after` later. */
  ended: time.optional(),
  resolved: time.optional(),
  /** It resolved because what is broken was silenced. */
  silenced: z.literal(true).optional(),
  /** Oldest first. */
  steps: z.array(stepSchema).min(1),
});
export type Incident = z.output<typeof incidentSchema>;

/** One step for a sink, with the incident as it stood then. */
export interface Notice {
  /** The same each time that this step is sent. */
  readonly id: string;
  readonly event: Step["event"];
  readonly time: string;
  readonly incident: Incident;
}

/** What one request carries. Several notices are a digest. */
export type Notices = readonly [Notice, ...Notice[]];

export interface Holds {
  /** How long a failure or a silent agent lasts before it is an incident, and the least time between two messages. */
  readonly alertAfterMs: number;
  /** The same for what has drifted, is unknown, or waits without progress. */
  readonly stuckAfterMs: number;
  /** How long a cause must be gone before its incident resolves. */
  readonly resolveAfterMs: number;
}

export const DEFAULT_HOLDS: Holds = { alertAfterMs: 120_000, stuckAfterMs: 30 * 60_000, resolveAfterMs: 120_000 };
