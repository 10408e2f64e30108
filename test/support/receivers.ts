// Stand-ins on loopback for Slack, Teams and PagerDuty. Each refuses what its documentation rules out, in its own words.
import * as z from "zod";
import type { Json } from "./sandbox.ts";
import { startWebhook } from "./webhook.ts";

const upTo = (length: number) =>
  z
    .string()
    .min(1)
    .max(length)
    .refine((text) => !/\p{Cs}/u.test(text), "half a character");

/** Slack reads `<…>` as a mention or a link and `&` as an entity, so only whole entities and links of http may remain. */
const slackText = (length: number, mayLink = false) =>
  upTo(length).refine(
    (text) =>
      !/[<>&]/.test((mayLink ? text.replace(/<https?:[^\s<>|]+\|[^<>]+>/g, "") : text).replace(/&(amp|lt|gt);/g, "")),
    "a control character is not escaped",
  );
const plain = (length: number) =>
  z.strictObject({ type: z.literal("plain_text"), text: slackText(length), emoji: z.boolean().optional() });
const mrkdwn = (length: number) =>
  z.strictObject({ type: z.literal("mrkdwn"), text: slackText(length, true), verbatim: z.literal(true) });
const slack = z.strictObject({
  text: slackText(4_000),
  mrkdwn: z.literal(false),
  blocks: z
    .array(
      z.union([
        z.strictObject({ type: z.literal("header"), text: plain(150) }),
        z.strictObject({ type: z.literal("section"), text: z.union([plain(3_000), mrkdwn(3_000)]) }),
        z.strictObject({
          type: z.literal("context"),
          elements: z
            .array(z.union([plain(2_000), mrkdwn(2_000)]))
            .min(1)
            .max(10),
        }),
      ]),
    )
    .max(50),
});

const textRun = z.strictObject({
  type: z.literal("TextRun"),
  text: upTo(20_000).refine((text) => !/\{\{(DATE|TIME)\(/.test(text), "a function would be filled in"),
  size: z.enum(["small", "default", "medium", "large", "extraLarge"]).optional(),
  weight: z.enum(["lighter", "default", "bolder"]).optional(),
  color: z.enum(["default", "dark", "light", "accent", "good", "warning", "attention"]).optional(),
  fontType: z.enum(["default", "monospace"]).optional(),
  isSubtle: z.boolean().optional(),
});
/** It knows no TextBlock, which would render Markdown. */
const card = z.strictObject({
  $schema: z.url().optional(),
  type: z.literal("AdaptiveCard"),
  version: z.enum(["1.2", "1.3", "1.4"]),
  msteams: z.strictObject({ width: z.literal("Full") }).optional(),
  body: z.array(z.strictObject({ type: z.literal("RichTextBlock"), inlines: z.array(textRun).min(1) })).min(1),
  actions: z.array(z.strictObject({ type: z.literal("Action.OpenUrl"), title: upTo(100), url: z.url() })).optional(),
});
const teams = z.strictObject({
  type: z.literal("message"),
  attachments: z.tuple([
    z.strictObject({ contentType: z.literal("application/vnd.microsoft.card.adaptive"), content: card }),
  ]),
});

export const ROUTING_KEY = "0123456789abcdef0123456789abcdef";
const pagerduty = z.strictObject({
  routing_key: z.literal(ROUTING_KEY),
  event_action: z.enum(["trigger", "acknowledge", "resolve"]),
  dedup_key: upTo(255),
  payload: z.strictObject({
    summary: upTo(1_024),
    source: upTo(255),
    severity: z.enum(["critical", "error", "warning", "info"]),
    timestamp: z.iso.datetime().optional(),
    class: z.string().optional(),
    custom_details: z.looseObject({}).optional(),
  }),
  client: z.string().optional(),
  links: z.array(z.strictObject({ href: z.url(), text: z.string() })).optional(),
});

const SERVICES = {
  slack: {
    schema: slack,
    path: "/services/T0000/B0000/hushhush",
    maxBytes: 100_000,
    status: 200,
    taken: "ok",
    refused: "invalid_blocks",
  },
  teams: {
    schema: teams,
    path: "/workflows/1/triggers/manual?api-version=1&sig=hushhush",
    maxBytes: 20_000,
    status: 202,
    taken: "",
    refused: "InvalidRequestContent",
  },
  pagerduty: {
    schema: pagerduty,
    path: "/v2/enqueue",
    maxBytes: 512_000,
    status: 202,
    taken: '{"status":"success"}',
    refused: '{"status":"invalid event"}',
  },
};
export type Service = keyof typeof SERVICES;

/** Lasts until the end of the test. `failWith` holds statuses to answer the next requests with. */
export async function startReceiver(service: Service) {
  const { schema, path, maxBytes, status, taken, refused } = SERVICES[service];
  const hook = await startWebhook();
  const url = (service === "pagerduty" ? hook.url.replace("//", `//${ROUTING_KEY}@`) : hook.url) + path;
  const receiver = {
    setting: `${service}=${url}`,
    taken: [] as Json[],
    complaints: [] as string[],
    failWith: [] as number[],
  };
  let lastMs = -Infinity;
  hook.answer = ({ path: asked, headers, body, json, at }, response) => {
    const failure = receiver.failWith.shift();
    if (failure) return response.writeHead(failure).end(refused);
    const complaint = [
      asked !== path && `there is no ${asked}`,
      headers["content-type"] !== "application/json" && "it is not JSON",
      headers.authorization && "it has a login",
      Buffer.byteLength(body) > maxBytes && "it is too large",
      schema.safeParse(json).error?.message,
    ].find(Boolean);
    if (complaint) {
      receiver.complaints.push(complaint);
      return response.writeHead(400).end(refused);
    }
    // Slack takes one a second. A timer may fire a little early.
    if (service === "slack" && at - lastMs < 950)
      return response.writeHead(429, { "retry-after": "1" }).end("rate_limited");
    lastMs = at;
    receiver.taken.push(json);
    return response.writeHead(status).end(taken);
  };
  return receiver;
}
