// The forms in which a function's events reach a file, as the events that Lambda would hand it.
import * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { isFields } from "../../core/values.ts";
import { readDocuments } from "../../offline/files/document.ts";

/** What `aws sqs receive-message` prints. It has the attributes only if they were asked for. */
const receivedSchema = z.object({
  Messages: z.array(z.object({ MessageId: z.string(), Body: z.string(), Attributes: z.unknown().optional() })),
});
/** What `aws logs filter-log-events` prints. */
const loggedSchema = z.object({ events: z.array(z.object({ message: z.string() })) });

function parsedLine(line: string): unknown[] {
  try {
    // Lambda's text format puts a time and a request id in front.
    return [JSON.parse(line.slice(line.indexOf("{")))];
  } catch {
    return [];
  }
}

function eventsIn(document: unknown, system: string): unknown[] {
  const received = receivedSchema.safeParse(document).data?.Messages;
  if (received) {
    return [{ Records: received.map((it) => ({ messageId: it.MessageId, body: it.Body, attributes: it.Attributes })) }];
  }
  const logged = loggedSchema.safeParse(document).data?.events;
  if (logged) return logged.flatMap(({ message }) => parsedLine(message)).filter((line) => isRecordOf(line, system));
  const isRecorded = isFields(document) && ("system" in document || "level" in document);
  return isRecorded && !isRecordOf(document, system) ? [] : [document];
}

/** A recording has the events of every function, and a log has other lines too. */
function isRecordOf(line: unknown, system: string): boolean {
  return isFields(line) && line.system === system && "Records" in line;
}

/** In the order of the file. The handler checks their shape. */
export async function readEvents(path: string, system: string): Promise<unknown[]> {
  const events = (await readDocuments(path)).flatMap((document) => eventsIn(document, system));
  if (events.length > 0) return events;
  throw new UserError(`${path} has no event of ${system}. Check the function's name, and that events were recorded.`);
}
