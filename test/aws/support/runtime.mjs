// Stands in for Lambda's Node runtime: loads the handler that _HANDLER names, and calls it for each message.
import { resolve } from "node:path";

const [, file, name] = /(.*)\.(.*)/.exec(process.env._HANDLER);
const handler = (await import(resolve(`${file}.js`)))[name];

process.on("disconnect", () => process.exit());
process.on("message", async ({ event, awsRequestId, timeoutMs }) => {
  const deadline = Date.now() + timeoutMs;
  const context = { awsRequestId, getRemainingTimeInMillis: () => deadline - Date.now() };
  process.send(
    await handler(event, context).then(
      (result) => ({ result }),
      (error) => ({ error: error.stack }),
    ),
  );
});
process.send("loaded");
