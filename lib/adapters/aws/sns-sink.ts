import { PublishCommand, SNSClient } from "@aws-sdk/client-sns";
import { digestOf } from "../../core/digest.ts";
import type { Channel } from "../notify/event.ts";
import { clientConfig } from "./client-config.ts";
import { awsError } from "./errors.ts";

/** Only a FIFO topic passes a stream's events on in order. */
export function snsChannel(topicArn: string): Channel {
  const [, , , region = "", , topic = ""] = topicArn.split(":");
  const client = new SNSClient({ ...clientConfig(), region });
  const name = `SNS topic ${topic}`;
  return {
    name,
    async publish({ id, body, stream, attributes }, abortSignal) {
      const command = new PublishCommand({
        TopicArn: topicArn,
        Message: body,
        MessageAttributes: Object.fromEntries(
          Object.entries(attributes).map(([key, StringValue]) => [key, { DataType: "String", StringValue }]),
        ),
        ...(topic.endsWith(".fifo") && {
          MessageGroupId: digestOf(stream),
          MessageDeduplicationId: id,
        }),
      });
      const { MessageId } = await client.send(command, { abortSignal }).catch((error) => {
        throw awsError(`publish to ${name}`, error);
      });
      return `${name} took message ${MessageId}`;
    },
  };
}
