// Judges a Cluster, a MachineDeployment or a Machine along with what lies below it.
import type { Ruling } from "../../core/rules.ts";
import { groupBy } from "../../core/values.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { type CapiObject, CLUSTER, DEPLOYMENT_LABEL, MACHINE } from "./kinds.ts";
import { clusterVerdict, deploymentVerdict, type Judged, machineVerdict, verdictBeforeStatus } from "./verdict.ts";

export interface Family {
  readonly head: CapiObject;
  readonly deployments: readonly CapiObject[];
  readonly machines: readonly CapiObject[];
  /** Why some of them are not known. */
  readonly gap?: string | undefined;
}

/** What a MachineDeployment's Machines are labelled with. A name that is too long for a label is hashed. */
export function labelOf({ metadata, spec }: CapiObject): string {
  return spec.selector.matchLabels[DEPLOYMENT_LABEL] ?? metadata.name;
}

function byStatus({ head, deployments, machines }: Family, ruling: Ruling): Verdict {
  if (head.raw.kind === MACHINE.kind) return machineVerdict(head);
  const judged = (child: CapiObject, own: readonly CapiObject[] = []): Judged => ({
    name: child.metadata.name,
    verdict: familyVerdict({ head: child, deployments: [], machines: own }, ruling),
  });
  const all = machines.map((machine) => judged(machine));
  if (head.raw.kind !== CLUSTER.kind) return deploymentVerdict(head, all);
  const byLabel = groupBy(machines, ({ metadata }) => metadata.labels[DEPLOYMENT_LABEL]);
  const labels = new Set<string | undefined>(deployments.map(labelOf));
  return clusterVerdict(
    head,
    deployments.map((deployment) => judged(deployment, byLabel.get(labelOf(deployment)))),
    all,
    all.filter((_, index) => !labels.has(machines[index]?.metadata.labels[DEPLOYMENT_LABEL])),
  );
}

export function familyVerdict(family: Family, ruling: Ruling): Verdict {
  const { head, gap } = family;
  const { version, topology, template } = head.spec;
  const revision = version || topology.version || template.spec.version || undefined;
  const settled = ruling(head.raw) ?? verdictBeforeStatus(head);
  const verdict = settled ?? byStatus(family, ruling);
  return {
    ...(gap && !settled && verdict.health !== "failed" ? plainVerdict("unknown", "Unknown", gap) : verdict),
    revision,
  };
}
