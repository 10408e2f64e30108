import type { AlertSink } from "../../engine/incidents/outlet.ts";
import { fromSecrets } from "../notify/stack-sink.ts";
import { appetiteOf, openAlertSink, parseDestinations } from "./sinks.ts";

/** In the stack, a secret's ARN may stand in place of each URL. */
export function stackAlertSinks(setting: string, link: string | undefined, secretId: string | undefined): AlertSink[] {
  return parseDestinations([setting]).map(({ id, kind, to }) => {
    const signer = kind === "cloudevents" ? secretId : undefined;
    const { name, send } = fromSecrets(to, signer, (url, secret) =>
      openAlertSink({ id, kind, to: url }, { link, secret }),
    );
    return { ...appetiteOf(kind), id, name: `${id} (${name})`, send };
  });
}
