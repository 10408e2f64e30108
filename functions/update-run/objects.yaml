# For event.json: a new run with one stage and one cluster.
apiVersion: cluster.kubernetes-fleet.io/v1beta1
kind: MemberCluster
metadata:
  name: edge
  labels:
    env: canary
spec:
  identity:
    kind: ServiceAccount
    name: edge
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourcePlacement
metadata:
  generation: 1
  name: web
spec:
  resourceSelectors:
    - { group: "", version: v1, kind: Namespace, name: web }
  strategy:
    type: External
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterSchedulingPolicySnapshot
metadata:
  generation: 1
  name: web-0
  labels:
    kubernetes-fleet.io/parent-CRP: web
    kubernetes-fleet.io/is-latest-snapshot: "true"
    kubernetes-fleet.io/policy-index: "0"
spec:
  policyHash: AAAA
status:
  observedCRPGeneration: 1
  conditions:
    - {
        type: Scheduled,
        status: "True",
        reason: Scheduled,
        message: "",
        observedGeneration: 1,
        lastTransitionTime: "2026-01-01T00:00:00Z",
      }
  targetClusters:
    - { clusterName: edge, selected: true, reason: picked }
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourceSnapshot
metadata:
  generation: 1
  name: web-0-snapshot
  labels:
    kubernetes-fleet.io/parent-CRP: web
    kubernetes-fleet.io/is-latest-snapshot: "true"
    kubernetes-fleet.io/resource-index: "0"
  annotations:
    kubernetes-fleet.io/resource-hash: hash-0
spec:
  selectedResources:
    - { apiVersion: v1, kind: Namespace, metadata: { name: web } }
    - { apiVersion: v1, kind: ConfigMap, metadata: { name: settings, namespace: web } }
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourceBinding
metadata:
  generation: 1
  name: web-edge
  labels:
    kubernetes-fleet.io/parent-CRP: web
spec:
  state: Scheduled
  targetCluster: edge
  resourceSnapshotName: ""
  schedulingPolicySnapshotName: web-0
  clusterDecision:
    clusterName: edge
    selected: true
    reason: picked
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterStagedUpdateStrategy
metadata:
  generation: 1
  name: web
spec:
  stages:
    - { name: canary, labelSelector: { matchLabels: { env: canary } }, afterStageTasks: [{ type: Approval }] }
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterStagedUpdateRun
metadata:
  generation: 1
  name: web
spec:
  placementName: web
  stagedRolloutStrategyName: web
  state: Run
  resourceSnapshotIndex: "0"
