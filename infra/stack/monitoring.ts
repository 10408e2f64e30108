import { deadLetterQueueName, queueName } from "../../lib/adapters/aws/names.ts";
import type { Fields } from "../../lib/core/objects.ts";
import { METRICS_NAMESPACE, type Metric } from "../../lib/lambda/telemetry.ts";
import { fleetWidgets } from "./journal.ts";
import { logicalId, type Resources, type Stack } from "./stack.ts";

type Series = readonly [namespace: string, name: string, dimension: string, value: string];

interface Alarm {
  /** As docs/install/aws.md lists it. */
  readonly name: string;
  readonly means: string;
  readonly series: Series;
  readonly when: Fields;
}

const own = (stack: Stack, metric: Metric): Series => [METRICS_NAMESPACE, metric, "service", stack.name];
const oldestMessage = (stack: Stack, name: string): Series => [
  "AWS/SQS",
  "ApproximateAgeOfOldestMessage",
  "QueueName",
  queueName(stack.name, name),
];
const deadLetters = (stack: Stack, name: string): Series => [
  "AWS/SQS",
  "ApproximateNumberOfMessagesVisible",
  "QueueName",
  deadLetterQueueName(stack.name, name),
];
const ofFunction = (stack: Stack, metric: string, name: string): Series => [
  "AWS/Lambda",
  metric,
  "FunctionName",
  `${stack.name}-${name}`,
];

function above(Threshold: number, Statistic: string, Period: number, EvaluationPeriods = 1): Fields {
  return {
    ComparisonOperator: "GreaterThanThreshold",
    Threshold,
    Statistic,
    Period,
    EvaluationPeriods,
    TreatMissingData: "notBreaching",
  };
}

function journalAlarms(stack: Stack): Alarm[] {
  const minutes = stack.fleetAlarmMinutes;
  const fleetFailing = {
    name: "fleet-failing",
    means: `For ${minutes} minutes some object of the fleet has been failed. rollcall status -A names it.`,
    series: own(stack, "FailedObjects"),
    when: above(0, "Minimum", 300, minutes / 5),
  };
  const eventsUnsent = {
    name: "events-unsent",
    means: "Events have waited for their sink for 15 minutes.",
    series: own(stack, "UnsentEvents"),
    when: above(0, "Minimum", 300, 3),
  };
  const ofAlerts = [
    {
      name: "alerts-unsent",
      means: "Alerts have waited for their sink for 10 minutes, so nobody may know of an incident.",
      series: own(stack, "UnsentAlerts"),
      when: above(0, "Minimum", 300, 2),
    },
    {
      name: "alert-refused",
      means: "A sink has refused an alert, which is not sent again.",
      series: own(stack, "RefusedAlerts"),
      when: above(0, "Sum", 900),
    },
  ];
  return [
    ...(minutes > 0 ? [fleetFailing] : []),
    ...(stack.notify ? [eventsUnsent] : []),
    ...(stack.alert ? ofAlerts : []),
  ];
}

function alarms(stack: Stack): Alarm[] {
  return [
    ...journalAlarms(stack),
    {
      name: "watcher-heartbeat",
      means: "No watcher has been active for 5 minutes, so status is going stale.",
      series: own(stack, "Heartbeats"),
      when: { ...above(1, "Sum", 60, 5), ComparisonOperator: "LessThanThreshold", TreatMissingData: "breaching" },
    },
    {
      name: "watch-failing",
      means: "The watcher has failed to follow some kind for 10 minutes.",
      series: own(stack, "WatchFailures"),
      when: above(0, "Sum", 120, 5),
    },
    {
      name: "targets-failing",
      means: "An object has failed several passes in a row and keeps its old status.",
      series: own(stack, "RepeatedFailures"),
      when: above(0, "Sum", 900),
    },
    {
      name: "yielding",
      means: "Another controller writes the same fields, so Rollcall leaves an object alone for an hour.",
      series: own(stack, "Yields"),
      // A contest that goes on is reported about once an hour.
      when: { ...above(0, "Sum", 900, 5), DatapointsToAlarm: 1 },
    },
    {
      name: "lease-lapsed",
      means: "A takeover's Hold has run out, so the stock controller writes that part's fields again.",
      series: own(stack, "LapsedLeases"),
      // It is counted at each third of the Hold's duration, for as long as it lasts.
      when: above(0, "Sum", 900),
    },
    ...[...stack.workers, stack.watcher].flatMap(({ name }) => [
      {
        name: `${name}-errors`,
        means: `${name} has crashed, timed out or run out of memory three times within an hour.`,
        series: ofFunction(stack, "Errors", name),
        // An error is dated at the start of its invocation, which for the watcher may be 14 minutes earlier.
        when: above(2, "Sum", 3600),
      },
      {
        name: `${name}-throttles`,
        means: `Lambda has refused to start ${name} in 3 of 5 minutes, for lack of concurrency.`,
        series: ofFunction(stack, "Throttles", name),
        when: { ...above(0, "Sum", 60, 5), DatapointsToAlarm: 3 },
      },
    ]),
    ...stack.workers.flatMap(({ name }) => [
      {
        name: `${name}-oldest-message`,
        means: `A message has waited over 5 minutes for ${name}.`,
        series: oldestMessage(stack, name),
        when: above(300, "Maximum", 60, 3),
      },
      {
        name: `${name}-dead-letters`,
        means: `A message for ${name} has been given up on.`,
        series: deadLetters(stack, name),
        when: above(0, "Maximum", 300),
      },
    ]),
  ];
}

function alarmResource(stack: Stack, { name, means, series, when }: Alarm): Fields {
  const [Namespace, MetricName, Name, Value] = series;
  const topic = stack.alarmTopic ?? { Ref: "AlarmTopic" };
  return {
    Type: "AWS::CloudWatch::Alarm",
    Properties: {
      AlarmName: `${stack.name}-${name}`,
      AlarmDescription: `${means} See "Alarms" in Rollcall's docs/install/aws.md.`,
      Namespace,
      MetricName,
      Dimensions: [{ Name, Value }],
      ...when,
      AlarmActions: [topic],
      OKActions: [topic],
    },
  };
}

function dashboard(stack: Stack): Fields {
  const region = `\${AWS::Region}`;
  const workers = stack.workers.map(({ name }) => name);
  const lambda = (metric: string, names: string[]): Series[] => names.map((name) => ofFunction(stack, metric, name));
  const ours = (...metrics: Metric[]): Series[] => metrics.map((metric) => own(stack, metric));
  const table = (metric: string): Series => ["AWS/DynamoDB", metric, "TableName", stack.name];
  const graph = (title: string, stat: string, metrics: Series[]): Fields => ({
    type: "metric",
    width: 8,
    height: 6,
    properties: { title, region, stat, period: 60, metrics },
  });
  const sources = [...workers, "watcher"].map((name) => `SOURCE '/aws/lambda/${stack.name}-${name}'`).join(" | ");
  const query = `${sources} | filter level in ["WARN", "ERROR"] | fields @timestamp, system, message | sort @timestamp desc | limit 50`;
  const widgets = [
    ...fleetWidgets(stack, region),
    graph("Watcher", "Sum", ours("Heartbeats", "WatchFailures")),
    graph("Writes", "Sum", ours("Writes", "WouldWrites")),
    graph(
      "Trouble",
      "Sum",
      ours("Failures", "RepeatedFailures", "Yields", "Sheds", "MalformedMessages", "LapsedLeases"),
    ),
    graph(
      "Oldest message (seconds)",
      "Maximum",
      workers.map((name) => oldestMessage(stack, name)),
    ),
    graph(
      "Dead letters",
      "Maximum",
      workers.map((name) => deadLetters(stack, name)),
    ),
    graph("Table units", "Sum", [table("ConsumedReadCapacityUnits"), table("ConsumedWriteCapacityUnits")]),
    graph("Invocations", "Sum", lambda("Invocations", workers)),
    graph("Duration (p99)", "p99", lambda("Duration", workers)),
    graph("Function errors", "Sum", lambda("Errors", [...workers, "watcher"])),
    graph("Function throttles", "Sum", lambda("Throttles", [...workers, "watcher"])),
    { type: "log", width: 24, height: 8, properties: { title: "Warnings and errors", region, view: "table", query } },
  ];
  return {
    Type: "AWS::CloudWatch::Dashboard",
    Properties: {
      // Dashboards are global, stacks are not.
      DashboardName: { "Fn::Sub": `${stack.name}-${region}` },
      DashboardBody: { "Fn::Sub": JSON.stringify({ widgets }) },
    },
  };
}

export function monitoring(stack: Stack): Resources {
  return {
    ...(stack.alarmTopic
      ? {}
      : { AlarmTopic: { Type: "AWS::SNS::Topic", Properties: { TopicName: `${stack.name}-alarms` } } }),
    ...Object.fromEntries(alarms(stack).map((alarm) => [logicalId(alarm.name, "Alarm"), alarmResource(stack, alarm)])),
    Dashboard: dashboard(stack),
  };
}
