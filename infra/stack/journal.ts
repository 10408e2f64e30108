// The stack's share of the journal: where its events and alerts go, and the fleet's health in CloudWatch.
import * as z from "zod";
import { checkDestination, checkLink, parseDestinations } from "../../lib/adapters/alerts/sinks.ts";
import { SECRET_ARN, TOPIC_ARN } from "../../lib/adapters/notify/sink.ts";
import { messageOf } from "../../lib/core/errors.ts";
import { HEALTHS } from "../../lib/core/health.ts";
import type { Fields } from "../../lib/core/objects.ts";
import { HEALTH_METRICS, METRICS_NAMESPACE, OBJECTS_METRIC } from "../../lib/lambda/telemetry.ts";
import type { Stack } from "./stack.ts";

const webhookUrl = z.url({ protocol: /^https?$/ });

/** Empty, or a text that `check` accepts. */
function checkedBy(check: (text: string) => unknown): z.ZodType<string> {
  return z.string().superRefine((text, context) => {
    try {
      if (text) check(text);
    } catch (error) {
      context.addIssue(messageOf(error).replace(/[.?]$/, ""));
    }
  });
}

export const JOURNAL_PARAMETERS = {
  alert: checkedBy((text) => {
    for (const sink of parseDestinations([text])) if (!SECRET_ARN.test(sink.to)) checkDestination(sink);
  }),
  link: checkedBy(checkLink),
  alertAfterMinutes: z.coerce.number().min(0),
  stuckAfterMinutes: z.coerce.number().min(0),
  resolveAfterMinutes: z.coerce.number().min(0),
  notify: z
    .string()
    .refine(
      (to) => to === "" || TOPIC_ARN.test(to) || SECRET_ARN.test(to) || webhookUrl.safeParse(to).success,
      "expected a URL, an SNS topic's ARN, or the ARN of a secret that holds a URL",
    ),
  retainDays: z.union([z.literal(""), z.coerce.number().int().min(0)], "expected a number of days, or nothing"),
  silentAfterMinutes: z.coerce.number().min(1),
  // An alarm looks back a day at most.
  fleetAlarmMinutes: z.coerce.number().min(0).max(1440).multipleOf(5),
};

/** What the watcher must be allowed in order to send events and alerts: the topics to publish to, and the secrets to read. */
export function eventResources({ alert, notify, notifySecret }: Stack): { topics: string[]; secrets: string[] } {
  const destinations = [...new Set([notify, ...parseDestinations([alert]).map(({ to }) => to)])];
  return {
    topics: destinations.filter((to) => TOPIC_ARN.test(to)),
    secrets: [...destinations.filter((to) => SECRET_ARN.test(to)), ...(notifySecret ? [notifySecret] : [])],
  };
}

/** The dashboard's first row. */
export function fleetWidgets({ name }: Stack, region: string): Fields[] {
  const widget = (title: string, metrics: unknown[], more: Fields = {}): Fields => ({
    type: "metric",
    width: 8,
    height: 6,
    properties: { title, region, stat: "Maximum", period: 300, metrics, ...more },
  });
  const series = (metric: string): string[] => [METRICS_NAMESPACE, metric, "service", name];
  // Kinds come and go with their objects, so they are searched for.
  const search = `{${METRICS_NAMESPACE},service,kind,health} MetricName="${OBJECTS_METRIC}" service="${name}" NOT health="ready"`;
  return [
    widget(
      "Objects by health",
      HEALTHS.map((health) => series(HEALTH_METRICS[health])),
      { stacked: true },
    ),
    widget("Not ready, by kind", [[{ id: "kinds", expression: `SEARCH('${search}', 'Maximum', 300)` }]]),
    widget(
      "Open incidents, and what is unsent",
      ["CriticalIncidents", "WarningIncidents", "UnsentAlerts", "UnsentEvents"].map(series),
    ),
  ];
}
