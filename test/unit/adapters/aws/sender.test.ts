import { expect, test } from "vitest";
import { onlyFrom, senderName } from "../../../../lib/adapters/aws/sender.ts";

test("a worker leaves the messages of another table's cluster on the queue, and says whose they are", async () => {
  const [handled, reports] = [[], []];
  const handle = onlyFrom(
    senderName("east", "hub"),
    "fleet-status",
    (line) => reports.push(line.message),
    async (batch) => void handled.push(...batch.map(({ id }) => id)) ?? [],
  );
  const senders = {
    own: senderName("arn:aws:dynamodb:us-east-1:1:table/east", "hub"),
    unmarked: undefined,
    foreign: senderName("west", "hub"),
  };

  const failed = await handle(Object.entries(senders).map(([id, sender]) => ({ id, sender, group: id, body: "" })));

  expect([handled, failed]).toEqual([["own", "unmarked"], ["foreign"]]);
  expect(reports).toEqual([expect.stringMatching(/from cluster hub of table west.*--queue-prefix/)]);
});
