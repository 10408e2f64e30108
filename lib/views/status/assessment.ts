// An object with its verdict: what `status` prints and the report shows. The report's page uses it in the browser.
import type { Cause, Standing, Verdict } from "../../core/verdict.ts";

export interface Pool extends Pick<Standing, "health" | "state" | "message" | "since"> {
  readonly kind: string;
  readonly name: string;
  readonly version: string | undefined;
  /** Its version is older than its cluster's `newestVersion`. */
  readonly behind: boolean;
}

export interface Assessment extends Verdict {
  /** The kubeconfig context, or the files, that it was read from. */
  readonly hub: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  readonly uid?: string | undefined;
  readonly labels?: Readonly<Record<string, string>> | undefined;
  /** It is a downstream cluster, whose ID is its `namespace/name`. */
  readonly isCluster?: boolean | undefined;
  /** `explainedBy`, if all of those objects are among the results. */
  readonly toldBy?: readonly string[] | undefined;
  /** The status fields whose stored value is not the true one. */
  readonly staleFields: readonly string[];
  /** What could not be read, if that is why its health is unknown. */
  readonly problem?: string | undefined;
  /** Of a hosted cluster: the version that its control plane has completed. */
  readonly version?: string | undefined;
  /** Of a hosted cluster: the newest that any cluster or pool on the hub runs. */
  readonly newestVersion?: string | undefined;
  readonly behind?: boolean | undefined;
  /** Of a hosted cluster. They do not change its verdict. Absent where they are not known. */
  readonly nodePools?: readonly Pool[] | undefined;
}

/** `4.20.3 is behind 4.21.6`, if it is. */
export function lagOf(
  { version, behind }: Pick<Assessment, "version" | "behind">,
  newest: string | undefined,
): string | undefined {
  return behind ? `${version} is behind ${newest}` : undefined;
}

/** A hosted cluster's pools as people read them. */
export function poolsOf({ nodePools = [], newestVersion }: Assessment): Cause[] {
  return nodePools.map((pool) => {
    const { kind, name, health, state, message, since, version } = pool;
    const said = [message, lagOf(pool, newestVersion)].filter(Boolean).join("; ");
    return { subject: `${kind} ${name}`, health, state, message: said, since, revision: version };
  });
}
