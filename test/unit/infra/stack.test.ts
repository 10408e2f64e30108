// What can be known of the stack without packaging it. test/aws checks the packaged template.
import { readdirSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { DEFAULT_SCHEMA, load, loadAll, Type } from "js-yaml";
import { expect, test } from "vitest";
import { systemsWith } from "../../../infra/stack/further.ts";
import { parseParameters } from "../../../infra/stack/parameters.ts";
import { rbacFiles } from "../../../infra/stack/rbac.ts";
import { resourcesOf } from "../../../infra/stack/template.ts";
import { createSystems } from "../../../lib/systems/index.ts";
import type { Json } from "../../support/sandbox.ts";

const schema = DEFAULT_SCHEMA.extend(new Type("!GetAtt", { kind: "scalar" }));
const service: Json = load(readFileSync("serverless.yml", "utf8"), { schema });
const systems = createSystems();
const timeouts = Object.fromEntries(Object.keys(service.functions).map((name) => [name, 60]));
const stackWith = (given: Json = {}, all = systems): Json =>
  resourcesOf("rollcall-prod", parseParameters(service.params.default, { cluster: "hub" }, given), all, timeouts);
const groupsOf = (stack: Json): string[] =>
  Object.values<Json>(stack).flatMap(({ Properties }) => Properties.KubernetesGroups ?? []);

test("every system has a function and a folder, and one without stops the packaging", () => {
  const names = [...systems.map(({ name }) => name), "watcher"].sort();
  expect(Object.keys(service.functions).sort()).toEqual(names);
  expect(readdirSync("functions").sort()).toEqual(names);
  expect(() => stackWith({}, [...systems, { name: "sixth", parts: [] }])).toThrow("There is no function for sixth");
});

test("by default no function may write or read a Secret, and each gets only what is named", () => {
  const beyondReading = (given: Json) =>
    groupsOf(stackWith(given)).filter((group) => !group.startsWith("rollcall:read:"));
  expect(beyondReading({})).toEqual([]);
  expect(beyondReading({ write: "bundle, update-run", pullSecrets: "true" })).toEqual([
    "rollcall:write:bundle",
    "rollcall:secrets:control-plane-version",
    "rollcall:write:update-run",
  ]);
  expect(groupsOf(stackWith({ only: "helmop" }))).toEqual(["rollcall:read:helmop", "rollcall:read:helmop"]);
});

test("further kinds are read by the one function that judges, and by the watcher", () => {
  const stack = stackWith({ only: "bundle", kinds: "jobs.batch" }, systemsWith(["jobs.batch"]));
  expect(stack.VerdictsAccessEntry.Properties.KubernetesGroups).toEqual(["rollcall:read:kinds"]);
  expect(stack.WatcherAccessEntry.Properties.KubernetesGroups).toContain("rollcall:read:kinds");
});

test.each([
  [{ kinds: "Job" }, /expected PLURAL.GROUP/],
  [{ kinds: "jobs.batch,secrets" }, /may read their values/],
  [{ wirte: "bundle" }, /wirte.*write/],
  [{ write: "bundel" }, /bundel.*bundle/],
  [{ only: "bundle", write: "gitrepo" }, /told to write but not to run/],
  [{ subnets: "subnet-1" }, /subnets and securityGroups go together/],
  [{ concurrency: "1" }, /concurrency/],
  [{ pullSecrets: "maybe" }, /pullSecrets: expected true or false/],
  [{ alert: "slak=https://hooks.example/x" }, /alert: Unknown kind of sink "slak"/],
  [{ alert: "slack=my-secret" }, /alert: The sink slack needs a URL/],
  [{ link: "page" }, /link: The link must be a URL/],
  [{ cluster: "*" }, /cluster: expected a name/],
])("the parameters %j are refused", (given, message) => {
  expect(() => stackWith(given)).toThrow(message);
});

test("infra/rbac is what `npm run rbac` writes", () => {
  const files = readdirSync("infra/rbac", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => `${entry.parentPath}/${entry.name}`);
  expect(Object.fromEntries(paths.map((path) => [relative("infra/rbac", path), readFileSync(path, "utf8")]))).toEqual(
    Object.fromEntries(rbacFiles(systems.flatMap(({ parts }) => parts))),
  );
});

test("roles for reading have no other verb and no Secret, and no role has a wildcard", () => {
  for (const [path, text] of rbacFiles(systems.flatMap(({ parts }) => parts))) {
    expect(text, path).not.toContain("*");
    if (/^(write|secrets)\//.test(path)) continue;
    for (const { verbs, resources } of (loadAll(text)[0] as Json).rules) {
      expect(["get", "list", "watch"], path).toEqual(expect.arrayContaining(verbs));
      expect(resources, path).not.toContain("secrets");
    }
  }
});

test("only the watcher may read the secrets and publish to the topic that alerts go through", () => {
  const [secret, topic] = [
    "arn:aws:secretsmanager:us-east-1:123456789012:secret:slack-AbCdEf",
    "arn:aws:sns:us-east-1:123456789012:pages",
  ];
  const stack = stackWith({ alert: `slack=${secret},cloudevents=${topic}` });
  const holdersOf = (arn: string) => Object.keys(stack).filter((id) => JSON.stringify(stack[id]).includes(arn));
  expect([holdersOf(secret), holdersOf(topic)]).toEqual([["WatcherRole"], ["WatcherRole"]]);
});
