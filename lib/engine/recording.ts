import type { Incoming } from "./ports.ts";

export interface RecordedEvent {
  readonly system: string;
  readonly Records: readonly object[];
}

/** A batch as the SQS event that `rollcall invoke --event` replays. Messages name objects, and hold none of their content. */
export function recordedEvent(system: string, batch: readonly Incoming[]): RecordedEvent {
  const Records = batch.map(({ id, group, body, again }) => ({
    messageId: id,
    body,
    attributes: { MessageGroupId: group, ApproximateReceiveCount: again ? "2" : "1" },
  }));
  return { system, Records };
}
