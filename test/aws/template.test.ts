// The template that `npm run package` writes, with the options that add resources and permissions.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createSystems } from "../../lib/systems/index.ts";
import { tempFile } from "../support/cli.ts";
import { condaPrograms } from "../support/conda.ts";
import { type Moto, startMoto } from "../support/moto.ts";
import type { Json } from "../support/sandbox.ts";
import { osls, packageStack, STACK } from "./support/stack.ts";

const workers = createSystems().map(({ name }) => name);
const functions = [...workers, "watcher"];

let moto: Moto;
let packaged: string;
let resources: Json;

const ofType = (type: string): Json[] =>
  Object.values<Json>(resources).flatMap(({ Type, Properties }) => (Type === type ? [Properties] : []));
const behind = (arn: Json) => resources[arn["Fn::GetAtt"][0]].Properties;

beforeAll(async () => {
  moto = await startMoto();
  ({ packaged, resources } = await packageStack(moto, {
    subnets: "subnet-0000000a,subnet-0000000b",
    securityGroups: "sg-0000000a",
    watcherPod: "true",
    region: "eu-west-1",
    notify: "https://hooks.example.com/fleet",
    notifySecret: "signing",
    fleetAlarmMinutes: "30",
  }));
});
afterAll(() => moto?.stop());

test("packaging asks AWS nothing, and gives every system a function with an artifact of its own", () => {
  expect(moto.connectionsOf("test")).toBe(0);
  expect(ofType("AWS::Lambda::Function")).toMatchObject(
    functions.map((name) => ({
      FunctionName: `${STACK}-${name}`,
      Runtime: "nodejs24.x",
      Architectures: ["arm64"],
      Code: { S3Key: expect.stringContaining(`/${name}.zip`) },
      VpcConfig: { SubnetIds: ["subnet-0000000a", "subnet-0000000b"], SecurityGroupIds: ["sg-0000000a"] },
      Environment: { Variables: { ROLLCALL_WRITE: "none" } },
    })),
  );
  expect(functions.filter((name) => !existsSync(join(packaged, `${name}.zip`)))).toEqual([]);
  expect(ofType("AWS::Events::Rule")).toMatchObject([{ ScheduleExpression: "rate(1 minute)", State: "ENABLED" }]);
});

test("each has its own FIFO queue, dead-letter queue and cap", () => {
  const mappings = ofType("AWS::Lambda::EventSourceMapping");
  expect(mappings.map(({ FunctionName }) => behind(FunctionName).FunctionName)).toEqual(
    workers.map((name) => `${STACK}-${name}`),
  );
  for (const { FunctionName, EventSourceArn, ...mapping } of mappings) {
    const [{ FunctionName: name, Timeout }, queue] = [FunctionName, EventSourceArn].map(behind);
    expect(mapping).toMatchObject({
      FunctionResponseTypes: ["ReportBatchItemFailures"],
      ScalingConfig: { MaximumConcurrency: 5 },
    });
    expect(queue).toMatchObject({
      QueueName: `${name}.fifo`,
      FifoQueue: true,
      ContentBasedDeduplication: false,
      VisibilityTimeout: 6 * Timeout,
      RedrivePolicy: { maxReceiveCount: 5 },
    });
    expect(behind(queue.RedrivePolicy.deadLetterTargetArn)).toMatchObject({
      QueueName: `${name}-dead.fifo`,
      FifoQueue: true,
    });
  }
});

test("the table outlives the stack", () => {
  expect(resources.Table).toMatchObject({
    DeletionPolicy: "Retain",
    Properties: {
      BillingMode: "PAY_PER_REQUEST",
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
      TimeToLiveSpecification: { AttributeName: "expiresAt", Enabled: true },
    },
  });
});

test("no role has a wildcard action, and only joining the VPC is on every resource", () => {
  const roles = ofType("AWS::IAM::Role");
  expect(roles).toHaveLength(functions.length + 1);
  for (const { ManagedPolicyArns, Policies } of roles) {
    expect(ManagedPolicyArns).toBeUndefined();
    for (const { Action, Resource } of Policies.flatMap(({ PolicyDocument }) => PolicyDocument.Statement)) {
      for (const action of Action) expect(action).toMatch(/^\w+:\w+$/);
      if (Action.every((action) => action.startsWith("ec2:"))) continue;
      expect(JSON.stringify(Resource).replace(/(log-group:[\w/-]+):\*/, "$1")).not.toContain("*");
    }
  }
  expect(ofType("AWS::EKS::AccessEntry").map(({ PrincipalArn }) => PrincipalArn)).toEqual(
    ofType("AWS::Lambda::Function").map(({ Role }) => Role),
  );
});

test("every reference has its resource", () => {
  const references = [...JSON.stringify(resources).matchAll(/"(?:Ref|Fn::GetAtt|DependsOn)":\[?"(\w+)"/g)].map(
    ([, id]) => id,
  );
  expect(references).toContain("AlarmTopic");
  expect(references.filter((id) => !resources[id])).toEqual([]);
});

test("each alarm on a queue names one that exists, and the manual explains every alarm", () => {
  const manual = readFileSync("docs/install/aws.md", "utf8");
  const queues = ofType("AWS::SQS::Queue").map(({ QueueName }) => QueueName);
  const alarms = ofType("AWS::CloudWatch::Alarm");
  expect(
    alarms
      .filter(({ Namespace }) => Namespace === "AWS/SQS")
      .map(({ Dimensions }) => Dimensions[0].Value)
      .sort(),
  ).toEqual(queues.sort());
  for (const { AlarmName } of alarms) {
    expect(manual).toContain(
      `\`${AlarmName.replace(`${STACK}-`, "").replace(new RegExp(`(${workers.join("|")})|watcher(?=-(errors|throttles))`), "FUNCTION")}\``,
    );
  }
});

test("each function waits for its own access entry, and has alarms on its errors and throttles", () => {
  const watched = ofType("AWS::CloudWatch::Alarm")
    .filter(({ Namespace }) => Namespace === "AWS/Lambda")
    .map(({ MetricName, Dimensions }) => `${MetricName} ${Dimensions[0].Value}`);
  for (const { Type, Properties, DependsOn } of Object.values<Json>(resources)) {
    if (Type !== "AWS::Lambda::Function") continue;
    expect(DependsOn.map((id) => resources[id].Properties.PrincipalArn)).toContainEqual(Properties.Role);
    for (const metric of ["Errors", "Throttles"]) expect(watched).toContain(`${metric} ${Properties.FunctionName}`);
  }
});

test("cfn-lint finds nothing in the template, and does find a misspelt property", async () => {
  const python = join(await condaPrograms("cfn-lint-1.47.1", "cfn-lint=1.47.1"), "python");
  const template = join(packaged, "cloudformation-template-update-stack.json");
  const misspelt = tempFile("misspelt.json", readFileSync(template, "utf8").replace("FifoQueue", "FifoQeueu"));
  // conda-forge's launcher is broken, so this is the entry point that it should call.
  const program = ["-c", "from cfnlint.runner import main; main()"];
  // W3005 is for the needless DependsOn that osls puts on each function for its role.
  const args = [...program, "--format=json", "--regions=eu-west-1", "--ignore-checks=W3005", "--", template, misspelt];
  const { stdout } = await promisify(execFile)(python, args, { env: moto.env() }).catch((failure) => failure);

  const findings = (file: string) =>
    JSON.parse(stdout).flatMap(({ Filename, Rule, Message }) => (Filename === file ? `${Rule.Id} ${Message}` : []));
  expect(findings(template)).toEqual([]);
  expect(findings(misspelt)).toContainEqual(expect.stringContaining("FifoQeueu"));
});

test.each([
  [["deploy"], {}, "No cluster is named"],
  [["deploy"], { cluster: "hub" }, "No region is named, and AWS_REGION does not count"],
  [["remove", "--region", "us-west-2"], { region: "eu-west-1" }, "this stage's region parameter is eu-west-1"],
])("osls %j with %j is refused", async (args, parameters, message) => {
  await expect(osls(moto, args, parameters)).rejects.toMatchObject({ stdout: expect.stringContaining(message) });
});

test.each([
  ["the parameter", ["--param", "region=eu-north-1"]],
  ["the flag", ["--region", "eu-north-1"]],
])("a deploy goes to the region of %s, not to that of its package or of AWS_REGION", async (_, args) => {
  const regions = new Set();
  const aws = createServer(({ headers }, response) => {
    regions.add(headers.authorization?.split("/")[2]);
    response.writeHead(403).end();
  });
  await once(aws.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void aws.close());
  const env = () => ({ ...moto.env(), AWS_ENDPOINT_URL: `http://127.0.0.1:${aws.address().port}` });

  await expect(osls({ ...moto, env }, ["deploy", "--package", packaged, ...args])).rejects.toThrow();

  expect([...regions]).toEqual(["eu-north-1"]);
});
