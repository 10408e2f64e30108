import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../../core/errors.ts";
import type { Incident, Notice } from "../../../engine/incidents/incident.ts";
import type { IncidentSettings } from "../../../engine/incidents/tracker.ts";
import { errorOf, leadOf } from "../../../engine/incidents/wording.ts";
import { report } from "../fleet-actors.ts";
import type { Scene, Stage } from "../stage.ts";

const TIMEOUT_MS = 60_000;
const EUROPE = ["eu-north", "eu-west"];
const REFUSAL = 'admission webhook "policy.example.com" denied the request: images must be signed';

/** Its `settings` have a sink that stands in for a chat, and must be given to the pipeline. */
export function incidentScene(): Scene & { readonly settings: IncidentSettings } {
  const sent: Notice[] = [];

  async function showMessage(stage: Stage, state: Incident["state"]): Promise<void> {
    for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(25)) {
      const notice = sent.find(({ incident }) => incident.state === state && incident.clusterCount === EUROPE.length);
      if (!notice) continue;
      const { incident } = notice;
      for (const line of [
        leadOf(notice),
        ...(incident.resolved ? [] : [errorOf(incident)]),
        `Next: ${incident.command}`,
      ]) {
        stage.narrate(`  │ ${line}`);
      }
      return;
    }
    throw new UserError(`The demo stopped: the incident was never ${state}.`);
  }

  return {
    title: "Incidents: one message for one cause",
    settings: {
      alertAfterMs: 2_000,
      resolveAfterMs: 0,
      sinks: [{ id: "demo", name: "the demo", send: async (notices) => void sent.push(...notices) }],
    },
    async play(stage) {
      stage.narrate(
        "A policy in Europe refuses the latest web. That fails a bundle, a repo, two clusters and their group.",
      );
      for (const cluster of EUROPE) await report(stage, "web", cluster, { error: REFUSAL });
      stage.narrate(
        "After two seconds here, and two minutes by default, --alert slack=URL would send this and no more:",
      );
      await showMessage(stage, "open");

      stage.narrate("The policy is mended, and the agents apply web.");
      for (const cluster of EUROPE) await report(stage, "web", cluster);
      await showMessage(stage, "resolved");
    },
  };
}
