import { expect, test } from "vitest";
import { decodeMessage, encodeMessage } from "../../../lib/engine/message.ts";

const target = { kind: "Bundle", namespace: "fleet-default", name: "web" };

test("many changes are split into messages that can each be read", () => {
  const changed = Array.from({ length: 1001 }, (_, index) => ({ ...target, resourceVersion: `${index}` }));

  const messages = encodeMessage("fleet-status", { target, rebuild: false, changed });

  expect(messages.flatMap(({ body }) => decodeMessage(body).changed)).toEqual(changed);
});

test("too many changes are refused for their number, before any is looked at", () => {
  const body = JSON.stringify({ format: 1, target, changed: Array(300_000).fill({}) });

  expect(() => decodeMessage(body)).toThrow("changed: Too big");
});
