import { expect, test } from "vitest";
import { counted } from "../../../lib/core/words.ts";

test.each([
  [1, "Ingress", "1 Ingress"],
  [0, "Pod", "0 Pods"],
  [2, "PriorityClass", "2 PriorityClasses"],
  [2, "NetworkPolicy", "2 NetworkPolicies"],
  [2, "Gateway", "2 Gateways"],
  [2, "Endpoints", "2 Endpoints"],
])("%i of %s are %s", (count, noun, text) => expect(counted(count, noun)).toBe(text));
