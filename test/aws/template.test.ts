// The template that `npm run package` writes, with the options that add resources and permissions.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createSystems } from "../../lib/systems/index.ts";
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
    subnets: "subnet-1,subnet-2",
    securityGroups: "sg-1",
    watcherPod: "true",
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
      VpcConfig: { SubnetIds: ["subnet-1", "subnet-2"], SecurityGroupIds: ["sg-1"] },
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
  const manual = readFileSync("docs/deploy.md", "utf8");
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
      `\`${AlarmName.replace(`${STACK}-`, "").replace(new RegExp(workers.join("|")), "FUNCTION")}\``,
    );
  }
});

test("deploying without a cluster is refused", async () => {
  await expect(osls(moto, ["deploy"])).rejects.toMatchObject({
    stdout: expect.stringContaining("No cluster is named"),
  });
});
