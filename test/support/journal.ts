// What the tests of the journal on a real server share.
import { fleetLabels, workspace } from "./live-fleet.ts";
import type { Json } from "./sandbox.ts";

export const fleet = workspace("fleet-default");

/** A GitRepo with Bundles b0 and b1, ready on Clusters c0 and c1, whose agents have just checked in. */
export function healthyFleet(nowMs = Date.now()): Json[] {
  const lastSeen = new Date(nowMs).toISOString().replace(/\.\d+Z/, "Z");
  return fleet.all(2, 2).map((object) => {
    if (object.kind === "Cluster") object.status.agent.lastSeen = lastSeen;
    if (object.kind === "GitRepo") object.status.observedGeneration = 1;
    if (object.kind.startsWith("Bundle")) Object.assign(object.metadata.labels, fleetLabels({ commit: "abc123" }));
    return object;
  });
}

/** An agent's report that it cannot apply its bundle, or with no message that it has. A merge patch. */
export function applied(message?: string): Json {
  const conditions = [{ type: "Deployed", status: message ? "False" : "True", message }];
  return { status: { appliedDeploymentID: message ? "s-0" : "s-1", conditions } };
}

/** The lines of /metrics that start with `prefix`. None while nothing listens. */
export async function scrape(port: number, prefix: string): Promise<string[]> {
  const text = await fetch(`http://127.0.0.1:${port}/metrics`).then((response) => response.text(), String);
  return text.split("\n").filter((line) => line.startsWith(prefix));
}
