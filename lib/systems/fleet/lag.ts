// Fleet refreshes a Cluster when a deployment's spec, applied version or readiness changes, and when the agent checks
// in. Any other change, such as drift, leaves the Cluster and its groups as they were until then.
import type { Fields, KubeObject } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { parseObject } from "../../core/schema.ts";
import type { Comparison } from "../../core/upstream.ts";
import { sameValue } from "../../core/values.ts";
import { storedDeployments } from "./all-deployments.ts";
import { changedAt } from "./conditions.ts";
import { groupStatus } from "./group.ts";
import { CLUSTER } from "./kinds.ts";
import { readyCondition, withReady } from "./ready.ts";
import { cluster, clusterGroup, conditioned, member, type Summary } from "./schemas.ts";
import { readyRatio, worstState } from "./summary.ts";

/** The agent's clock stamps both a check-in and a condition, and Fleet needs a moment to act on the first. */
const SLACK_MS = 60_000;

/** The counts that no change can move without Fleet noticing. */
function noticed({ desiredReady, ready, modified, notReady, outOfSync, waitApplied, errApplied }: Summary): number[] {
  return [desiredReady, ready + modified, notReady, outOfSync, waitApplied + errApplied];
}

async function mayHaveChangedSinceCheckIn(object: KubeObject, reader: ObjectReader): Promise<boolean> {
  const checkInMs = Date.parse(parseObject(cluster, object).status.agent.lastSeen);
  return (await storedDeployments(object, reader, conditioned)).some(({ status }) => {
    const times = status.conditions.flatMap((condition) => changedAt(condition) ?? []);
    return times.length === 0 || times.some((time) => !(Date.parse(time) < checkInMs - SLACK_MS));
  });
}

/** Whether a Cluster's stored summary is one that Fleet could have left standing. */
async function lags(stored: Summary, actual: KubeObject, reader: ObjectReader): Promise<boolean> {
  const { summary } = parseObject(member, actual).status;
  return (
    !sameValue(stored, summary) &&
    sameValue(noticed(stored), noticed(summary)) &&
    mayHaveChangedSinceCheckIn(actual, reader)
  );
}

export async function laggingCluster({ actual, reader, stored, status }: Comparison): Promise<Fields | undefined> {
  const asStored = { ...actual, status: stored };
  const { summary } = parseObject(member, asStored).status;
  if (!(await lags(summary, actual, reader))) return undefined;
  const { conditions, agent } = parseObject(cluster, asStored).status;
  // The summary does not show whose deployment was ready then.
  const readySources = Object.entries({ readyGitRepos: "desiredReadyGitRepos", readyHelmOps: "desiredReadyHelmOps" })
    .filter(([ready, desired]) => Number(stored[ready] ?? 0) <= Number(status[desired] ?? 0))
    .map(([ready]) => [ready, stored[ready]]);
  return {
    summary: stored.summary,
    resourceCounts: stored.resourceCounts,
    display: { readyBundles: readyRatio(summary), state: agent.lastSeen ? worstState(summary) : "WaitCheckIn" },
    ...Object.fromEntries(readySources),
    ...withReady(status, readyCondition(conditions, summary, "Bundle", 0)),
  };
}

export async function laggingGroup({ actual, reader, storedReader, status }: Comparison): Promise<Fields | undefined> {
  const group = parseObject(clusterGroup, actual);
  const query = { namespace: group.metadata.namespace, selector: group.spec.selector };
  if (!query.selector) return undefined;
  const stored = new Map((await storedReader.list(CLUSTER, member, query)).map((item) => [item.metadata.name, item]));
  const members = [];
  for (const truth of await reader.list(CLUSTER, member, query)) {
    const was = stored.get(truth.metadata.name);
    const shown = was && (await lags(was.status.summary, truth.raw, reader)) ? was : truth;
    members.push({ name: shown.metadata.name, summary: shown.status.summary, counts: shown.status.resourceCounts });
  }
  const { fields, ready } = groupStatus(group, members, 0);
  return { ...fields, ...withReady(status, ready) };
}
