// What the parts of the template have in common.
import type { Fields } from "../../lib/core/objects.ts";

export type Resources = Record<string, Fields>;

export interface StackFunction {
  readonly name: string;
  readonly timeoutSeconds: number;
  /** The Kubernetes groups that it signs in with. */
  readonly groups: readonly string[];
}

export interface Stack {
  /** Also the table's name, and how the queues' and functions' names start. */
  readonly name: string;
  readonly cluster: string;
  /** Absent on EKS. */
  readonly kubeconfigSecret: string | undefined;
  readonly inVpc: boolean;
  readonly existingTable: boolean;
  readonly watcherPod: boolean;
  readonly alarmTopic: string | undefined;
  /** The sinks of incidents, each as `KIND=TO`. */
  readonly alert: string;
  /** Where events go. Empty for nowhere. */
  readonly notify: string;
  readonly notifySecret: string | undefined;
  readonly fleetAlarmMinutes: number;
  readonly workers: readonly StackFunction[];
  readonly watcher: StackFunction;
}

/** `FleetStatusQueue` from `fleet-status` and `Queue`. */
export function logicalId(name: string, suffix: string): string {
  return name.replace(/(?:^|-)(\w)/g, (_, initial: string) => initial.toUpperCase()) + suffix;
}

export function arnOf(resource: string): Fields {
  return { "Fn::GetAtt": [resource, "Arn"] };
}

/** An ARN in the stack's own region and account. */
export function localArn(service: string, resource: string): Fields {
  return { "Fn::Sub": `arn:\${AWS::Partition}:${service}:\${AWS::Region}:\${AWS::AccountId}:${resource}` };
}
