// What `rollcall takeover` prints. It has no Hold, so applying it changes nothing until Rollcall writes a part.
import { roleName } from "../../core/grants.ts";
import { apiVersionOf, type Fields, type Kind, type KubeObject } from "../../core/objects.ts";
import { type Owned, ownedNames } from "../../core/ownership.ts";
import type { Part } from "../../core/system.ts";
import { HOLD } from "../../engine/takeover/hold.ts";
import { ANNOTATIONS, type PolicyVersion, policyKinds, policyName } from "../../engine/takeover/policies.ts";
import { HOLD_CRD } from "./crd.ts";
import { policySpec } from "./policy.ts";

export interface TakeoverOptions {
  readonly version: PolicyVersion;
  readonly holdSeconds: number;
  /** Default: all. */
  readonly namespace?: string | undefined;
}

const RBAC = "rbac.authorization.k8s.io";
const LABELS = { "app.kubernetes.io/name": "rollcall", "app.kubernetes.io/component": "takeover" };
const PART_LABEL = "kube-rollcall/part";
/** The service account of infra/watcher.yaml. */
const WATCHER = { kind: "ServiceAccount", namespace: "rollcall", name: "rollcall-watcher" };

function labelled(object: KubeObject, labels: Record<string, string> = {}): KubeObject {
  return { ...object, metadata: { ...object.metadata, labels: { ...LABELS, ...labels } } };
}

function manifest(kind: Kind, metadata: KubeObject["metadata"], spec: Fields): KubeObject {
  return { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata, spec };
}

function policyAndBinding(part: string, owned: Owned, options: TakeoverOptions): KubeObject[] {
  const { version, namespace, holdSeconds } = options;
  const { policy, binding } = policyKinds(version);
  const name = policyName(part, owned);
  const annotations = {
    [ANNOTATIONS.seconds]: `${holdSeconds}`,
    ...(namespace && { [ANNOTATIONS.covers]: namespace }),
  };
  // Objects that live apart from their namespace are told by an annotation, which only the policy can read.
  const namespaceSelector = namespace &&
    !owned.homeAnnotation && { matchLabels: { "kubernetes.io/metadata.name": namespace } };
  return [
    manifest(policy, { name, annotations: { [ANNOTATIONS.holds]: ownedNames(owned).join(",") } }, policySpec(owned)),
    manifest(
      binding,
      { name, annotations },
      {
        policyName: name,
        paramRef: { name: part, parameterNotFoundAction: "Allow" },
        ...(namespaceSelector && { matchResources: { namespaceSelector } }),
      },
    ),
  ];
}

function roleAndBinding(name: string, rules: Fields[], subjects: Fields[]): KubeObject[] {
  const [apiVersion, kind] = [`${RBAC}/v1`, "ClusterRole"];
  return [
    { apiVersion, kind, metadata: { name }, rules },
    { apiVersion, kind: `${kind}Binding`, metadata: { name }, roleRef: { apiGroup: RBAC, kind, name }, subjects },
  ];
}

/** The watcher and the part's writer read its policies and its Hold. Only the writer renews that. */
function access({ name: part, owns }: Part, { version }: TakeoverOptions): KubeObject[] {
  const group = (level: "read" | "write"): Fields => ({ apiGroup: RBAC, kind: "Group", name: roleName(level, part) });
  const holds = { apiGroups: [HOLD.group], resources: [HOLD.plural] };
  const ownHold = { ...holds, resourceNames: [part] };
  const { policy, binding } = policyKinds(version);
  const ownPolicies = {
    apiGroups: [policy.group],
    resources: [policy.plural, binding.plural],
    resourceNames: owns.map((owned) => policyName(part, owned)),
  };
  const reading = [ownPolicies, ownHold].map((rule) => ({ ...rule, verbs: ["get"] }));
  // RBAC cannot limit `create` to a name.
  const renewing = [
    { ...holds, verbs: ["create"] },
    { ...ownHold, verbs: ["patch"] },
  ];
  return [
    ...roleAndBinding(`rollcall:see-policy:${part}`, reading, [group("read"), group("write"), WATCHER]),
    ...roleAndBinding(`rollcall:renew-hold:${part}`, renewing, [group("write")]),
  ];
}

/** What all parts share. */
export function sharedManifests(): KubeObject[] {
  return [labelled(HOLD_CRD)];
}

/** The bindings come last, since Rollcall starts to renew once it finds them. */
export function partManifests(part: Part, options: TakeoverOptions): KubeObject[] {
  const policies = part.owns.flatMap((owned) => policyAndBinding(part.name, owned, options));
  return [...access(part, options), ...policies].map((object) => labelled(object, { [PART_LABEL]: part.name }));
}

export function takeoverManifests(parts: readonly Part[], options: TakeoverOptions): KubeObject[] {
  return [...sharedManifests(), ...parts.flatMap((part) => partManifests(part, options))];
}
