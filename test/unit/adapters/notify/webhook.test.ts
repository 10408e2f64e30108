import { type CloudEvent, HTTP } from "cloudevents";
import getPort from "get-port";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { openSink } from "../../../../lib/adapters/notify/sink.ts";
import { nextHead } from "../../../../lib/engine/journal/next.ts";
import { startWebhook } from "../../../support/webhook.ts";

const SECRET = `whsec_${Buffer.from("a key of 24 bytes or more").toString("base64")}`;
const { signal } = new AbortController();

function entryOf(hub = "hub", namespace: string | null = "fleet-default") {
  const verdict = { health: "failed", state: "ErrApplied", message: "größer als 💥", causes: [], counts: {} } as const;
  const subject = { group: "fleet.cattle.io", kind: "Bundle", namespace: namespace ?? undefined, name: "web" };
  return nextHead(undefined, { verdict }, { hub, subject, nowMs: 1e12 }).entry;
}

test.each([
  ["hub", "fleet-default", "hub", "Bundle/fleet-default/web"],
  ["https://10.0.0.1:6443", null, "https://10.0.0.1:6443", "Bundle/web"],
  ["prod: süd", null, "prod%3A%20s%C3%BCd", "Bundle/web"],
])("the CloudEvents SDK reads the event of hub %s", async (hub, namespace, source, subject) => {
  const [hook, entry] = [await startWebhook(), entryOf(hub, namespace)];
  await (await openSink(hook.url)).send(entry, signal);

  const event = HTTP.toEvent(hook.requests[0]) as CloudEvent;
  expect(event.validate()).toBe(true);
  expect(event).toMatchObject({ specversion: "1.0", type: "kube-rollcall.verdict.changed", source, subject });
  expect([event.id, event.time, event.data]).toEqual([entry.id, entry.time, entry]);
  expect(hook.requests[0].headers).not.toHaveProperty("webhook-signature");
});

test("Standard Webhooks' library accepts the signature, and only for that body and secret", async () => {
  const hook = await startWebhook();
  // As they come out of a file.
  await (await openSink(`${hook.url}/hook?key=1\n`, `${SECRET}\n`)).send(entryOf(), signal);

  const [{ path, body, headers }] = hook.requests;
  expect([path, headers["webhook-id"]]).toEqual(["/hook?key=1", entryOf().id]);
  expect(new Webhook(SECRET).verify(body, headers)).toMatchObject({ id: entryOf().id });
  expect(() => new Webhook(SECRET).verify(body.replace("failed", "ready"), headers)).toThrow();
  expect(() => new Webhook("whsec_b3RoZXIh").verify(body, headers)).toThrow();
});

test.each([
  [400, true],
  [500, true],
  [429, false],
  [503, false],
])("an answer of %i is quoted in one short line; that it refuses the one event is %s", async (status, refused) => {
  const hook = await startWebhook();
  hook.answer = (_, response) => response.writeHead(status).write(`invalid\n\u001b\u202epayload ${"x".repeat(9_000)}`);

  const message = expect.stringMatching(/answered \d+: invalid payload x{183}…$/);
  await expect((await openSink(hook.url)).send(entryOf(), signal)).rejects.toMatchObject({ message, refused });
});

test("a redirect is not followed", async () => {
  const [hook, other] = [await startWebhook(), await startWebhook()];
  hook.answer = (_, response) => response.writeHead(307, { location: other.url }).end();

  await expect((await openSink(hook.url)).send(entryOf(), signal)).rejects.toThrow(
    /307, and redirects are not followed/,
  );
  expect(other.requests).toEqual([]);
});

test.each([
  ["7", 7_000],
  ["Thu, 01 Jan 2026 00:01:00 GMT", 60_000],
  ["soon", undefined],
])("429 with Retry-After: %s", async (header, retryAfterMs) => {
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.parse("2026-01-01T00:00:00Z"));
  onTestFinished(() => now.mockRestore());
  const hook = await startWebhook();
  hook.answer = (_, response) => response.writeHead(429, { "retry-after": header }).end();

  await expect((await openSink(hook.url)).send(entryOf(), signal)).rejects.toMatchObject({ retryAfterMs });
});

test("a sink that never answers is given up on, and one whose body never ends has taken the event", async () => {
  const hook = await startWebhook();
  hook.answer = () => {};
  const impatient = await openSink(hook.url, undefined, { timeoutMs: 100 });
  await expect(impatient.send(entryOf(), signal)).rejects.toThrow("did not answer within 0.1 s");

  hook.answer = (_, response) => response.writeHead(200).write("and so on");
  await expect((await openSink(hook.url)).send(entryOf(), signal)).resolves.toBeUndefined();
});

test("of a URL, only its host is ever told", async () => {
  const hook = await startWebhook();
  hook.answer = ({ path }, response) => response.writeHead(404).end(`no such hook: ${path}`);
  const [host, closed] = [new URL(hook.url).host, `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`];
  const failureAt = async (where: string) => {
    const sink = await openSink(`http://user:hush@${where}/hush?hush`);
    return [sink.name, await sink.send(entryOf(), signal).catch(({ message }) => message)];
  };

  expect(await failureAt(host)).toEqual([host, `${host} answered 404: no such hook: /…?…`]);
  expect(await failureAt(closed)).toEqual([closed, `${closed} cannot be reached (ECONNREFUSED)`]);
  expect(hook.requests[0].headers.authorization).toBe(`Basic ${btoa("user:hush")}`);
});

test.each([
  ["hooks.example/hush", undefined, /starts with https/],
  ["file:///hush", undefined, /starts with https/],
  ["arn:aws:sqs:us-east-1:123456789012:hush", undefined, /ARN of an SNS topic/],
  ["http://127.0.0.1:1", "hush, no base64!", /not base64/],
])("%s with secret %s is refused, and not quoted", async (destination, secret, message) => {
  const error = await openSink(destination, secret).catch(String);
  expect(error).toMatch(message);
  expect(error).not.toContain("hush");
});
