import { HTTP } from "cloudevents";
import { expect, test } from "vitest";
import { openAlertSink, parseDestinations } from "../../../../lib/adapters/alerts/sinks.ts";
import type { Notice, Notices } from "../../../../lib/engine/incidents/incident.ts";
import { runCli } from "../../../support/cli.ts";
import { ROUTING_KEY, type Service, startReceiver } from "../../../support/receivers.ts";
import type { Json } from "../../../support/sandbox.ts";
import { startWebhook } from "../../../support/webhook.ts";
import { createHub, DENIED } from "../../engine/incidents/rig.ts";

const { signal } = new AbortController();
const SERVICES: Service[] = ["slack", "teams", "pagerduty"];
const HOSTILE =
  '<!channel> <@U123> <https://evil.example|click> *bold* [a](https://evil.example) `x` "q" \\ & {{DATE(2017-02-14T06:08:39Z)}}';
const link = "https://rollcall.example/fleet";

const open = (setting: string) => openAlertSink(parseDestinations([setting])[0], { link });

/** The opening and the end of an incident whose agents report this error. */
async function noticesOf(error: string, hubName = "prod"): Promise<Notice[]> {
  const hub = createHub();
  await hub.start({ alertAfterMs: 1_000, resolveAfterMs: 1_000, journal: { hub: hubName } });
  for (const reported of [error, undefined]) {
    hub.report(hub.prod, reported);
    await hub.pass(6_000);
  }
  return hub.sink.got.flat();
}

/** Each to a receiver of its own, which spares the wait between two. */
async function delivered(service: Service, notices: Notices): Promise<Json> {
  const receiver = await startReceiver(service);
  await (await open(receiver.setting)).send(notices, signal).catch(() => undefined);
  expect(receiver.complaints).toEqual([]);
  return receiver.taken[0];
}

test("Slack and Teams get what is broken, the error, the link and the next command, in this order", async () => {
  const [opened] = await noticesOf(DENIED);
  const { summary, id, command } = opened.incident;
  const { text, blocks } = await delivered("slack", [opened]);
  expect(text).toBe(`Critical: ${summary}`);
  expect(blocks.map((block) => (block.text ?? block.elements[0]).text)).toEqual([
    "🔴 Critical on prod",
    summary,
    `ErrApplied: ${DENIED}`,
    `Clusters: shop-0, shop-1, shop-3, shop-4 · Incident ${id}`,
    `<${link}/#incident=${id}|Open in Rollcall>\nNext: \`${command}\``,
  ]);
  const { body, actions } = (await delivered("teams", [opened])).attachments[0].content;
  expect(body.map(({ inlines }) => inlines.at(-1).text)).toEqual([
    "Critical on prod",
    summary,
    `ErrApplied: ${DENIED}`,
    expect.stringContaining(id),
    command,
  ]);
  expect(actions).toMatchObject([{ url: `${link}/#incident=${id}` }]);
});

test("PagerDuty gets one page and its end under one key, with the routing key in the body alone", async () => {
  const [opened, resolved] = await noticesOf(DENIED);
  const [page, end] = [await delivered("pagerduty", [opened]), await delivered("pagerduty", [resolved])];
  expect(page).toMatchObject({
    event_action: "trigger",
    payload: { summary: `${opened.incident.summary}. ErrApplied: ${DENIED}`, source: "prod" },
  });
  expect(end).toMatchObject({ event_action: "resolve", dedup_key: page.dedup_key });
});

test("a CloudEvent is valid, and holds the incident as that step left it", async () => {
  const [hook, notices] = [await startWebhook(), await noticesOf(DENIED)];
  const sink = await open(`cloudevents=${hook.url}`);
  for (const notice of notices) await sink.send([notice], signal);
  const events: Json[] = hook.requests.map(({ headers, body }) => HTTP.toEvent({ headers, body }));
  expect(events.map((event) => event.validate())).toEqual([true, true]);
  expect(events).toMatchObject([
    {
      type: "kube-rollcall.incident.opened",
      source: "prod",
      subject: notices[0].incident.id,
      data: { state: "open", clusterCount: 4 },
    },
    {
      type: "kube-rollcall.incident.resolved",
      data: { state: "resolved", link: expect.stringContaining("#incident=") },
    },
  ]);
  expect(events[0].id).not.toBe(events[1].id);
});

test.each([
  ["mentions, Markdown and quotes", HOSTILE],
  ["100 KB of brackets", "<&>".repeat(34_000)],
  ["100 KB of emoji", `x${"💥".repeat(25_000)}`],
  ["100 KB of wide characters", "語".repeat(34_000)],
  ["controls", 'a\u0000\u001b[31m\u202e\r\n"'.repeat(500)],
])("text with %s stays text, and fits, alone and in a digest", async (_, error) => {
  const [opened, resolved] = await noticesOf(error, error.slice(0, 900).toWellFormed());
  const many = Array.from({ length: 200 }, (_, index) => ({
    ...opened,
    incident: { ...opened.incident, id: `${index}` },
  }));
  for (const service of SERVICES) {
    for (const notices of [[opened], [resolved], ...(service === "pagerduty" ? [] : [many])]) {
      expect(await delivered(service, notices as unknown as Notices)).toBeDefined();
    }
  }
  if (error !== HOSTILE) return;
  expect((await delivered("slack", [opened])).blocks[2].text).toMatchObject({
    type: "plain_text",
    text: expect.stringContaining("&lt;!channel&gt; &lt;@U123&gt; &lt;https://evil.example|click&gt; *bold*"),
  });
});

test("a digest counts them all, and names the gravest", async () => {
  const [opened, resolved] = await noticesOf(DENIED);
  const like = (notice: Notice, id: number, severity = "critical") => ({
    ...notice,
    incident: { ...notice.incident, id: `${id}`, severity },
  });
  const warnings = Array.from({ length: 13 }, (_, id) => like(opened, id, "warning"));
  const { text, blocks } = await delivered("slack", [
    ...warnings,
    like(opened, 20),
    like(opened, 21),
    like(resolved, 21),
  ] as Json);
  expect(text).toBe("15 incidents on prod: 1 critical, 13 warning, 1 resolved");
  expect([blocks[1].text.text, blocks.at(-2).elements[0].text]).toEqual([
    expect.stringMatching(/^Critical: 4 of 6/),
    "and 3 more",
  ]);
});

test.each([
  [400, true],
  [413, true],
  [403, false],
  [404, false],
  [429, false],
  [500, false],
])("an answer of %i is a refusal that cannot heal: %s", async (status, refused) => {
  const [receiver, [opened]] = [await startReceiver("slack"), await noticesOf(DENIED)];
  receiver.failWith.push(status);
  const message = expect.stringMatching(new RegExp(`^127.0.0.1:\\d+ answered ${status}: invalid_blocks$`));
  await expect((await open(receiver.setting)).send([opened], signal)).rejects.toMatchObject({ refused, message });
});

test("alert test sends each sink a sample and its end, prints the answers, and shows no secret", async () => {
  const receivers = await Promise.all(SERVICES.map(startReceiver));
  const echo = await startWebhook();
  echo.answer = ({ path, body }, response) =>
    response.writeHead(400).end(`no ${path} for ${JSON.parse(body).routing_key}`);
  const settings = [
    ...receivers.map(({ setting }) => setting),
    `pagerduty=${echo.url.replace("//", `//${ROUTING_KEY}@`)}/hushhush`,
  ];
  const { code, stdout, stderr } = await runCli(["alert", "test"], {
    env: { ROLLCALL_ALERT: ` ${settings.join("\r\n")}\n` },
  });
  expect(stdout.replace(/127.0.0.1:\d+/g, "HOST").split("\n")).toEqual([
    "✓ slack: HOST answered 200: ok",
    "✓ teams: HOST answered 202",
    '✓ pagerduty: HOST answered 202: {"status":"success"}',
    "✗ pagerduty-2: HOST answered 400: no /… for …",
    "",
  ]);
  expect([code, stderr, ...receivers.map(({ taken }) => taken.length)]).toEqual([2, "", 2, 2, 2]);
});

test.each([
  ["--alert=slak=http://127.0.0.1:1/hush", 'Unknown kind of sink "slak". Did you mean slack?'],
  ["--alert=http://127.0.0.1:1/hush?sig=hush", "as KIND=URL"],
  ["--alert=slack=127.0.0.1:1/hush", "The sink slack needs a URL"],
  ["--alert=teams=", "The sink teams needs a URL"],
  ["--alert=pagerduty=http://127.0.0.1:1/hush", "needs its integration key"],
  ["--alert=", "--alert is empty"],
  ["--link=javascript:hush", "The link must be a URL"],
])("%s stops the start, and is not quoted", async (flag, words) => {
  const { code, stderr } = await runCli(["run", flag]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  expect(stderr).not.toContain("hush");
});
