import fc from "fast-check";
import { expect, test } from "vitest";
import { causeKey, grouped, masked } from "../../../lib/core/causes.ts";

test.each([
  ["an IPv4 address", "dial tcp 10.43.7.9:443: refused", "dial tcp 10.43.112.250:9443: refused"],
  ["addresses of either family", "dial tcp [fd00:a::1f]:443: refused", "dial tcp 10.0.0.1:443: refused"],
  ["an IPv6 address without a figure", "no route to fd::ab", "no route to 2001:db8:0:1::7"],
  ["a uid", "uid abcdefab-cdef-abcd-efab-cdefabcdefab", "uid 3f9a1c0e-11aa-4b2b-9c3c-0123456789ab"],
  ["a digest", `image sha256:${"ab".repeat(32)} not found`, `image sha256:${"07".repeat(32)} not found`],
  ["a short commit", "at 3f9a1c0.", "at 1234567."],
  ["a pod's name", 'pod "web-7d9f8b6c5-xkqzp" is not ready', 'pod "web-bcdfb7c44f-2l9mw" is not ready'],
  ["a time", "expired at 2026-03-06T12:00:00Z", "expired at 2025-11-30T01:02:03.456+02:00"],
  ["Go's time", "until 2026-03-06 12:00:00 +0000 UTC", "until 2026-03-07 09:10:11.5 +0100 CET"],
  ["HTTP's time", "retry after Fri, 06 Mar 2026 12:00:00 GMT", "retry after Mon, 30 Nov 2026 01:00:00 GMT"],
  ["a duration", "back-off 5m0s restarting", "back-off 40s restarting"],
  ["numbers", "1/3 ready, 0.5 left", "12/30 ready, 7 left"],
])("%s does not tell two messages apart", (_, one, other) => {
  expect(masked(one)).toBe(masked(other));
});

test.each([
  ["dial tcp 10.0.0.1:443: connection refused", "dial tcp 10.0.0.1:443: i/o timeout"],
  ["chart pull: status code 401", "chart pull: status code 503"],
  ["cannot fetch web.tgz : 401", "cannot fetch web.tgz : 503"],
  ["failed with 502 Bad Gateway", "failed with 400 Bad Gateway"],
  ["ended with exit code 1", "ended with exit code 137"],
  ["Deployment api-v1 is invalid", "Deployment api-v2 is invalid"],
  ['cannot patch "api-v1"', 'cannot patch "api-v2"'],
  ["deployment.apps shop/api-v1 is missing", "deployment.apps shop/api-v2 is missing"],
  ["cannot reach s3", "cannot reach ec2"],
  ["oauth2-proxy is down", "oauth2-server is down"],
  ["v1.spec.selector is immutable", "v1.spec.template is immutable"],
  ["10.0.0.1:443:refused", "10.0.0.1:443:timeout"],
  ["the page is defaced", "the page is effaced"],
  ["cert-manager is missing", "cert-monitor is missing"],
])("%s is not %s", (one, other) => {
  expect(masked(one)).not.toBe(masked(other));
});

test("a cluster's names are masked where they stand whole", () => {
  expect(masked("webhook on web (web-eu) failed", "web", "web-eu")).toBe("webhook on # (#) failed");
  expect(masked("a.c $& abc", "a.c", "$&")).toBe("# # abc");
});

test("state and resource tell causes apart, and the order of resources does not", () => {
  const resource = (subject) => ({ health: "drifted", state: "Modified", subject });
  const key = (state, ...subjects) => causeKey({ health: "drifted", state, causes: subjects.map(resource) });
  expect(key("Modified", "web", "api")).toBe(key("Modified", "api", "web"));
  expect(key("Modified", "web")).not.toBe(key("Modified", "api"));
  expect(key("Modified", "api-v1")).not.toBe(key("Modified", "api-v2"));
  expect(key("Modified", "web")).not.toBe(key("Missing", "web"));
});

test("a group gives one real message, the earliest time and every revision", () => {
  const on = (name, message, since, revision) => ({
    health: "failed",
    state: "Error",
    subject: `ws/${name}`,
    message,
    since,
    revision,
  });
  const causes = [
    on("south", "no quota", undefined, "a"),
    on("east", "east cannot reach 10.0.0.1", "2026-03-06T11:00:00Z", "a"),
    on("west", "west cannot reach 10.0.0.2", "2026-03-06T12:00:00+02:00", "b"),
  ];
  expect(grouped("cluster", causes)).toMatchObject([
    {
      subject: "2 clusters",
      members: ["ws/east", "ws/west"],
      message: "east cannot reach 10.0.0.1",
      since: "2026-03-06T12:00:00+02:00",
      latestSince: "2026-03-06T11:00:00Z",
      revision: "a, b",
      variants: [
        { members: ["ws/east"], message: "east cannot reach 10.0.0.1" },
        { members: ["ws/west"], message: "west cannot reach 10.0.0.2" },
      ],
    },
    { subject: "cluster ws/south" },
  ]);
});

test("the same words are one cause, though they hold the name of one of the clusters", () => {
  const causes = ["db", "web", "west"].map((name) => ({
    health: "failed",
    state: "Error",
    subject: `ws/${name}`,
    message: "web is down",
  }));
  expect(grouped("cluster", causes)).toMatchObject([{ subject: "3 clusters" }]);
});

// A pattern that backtracks would take minutes over one of these, and so outlast the test's time.
test("a message of 1 MB that repeats any short piece is masked, and keeps its last words", () => {
  const piece = fc.string({ unit: fc.constantFrom(..."1a9bsm:.-[ T"), minLength: 1, maxLength: 4 });
  const property = fc.property(piece, (unit) => {
    expect(masked(`${unit.repeat(1e6 / unit.length)}z is broken`, "a").endsWith(" is broken")).toBe(true);
  });
  fc.assert(property, { seed: 3, numRuns: 12, examples: [["1"], ["a1"], ["1."], ["1s"], [":"], ["b-"]] });
});
