import { expect, test } from "vitest";
import { cleanVerdict, withoutCredentials } from "../../../lib/core/credentials.ts";

// Each text holds the credential s3cr3t, and nothing else may change.
const TEXTS = [
  "cannot fetch https://bot:s3cr3t@charts.example/web.tgz?sig=s3cr3t&v=s3cr3t : 401",
  'Get "https://me@corp.example:s3cr3t@git.example/a?x=s3cr3t": EOF',
  "dial redis://:s3cr3t@cache:6379, then root:s3cr3t@tcp(db:3306)/shop",
  "sent Authorization: Bearer s3cr3t and got 403",
  "Authorization: Basic s3cr3t",
  "the bearer token s3cr3t has expired",
  '{"env":[{"name":"DB_PASSWORD","value":"s3cr3t"},{"name":"MODE","value":"fast"}]}',
  '{"env":[{"value":"s3cr3t","name":"API_KEY"}]}',
  '[{"op":"replace","path":"/data/token","value":"s3cr3t"}]',
  '{"data":{"apiKey":"s3cr3t","tls.key": "s3cr3t","keycloak":"on"}}',
  '{"args":["--token=s3cr3t","--client-secret","s3cr3t","--verbose"]}',
  '{"data":{"app.yaml":"user: a\\npassword: s3cr3t\\ndb:\\n  token: s3cr3t\\nport: 1"}}',
  "map[password:s3cr3t user:a] and {name:DB_PASSWORD value:s3cr3t}",
  "env:\n- name: DB_PASSWORD\n  value: s3cr3t\n- name: A\n  value: b",
  "ran with DB_PASSWORD=s3cr3t and {token: s3cr3t, a: b}",
  '{"password":"s3cr3t',
];

test.each(TEXTS.flatMap((text) => (text.startsWith('{"') ? [text, `cannot patch ${JSON.stringify(text)}`] : text)))(
  "%s loses its credential, and no more",
  (text) => {
    const cleaned = withoutCredentials(text);
    const expected = text.replaceAll("s3cr3t", "(hidden)");
    expect(cleaned).toBe(text.endsWith('s3cr3t"') ? expected.slice(0, -1) : expected);
    expect(withoutCredentials(cleaned)).toBe(cleaned);
  },
);

test.each([
  ['{"password":"a\\"b c","n":1}', '{"password":"(hidden)","n":1}'],
  ['{"pin_token":1234,"secrets":{"db":"x"},"n":1}', '{"pin_token":(hidden),"secrets":(hidden),"n":1}'],
  ["https://bot:a/b@git.example/x", "https://bot:(hidden)@git.example/x"],
  [`https://ghp_${"a".repeat(30)}@git.example/x`, "https://(hidden)@git.example/x"],
  ['Secret "db" is invalid: {"data":{"a":"eA=="}}', 'Secret "db" is invalid: {"data":{"a":"(hidden)"}}'],
])("%s becomes %s", (text, cleaned) => {
  expect(withoutCredentials(text)).toBe(cleaned);
});

test.each([
  "failed to fetch oauth token: unexpected status: 401 Unauthorized",
  'MountVolume.SetUp failed for volume "api-token": secret "index-cert" not found',
  "couldn't find key password in Secret shop/db",
  "invalid bearer token, and the bearer token has expired",
  "spec.volumes[0].secret.secretName: Required value",
  "cannot read password: permission denied",
  '{"automountServiceAccountToken":false,"secretName":"tls","token":null}',
  "pull oci://registry.example:5000/web@sha256:abc, registry.example/token-service:1.2 and ssh://git@host:22/a",
])("%s stays as it is", (text) => {
  expect(withoutCredentials(text)).toBe(text);
});

test("every message of a verdict is cleaned, and a clean verdict is not copied", () => {
  const told = (message) => ({ message, causes: [{ message, variants: [{ message }] }], deliveries: [{ message }] });
  expect(cleanVerdict(told("token=abc"))).toEqual(told("token=(hidden)"));
  const clean = told("no such chart");
  expect(cleanVerdict(clean)).toBe(clean);
});

// A pattern that backtracks would take minutes over one of these, and so outlast the test's time.
test.each(["://a:", "a?b=", "key", '"value":"', "token: ", "\\", " eyJ", "bearer ", "name:", "a:", "key:{"])(
  "a long text that repeats %s is cleaned",
  (unit) => {
    expect(withoutCredentials(`password=abc ${unit.repeat(2e5 / unit.length)}`)).toMatch(/^password=\(hidden\) /);
  },
);
