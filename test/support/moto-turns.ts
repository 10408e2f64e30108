// moto serves each request on a thread of its own and locks little. A delete can lose a message that is sent at
// the same moment, and two waiting receivers can each get a message of one FIFO group. AWS does neither, so here
// requests take turns, and a long poll waits outside moto.
import { EventEmitter, once } from "node:events";
import { request as forward, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import pLimit, { type LimitFunction } from "p-limit";

/** How soon a long poll notices a message whose delay or visibility timeout has run out. */
const TICK_MS = 500;

interface Asked {
  readonly emulator: string;
  readonly service: string;
  readonly operation?: string;
  readonly method?: string;
  readonly path?: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
  /** False once the caller has hung up. */
  isWanted(): boolean;
}

async function send({ emulator, method, path, headers, body }: Asked) {
  const options = { method, path, headers: { ...headers, "content-length": body.length }, agent: false };
  const [answer] = (await once(forward(emulator, options).end(body), "response")) as [IncomingMessage];
  return { status: answer.statusCode ?? 502, headers: answer.headers, body: await buffer(answer) };
}

export function takingTurns() {
  const turns: Record<string, LimitFunction> = { sqs: pLimit(1), dynamodb: pLimit(1) };
  /** Emits the URL of a queue that may have changed. */
  const changes = new EventEmitter().setMaxListeners(0);
  const inTurn = (asked: Asked) => turns[asked.service]?.(send, asked) ?? send(asked);

  async function receive(asked: Asked) {
    const input = JSON.parse(`${asked.body}`);
    const until = Date.now() + (input.WaitTimeSeconds ?? 0) * 1000;
    const body = Buffer.from(JSON.stringify({ ...input, WaitTimeSeconds: 0 }));
    for (;;) {
      const answer = await inTurn({ ...asked, body });
      if (answer.status !== 200 || JSON.parse(`${answer.body}`).Messages?.length || Date.now() >= until) return answer;
      await once(changes, input.QueueUrl, { signal: AbortSignal.timeout(TICK_MS) }).catch(() => {});
      if (!asked.isWanted()) return answer;
    }
  }

  return async (asked: Asked) => {
    if (asked.operation === "ReceiveMessage") return receive(asked);
    const answer = await inTurn(asked);
    if (asked.service === "sqs" && asked.operation) changes.emit(JSON.parse(`${asked.body}`).QueueUrl);
    return answer;
  };
}
